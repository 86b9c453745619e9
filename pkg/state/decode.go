package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"

	"github.com/karmada-prism/prism/pkg/karmada"
)

// wireMeta is the stored form of Meta. It leaves out managedFields, which are
// most of an object's bytes.
type wireMeta struct {
	Namespace       string                  `json:"namespace,omitempty"`
	Name            string                  `json:"name"`
	UID             types.UID               `json:"uid,omitempty"`
	ResourceVersion string                  `json:"resourceVersion,omitempty"`
	Generation      int64                   `json:"generation,omitempty"`
	Created         metav1.Time             `json:"creationTimestamp,omitzero"`
	Deleted         *metav1.Time            `json:"deletionTimestamp,omitempty"`
	Labels          map[string]string       `json:"labels,omitempty"`
	Annotations     map[string]string       `json:"annotations,omitempty"`
	Finalizers      []string                `json:"finalizers,omitempty"`
	Owners          []metav1.OwnerReference `json:"ownerReferences,omitempty"`
}

// wholeMetadata is where a document keeps its metadata with the managedFields. No API field has such a name.
const wholeMetadata = "metadata, whole"

// document is a JSON object split into its top-level fields.
type document map[string]string

func split(object string) document {
	fields := document{}
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		fields[key.Str] = value.Raw
		return true
	})
	return fields
}

func (d document) into(field string, target any) error {
	if d[field] == "" {
		return nil
	}
	if err := kjson.Unmarshal([]byte(d[field]), target); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

func (d document) text(field string) string { return shared(gjson.Parse(d[field]).Str) }

// without returns a JSON object less one field. It is worth a copy where that
// field is large, as decoding scans it twice.
func without(object, field string) string {
	parts := append(make([]string, 0, 64), "{")
	separator := ""
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		if key.Type == gjson.String && key.Str != field {
			parts, separator = append(parts, separator, key.Raw, ":", value.Raw), ","
		}
		return true
	})
	return strings.Join(append(parts, "}"), "")
}

// Decode reads one object from JSON. Whatever is not one of Karmada's inputs is
// a template.
func Decode(data []byte) (Object, error) { return DecodeText(string(data)) }

// DecodeText is Decode for a string. The object keeps no part of it alive, so it
// may be a slice of a long list.
func DecodeText(text string) (Object, error) {
	if !gjson.Valid(text) {
		return nil, errors.New("not valid JSON")
	}
	doc := split(text)
	doc[wholeMetadata], doc["metadata"] = doc["metadata"], without(doc["metadata"], "managedFields")
	var wire wireMeta
	if err := doc.into("metadata", &wire); err != nil {
		return nil, err
	}
	for i, finalizer := range wire.Finalizers {
		wire.Finalizers[i] = shared(finalizer)
	}
	apiVersion := doc.text("apiVersion")
	m := Meta{
		Key: KeyOf(apiVersion, doc.text("kind"), shared(wire.Namespace), wire.Name), APIVersion: apiVersion,
		UID: wire.UID, ResourceVersion: wire.ResourceVersion, Generation: wire.Generation,
		Created: wire.Created, Terminating: wire.Deleted != nil,
		Labels: withSharedKeys(wire.Labels), Annotations: withSharedKeys(wire.Annotations), Finalizers: wire.Finalizers, Owners: wire.Owners,
	}
	if m.APIVersion == "" || m.Kind == "" || m.Name == "" {
		return nil, errors.New("an object needs an apiVersion, a kind and a metadata.name")
	}
	object, err := decoderFor(m.Key)(m, doc)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Key, err)
	}
	return object, nil
}

func decoderFor(key Key) func(Meta, document) (Object, error) {
	input, _ := karmada.InputKindOf(key.GroupKind())
	switch input.Kind {
	case karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy:
		return decodePropagationPolicy
	case karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy:
		return decodeOverridePolicy
	case karmada.KindResourceBinding, karmada.KindClusterResourceBinding:
		return decodeBinding
	case karmada.KindWork:
		return decodeWork
	case karmada.KindCluster:
		return decodeCluster
	}
	return decodeTemplate
}

func decodePropagationPolicy(m Meta, doc document) (Object, error) {
	p := &Policy{Meta: m, Propagation: &policyv1alpha1.PropagationSpec{}}
	err := doc.into("spec", p.Propagation)
	p.Selectors = CompileSelectors(m.Namespace, p.Propagation.ResourceSelectors)
	return p, err
}

func decodeOverridePolicy(m Meta, doc document) (Object, error) {
	p := &Policy{Meta: m, Override: &policyv1alpha1.OverrideSpec{}}
	err := doc.into("spec", p.Override)
	p.Selectors = CompileSelectors(m.Namespace, p.Override.ResourceSelectors)
	return p, err
}

func decodeCluster(m Meta, doc document) (Object, error) {
	c := &clusterv1alpha1.Cluster{TypeMeta: metav1.TypeMeta{APIVersion: m.APIVersion, Kind: m.Kind}}
	err := errors.Join(doc.into("metadata", &c.ObjectMeta), doc.into("spec", &c.Spec), doc.into("status", &c.Status))
	return &Cluster{Meta: m, Object: c}, err
}

func decodeBinding(m Meta, doc document) (Object, error) {
	b := &Binding{Meta: m}
	doc["status"] = without(doc["status"], "aggregatedStatus")
	unknown, err := strictjson.UnmarshalStrict([]byte(cmp.Or(doc["spec"], "{}")), &b.Spec, strictjson.DisallowUnknownFields)
	if len(unknown) > 0 {
		b.WholeSpec = strings.Clone(doc["spec"])
	}
	err = errors.Join(err, doc.into("status", &b.Status))
	scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled)
	b.Status.Conditions = nil
	if scheduled != nil {
		b.Status.Conditions = []metav1.Condition{*scheduled}
	}
	b.Dependencies = karmada.Dependencies(m.Annotations)
	return b, err
}

func decodeWork(m Meta, doc document) (Object, error) {
	w := &Work{Meta: m}
	w.Cluster, _ = names.GetClusterName(m.Namespace)
	spec := split(doc["spec"])
	w.Suspended, w.Preserve = spec["suspendDispatching"] == "true", spec["preserveResourcesOnDeletion"] == "true"
	if manifests := gjson.Get(spec["workload"], "manifests").Array(); len(manifests) > 0 {
		w.Manifest, w.Extra = NewManifest(manifests[0].Raw), len(manifests)-1
		manifest := split(manifests[0].Raw)
		identity := split(manifest["metadata"])
		w.IdentityVersion = manifest.text("apiVersion")
		w.Identity = KeyOf(w.IdentityVersion, manifest.text("kind"), identity.text("namespace"), identity.text("name"))
		w.Exchange = decodeExchange(w.Identity, manifest, doc["status"], gjson.Get(doc[wholeMetadata], "managedFields").Raw)
	}
	if applied := gjson.Get(doc["status"], `conditions.#(type=="`+workv1alpha1.WorkApplied+`")`); applied.Exists() {
		condition := split(applied.Raw)
		w.Applied = metav1.ConditionStatus(condition.text("status"))
		if w.Applied != metav1.ConditionTrue {
			w.AppliedMessage = condition.text("message")
		}
	}
	return w, nil
}

func decodeTemplate(m Meta, doc document) (Object, error) {
	object := make(map[string]any, len(doc))
	delete(doc, wholeMetadata)
	for field := range doc {
		var value any
		if err := doc.into(field, &value); err != nil {
			return nil, err
		}
		object[field] = value
	}
	return newTemplate(m, object)
}

// newTemplate consumes object, which must have a metadata map.
func newTemplate(m Meta, object map[string]any) (*Template, error) {
	whole, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	// The sorted keys of whole make the digests independent of the source's order.
	user, all := sha256.New(), sha256.New()
	gjson.ParseBytes(whole).ForEach(func(key, value gjson.Result) bool {
		if key.Str != "status" && key.Str != "metadata" {
			_, _ = user.Write([]byte(key.Raw + value.Raw))
		}
		return true
	})
	_, _ = fmt.Fprintf(user, "%q%q%q%q%t%d", m.UID, usersKeys(m.Labels), usersKeys(m.Annotations), m.Finalizers, m.Terminating, len(m.Owners))
	userContent := user.Sum(nil)
	metadata, _ := object["metadata"].(map[string]any)
	delete(metadata, "resourceVersion")
	_, _ = all.Write(userContent)
	if err := json.NewEncoder(all).Encode(metadata); err != nil {
		return nil, err
	}
	return &Template{Meta: m, JSON: whole, Content: [16]byte(all.Sum(nil)), userContent: [16]byte(userContent)}, nil
}

func usersKeys(all map[string]string) map[string]string {
	users := maps.Clone(all)
	maps.DeleteFunc(users, func(key, _ string) bool { return karmada.OwnsKey(key) })
	return users
}

// Object returns the template as an object that the caller may change.
func (t *Template) Object() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(t.JSON, &object.Object); err != nil {
		panic(fmt.Sprintf("%s holds malformed JSON: %v", t.Key, err))
	}
	return object
}

// WithMetadata returns the template with other labels and annotations.
func (t *Template) WithMetadata(labels, annotations map[string]string) *Template {
	m := t.Meta
	m.Labels, m.Annotations = nilIfEmpty(labels), nilIfEmpty(annotations)
	object := t.Object()
	object.SetLabels(m.Labels)
	object.SetAnnotations(m.Annotations)
	changed, err := newTemplate(m, object.Object)
	if err != nil {
		panic(fmt.Sprintf("%s cannot be encoded again: %v", t.Key, err))
	}
	changed.EditedAt, changed.Edited, changed.ChangedAt = t.EditedAt, t.Edited, t.ChangedAt
	return changed
}

func nilIfEmpty(m map[string]string) map[string]string {
	if len(m) == 0 {
		return nil
	}
	return m
}
