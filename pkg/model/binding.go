package model

import (
	"slices"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// ID returns the binding's permanent ID.
func (b *Binding) ID() string { return b.Labels.Get(karmada.BindingIDLabel(b.Namespace)) }

// Subject returns the key of the binding's template.
func (b *Binding) Subject() Key {
	r := &b.Spec.Resource
	return KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

// SubjectMeta returns what the binding knows of its template.
func (b *Binding) SubjectMeta() *Meta {
	return &Meta{Key: b.Subject(), APIVersion: b.Spec.Resource.APIVersion, UID: b.Spec.Resource.UID, Created: b.Created}
}

// Preserves reports whether members keep the binding's objects when its Works go.
func (b *Binding) Preserves() bool { return ptr.Deref(b.Spec.PreserveResourcesOnDeletion, false) }

// Overwrites reports whether the binding takes over members' own objects.
func (b *Binding) Overwrites() bool {
	return b.Spec.ConflictResolution == policyv1alpha1.ConflictOverwrite
}

// Suspends reports whether dispatching to a cluster is suspended.
func (b *Binding) Suspends(cluster string) bool {
	s := b.Spec.Suspension
	if s == nil {
		return false
	}
	return ptr.Deref(s.Dispatching, false) ||
		s.DispatchingOnClusters != nil && slices.Contains(s.DispatchingOnClusters.ClusterNames, cluster)
}

// Divides reports whether the binding, which may be nil, splits its replicas among clusters.
func (b *Binding) Divides() bool {
	return b != nil && b.Spec.Placement != nil &&
		b.Spec.Placement.ReplicaSchedulingType() == policyv1alpha1.ReplicaSchedulingTypeDivided
}

// Refusal returns the condition Scheduled if that is false, and otherwise nil.
func (b *Binding) Refusal() *metav1.Condition {
	c := meta.FindStatusCondition(b.Status.Conditions, workv1alpha2.Scheduled)
	if c == nil || c.Status != metav1.ConditionFalse {
		return nil
	}
	return c
}

// Distributes reports whether the binding takes its dependencies along.
func (b *Binding) Distributes() bool {
	return b.Spec.PropagateDeps && b.Namespace != "" && !b.Terminating
}

// RequiredBy reports whether the binding lists a parent.
func (b *Binding) RequiredBy(parent Key) bool {
	return b != nil && slices.ContainsFunc(b.Spec.RequiredBy, func(entry workv1alpha2.BindingSnapshot) bool {
		return ParentKey(entry) == parent
	})
}

// ParentKey returns the key of the binding that a requiredBy entry stands for.
func ParentKey(entry workv1alpha2.BindingSnapshot) Key {
	return BindingKey(entry.Namespace, entry.Name)
}

// ManagedByPrism reports whether the binding was made for a wildcard selector.
func (b *Binding) ManagedByPrism() bool {
	return b != nil && b.Labels.Get(workv1alpha2.BindingManagedByLabel) == prism.ManagedBy
}

// ManagedByOther reports whether a controller other than Karmada's detector and Prism keeps the binding.
func (b *Binding) ManagedByOther() bool {
	return b != nil && b.Labels.Get(workv1alpha2.BindingManagedByLabel) != "" && !b.ManagedByPrism()
}

// Record returns the policy that Prism recorded on the binding, nil if there is none.
func (b *Binding) Record() *karmada.Claim {
	if b == nil || b.Annotations.Get(prism.PolicyAnnotation) == "" {
		return nil
	}
	var policy prism.PolicyReference
	switch parts := strings.Split(b.Annotations.Get(prism.PolicyAnnotation), "/"); {
	case len(parts) == 3 && parts[0] == karmada.KindPropagationPolicy:
		policy = prism.PolicyReference{Kind: parts[0], Namespace: parts[1], Name: parts[2]}
	case len(parts) == 2 && parts[0] == karmada.KindClusterPropagationPolicy:
		policy = prism.PolicyReference{Kind: parts[0], Name: parts[1]}
	default:
		return nil
	}
	return &karmada.Claim{Policy: policy, ID: b.Annotations.Get(prism.PolicyIDAnnotation)}
}

// AppliedPlacement returns the placement that the scheduler last acted on, nil if there is none.
func (b *Binding) AppliedPlacement() (*policyv1alpha1.Placement, error) {
	return helper.GetAppliedPlacement(b.Annotations.Map())
}

// Names reports whether a dependency reference stands for the object.
func Names(d configv1alpha1.DependentObjectReference, t *Meta) bool {
	if KeyOf(d.APIVersion, d.Kind, d.Namespace, t.Name) != t.Key {
		return false
	}
	if d.Name != "" {
		return d.Name == t.Name
	}
	selector, err := metav1.LabelSelectorAsSelector(d.LabelSelector)
	return err == nil && selector.Matches(t.Labels)
}
