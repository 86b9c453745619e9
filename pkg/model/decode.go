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
	m, managedFields, err := decodeMeta(gjson.Parse(doc.get("metadata")))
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

func decodeKind(m Meta, doc document, managedFields string) (Object, error) {
	input, _ := karmada.InputKindOf(m.GroupKind())
	switch input.Kind {
	case karmada.KindPropagationPolicy, karmada.KindClusterPropagationPolicy:
		return decodePropagationPolicy(m, doc, managedFields)
	case karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy:
		return decodeOverridePolicy(m, doc)
	case karmada.KindResourceBinding, karmada.KindClusterResourceBinding:
		return decodeBinding(m, doc)
	case karmada.KindWork:
		return decodeWork(m, doc, managedFields), nil
	case karmada.KindCluster:
		return decodeCluster(m, doc)
	}
	return decodeTemplate(m, doc, managedFields)
}

func decodePropagationPolicy(m Meta, doc document, managedFields string) (Object, error) {
	p := &Policy{Meta: m, Propagation: &policyv1alpha1.PropagationSpec{}, WrittenAt: writtenAt(m, managedFields)}
	err := doc.into("spec", p.Propagation)
	p.Unknown = karmada.UnknownFields[policyv1alpha1.PropagationSpec](doc.get("spec"))
	p.shareTexts()
	p.Selectors = CompileSelectors(m.Namespace, p.Propagation.ResourceSelectors)
	return p, err
}

func decodeOverridePolicy(m Meta, doc document) (Object, error) {
	p := &Policy{Meta: m, Override: &policyv1alpha1.OverrideSpec{}}
	err := doc.into("spec", p.Override)
	p.Unknown = karmada.UnknownFields[policyv1alpha1.OverrideSpec](doc.get("spec"))
	p.Selectors = CompileSelectors(m.Namespace, p.Override.ResourceSelectors)
	return p, err
}

func decodeCluster(m Meta, doc document) (Object, error) {
	c := &clusterv1alpha1.Cluster{TypeMeta: metav1.TypeMeta{APIVersion: m.APIVersion, Kind: m.Kind}}
	err := errors.Join(doc.into("metadata", &c.ObjectMeta), doc.into("spec", &c.Spec), doc.into("status", &c.Status))
	return &Cluster{Meta: m, Object: c}, err
}

func decodeBinding(m Meta, doc document) (Object, error) {
	b, spec := &Binding{Meta: m}, split(doc.get("spec"))
	if raw := doc.get("spec"); raw != "" && raw != "null" && raw[0] != '{' {
		return nil, errors.New("spec: it must be an object")
	}
	rest := spec.without("placement").JSON()
	specErr := unmarshal("spec", rest, &b.Spec)
	placement, placementErr := placements.get(spec.get("placement"))
	b.Spec.Placement = placement.Placement
	if placement.hasUnknown || len(karmada.UnknownFields[workv1alpha2.ResourceBindingSpec](string(rest))) > 0 {
		b.WholeSpec = strings.Clone(doc.get("spec"))
		b.Unknown = karmada.UnknownFields[workv1alpha2.ResourceBindingSpec](b.WholeSpec)
	}
	statusErr := unmarshal("status", split(doc.get("status")).without("aggregatedStatus").JSON(), &b.Status)
	scheduled := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled)
	b.Status.Conditions = nil
	if scheduled != nil {
		b.Status.Conditions = []metav1.Condition{*scheduled}
	}
	b.Dependencies = karmada.Dependencies(m.Annotations)
	b.shareTexts()
	return b, errors.Join(specErr, placementErr, statusErr)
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
		}
	}
	return w
}
