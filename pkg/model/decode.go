package model

import (
	"errors"
	"fmt"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Decode reads one object from JSON. Whatever is not one of Karmada's inputs is
// a template.
func Decode(data []byte) (Object, error) {
	if !gjson.ValidBytes(data) {
		return nil, errors.New("not valid JSON")
	}
	return DecodeText(string(data))
}

// DecodeText is Decode for JSON that is known to be valid. The object keeps no part of it alive.
func DecodeText(text string) (Object, error) {
	doc := split(text)
	m, managedFields, err := decodeMeta(doc)
	if err != nil {
		return nil, err
	}
	m.APIVersion = doc.text("apiVersion")
	m.Key = KeyOf(m.APIVersion, doc.text("kind"), m.Namespace, m.Name)
	if m.APIVersion == "" || m.Kind == "" || m.Name == "" {
		return nil, errors.New("an object needs an apiVersion, a kind and a metadata.name")
	}
	object, err := decodeKind(m, doc, managedFields)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Key, err)
	}
	return object, nil
}

// decodeMeta reads an object's metadata. It returns the managedFields, which are most of its bytes, as they are.
func decodeMeta(doc document) (_ Meta, managedFields string, err error) {
	var m metav1.ObjectMeta
	fields := split(doc.get("metadata"))
	if len(fields) == 0 {
		err = doc.into("metadata", &m)
	} else {
		err = unmarshal("metadata", fields.without("managedFields").JSON(), &m)
	}
	return Meta{
		Key: Key{Namespace: m.Namespace, Name: m.Name}, UID: m.UID, ResourceVersion: m.ResourceVersion,
		Generation: m.Generation, Created: m.CreationTimestamp, Terminating: m.DeletionTimestamp != nil,
		Labels: entries.Of(m.Labels), Annotations: entries.Of(m.Annotations),
		Finalizers: m.Finalizers, Owners: m.OwnerReferences,
	}, fields.get("managedFields"), err
}

// writtenAt returns when anything but an object's status was last written, in Unix seconds.
func writtenAt(m Meta, managedFields string) int64 {
	last := m.Created.Unix()
	for _, entry := range gjson.Parse(managedFields).ForEach {
		if !entry.Get("subresource").Exists() {
			last = max(last, entry.Get("time").Time().Unix())
		}
	}
	return last
}

func decodeKind(m Meta, doc document, managedFields string) (Object, error) {
	input, _ := karmada.InputKindOf(m.GroupKind())
	switch input.Kind {
	case karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy,
		karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy:
		return decodePolicy(m, doc, managedFields)
	case karmada.KindResourceBinding, karmada.KindClusterResourceBinding:
		return decodeBinding(m, doc)
	case karmada.KindWork:
		return decodeWork(m, doc, managedFields), nil
	case karmada.KindCluster:
		return decodeCluster(m, doc)
	}
	return decodeTemplate(m, doc, managedFields)
}

func decodePolicy(m Meta, doc document, managedFields string) (_ Object, err error) {
	p := &Policy{Meta: m, WrittenAt: writtenAt(m, managedFields)}
	if karmada.IsOverride(m.Kind) {
		p.Override, p.Unknown, err = decodeSpec[policyv1alpha1.OverrideSpec](doc)
		p.Selectors = CompileSelectors(m.Namespace, p.Override.ResourceSelectors)
	} else {
		p.Propagation, p.Unknown, err = decodeSpec[policyv1alpha1.PropagationSpec](doc)
		p.Selectors = CompileSelectors(m.Namespace, p.Propagation.ResourceSelectors)
	}
	return p, err
}

func decodeSpec[T any](doc document) (*T, []karmada.UnknownField, error) {
	spec := new(T)
	return spec, karmada.UnknownFields[T](doc.get("spec")), doc.into("spec", spec)
}

func decodeCluster(m Meta, doc document) (Object, error) {
	c := &clusterv1alpha1.Cluster{TypeMeta: metav1.TypeMeta{APIVersion: m.APIVersion, Kind: m.Kind}}
	err := errors.Join(doc.into("metadata", &c.ObjectMeta), doc.into("spec", &c.Spec), doc.into("status", &c.Status))
	c.ManagedFields = nil // They change with every report.
	return &Cluster{Meta: m, Object: c}, err
}

func decodeBinding(m Meta, doc document) (Object, error) {
	b := &Binding{Meta: m}
	specErr := doc.into("spec", &b.Spec)
	if b.Unknown = karmada.UnknownFields[workv1alpha2.ResourceBindingSpec](doc.get("spec")); len(b.Unknown) > 0 {
		b.WholeSpec = strings.Clone(doc.get("spec"))
	}
	statusErr := unmarshal("status", split(doc.get("status")).without("aggregatedStatus").JSON(), &b.Status)
	scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled)
	b.Status.Conditions = nil
	if scheduled != nil {
		b.Status.Conditions = []metav1.Condition{*scheduled}
	}
	b.Dependencies = karmada.Dependencies(m.Annotations)
	return b, errors.Join(specErr, statusErr)
}

func decodeWork(m Meta, doc document, managedFields string) *Work {
	w := &Work{Meta: m}
	w.Cluster, _ = names.GetClusterName(m.Namespace)
	spec, status := split(doc.get("spec")), doc.get("status")
	w.Suspended, w.Preserve = spec.get("suspendDispatching") == "true", spec.get("preserveResourcesOnDeletion") == "true"
	w.Unknown = karmada.UnknownFields[workv1alpha1.WorkSpec](doc.get("spec"))
	if manifests := gjson.Get(spec.get("workload"), "manifests").Array(); len(manifests) > 0 {
		w.Manifest, w.Extra = NewManifest(manifests[0].Raw).sharingStampsOf(&m), len(manifests)-1
		manifest := split(manifests[0].Raw)
		identity := split(manifest.get("metadata"))
		w.IdentityVersion = manifest.text("apiVersion")
		w.Identity = KeyOf(w.IdentityVersion, manifest.text("kind"), identity.text("namespace"), identity.text("name"))
		w.Exchange = decodeExchange(w.Identity, manifest.get("spec"), identity.get("annotations"), status, managedFields)
	}
	if applied := gjson.Get(status, `conditions.#(type=="`+workv1alpha1.WorkApplied+`")`); applied.Exists() {
		condition := split(applied.Raw)
		w.Applied = metav1.ConditionStatus(condition.text("status"))
		if w.Applied != metav1.ConditionTrue {
			w.AppliedMessage = condition.text("message")
		} else if !w.Manifest.IsZero() {
			w.Exchange.AppliedAt = max(applied.Get("lastTransitionTime").Time().Unix(), 0)
		}
	}
	return w
}
