// Package bind builds bindings as Karmada's detector and dependencies
// distributor do. Its functions change an editable copy.
package bind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/state"
)

// Key returns the key of a template's binding in a namespace.
func Key(template state.Key, namespace string) state.Key {
	return state.BindingKey(namespace, names.GenerateBindingName(template.Kind, template.Name))
}

// Finalizer returns the binding controller's finalizer for a binding.
func Finalizer(binding state.Key) string {
	if binding.Namespace == "" {
		return util.ClusterResourceBindingControllerFinalizer
	}
	return util.BindingControllerFinalizer
}

// New returns a binding that nothing places yet.
func New(key state.Key, t *state.Template) *state.Binding {
	b := &state.Binding{Meta: state.Meta{Key: key, APIVersion: workv1alpha2.GroupVersion.String()}}
	b.Spec.ConflictResolution = policyv1alpha1.ConflictAbort
	own(b, t)
	b.Spec.Resource.ResourceVersion = t.ResourceVersion
	return b
}

// Editable returns a copy whose metadata and top-level spec fields may be set.
func Editable(b *state.Binding) *state.Binding {
	c := *b
	c.Labels, c.Annotations, c.Finalizers = labels.Merge(b.Labels, nil), labels.Merge(b.Annotations, nil), slices.Clone(b.Finalizers)
	return &c
}

// SameSpec reports whether two bindings have the same spec.
func SameSpec(a, b *state.Binding) bool { return equality.Semantic.DeepEqual(&a.Spec, &b.Spec) }

// SameMetadata reports whether two bindings have the same writable metadata.
func SameMetadata(a, b *state.Binding) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && slices.Equal(a.Finalizers, b.Finalizers) &&
		slices.EqualFunc(a.Owners, b.Owners, func(x, y metav1.OwnerReference) bool { return x.UID == y.UID && x.APIVersion == y.APIVersion })
}

// AddFinalizer adds a finalizer unless it is there.
func AddFinalizer(m *state.Meta, finalizer string) {
	if !slices.Contains(m.Finalizers, finalizer) {
		m.Finalizers = append(slices.Clip(m.Finalizers), finalizer)
	}
}

// RemoveFinalizer removes a finalizer from an editable binding.
func RemoveFinalizer(b *state.Binding, finalizer string) {
	b.Finalizers = slices.DeleteFunc(b.Finalizers, func(f string) bool { return f == finalizer })
}

func own(b *state.Binding, t *state.Template) {
	AddFinalizer(&b.Meta, Finalizer(b.Key))
	if !slices.ContainsFunc(b.Owners, func(o metav1.OwnerReference) bool { return o.UID == t.UID && o.APIVersion == t.APIVersion }) {
		others := slices.DeleteFunc(slices.Clone(b.Owners), func(o metav1.OwnerReference) bool { return o.UID == t.UID })
		b.Owners = append(others, *metav1.NewControllerRef(&metav1.ObjectMeta{Name: t.Name, UID: t.UID}, schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)))
	}
	b.Spec.Resource = workv1alpha2.ObjectReference{
		APIVersion: t.APIVersion, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name, UID: t.UID, ResourceVersion: b.Spec.Resource.ResourceVersion,
	}
}

// Size is what the interpreter says of a workload's replicas.
type Size struct {
	Replicas     int32
	Requirements *workv1alpha2.ReplicaRequirements
	Components   []workv1alpha2.Component
}

// Follow sets the fields that the detector owns from a policy. It fails if the
// policy's priority class cannot be used.
func Follow(r *state.Reader, b *state.Binding, t *state.Template, policy *policyv1alpha1.PropagationSpec, size Size) (err error) {
	// Karmada does not update this field on a ClusterResourceBinding.
	if b.Namespace != "" || b.Spec.Placement == nil {
		b.Spec.PropagateDeps = policy.PropagateDeps
	}
	own(b, t)
	spec := &b.Spec
	spec.Replicas, spec.ReplicaRequirements, spec.Components = size.Replicas, size.Requirements, size.Components
	spec.Placement, spec.SchedulerName, spec.Failover = &policy.Placement, policy.SchedulerName, policy.Failover
	spec.ConflictResolution = cmp.Or(policy.ConflictResolution, policyv1alpha1.ConflictAbort)
	spec.PreserveResourcesOnDeletion = policy.PreserveResourcesOnDeletion
	spec.Suspension = util.MergePolicySuspension(spec.Suspension.DeepCopy(), policy.Suspension)
	if b.Namespace != "" {
		spec.WorkloadAffinityGroups = affinityGroups(t, policy.Placement.WorkloadAffinity)
		spec.SchedulePriority, err = schedulePriority(r, policy.SchedulePriority)
	}
	return err
}

func affinityGroups(t *state.Template, affinity *policyv1alpha1.WorkloadAffinity) *workv1alpha2.WorkloadAffinityGroups {
	if affinity == nil || !features.FeatureGate.Enabled(features.WorkloadAffinity) {
		return nil
	}
	group := func(key string) string {
		if value, ok := t.Labels[key]; ok {
			return key + "=" + value
		}
		return ""
	}
	var groups workv1alpha2.WorkloadAffinityGroups
	if affinity.Affinity != nil {
		groups.AffinityGroup = group(affinity.Affinity.GroupByLabelKey)
	}
	if affinity.AntiAffinity != nil {
		groups.AntiAffinityGroup = group(affinity.AntiAffinity.GroupByLabelKey)
	}
	if groups == (workv1alpha2.WorkloadAffinityGroups{}) {
		return nil
	}
	return &groups
}

func schedulePriority(r *state.Reader, wanted *policyv1alpha1.SchedulePriority) (*workv1alpha2.SchedulePriority, error) {
	if wanted == nil || !features.FeatureGate.Enabled(features.PriorityBasedScheduling) {
		return nil, nil
	}
	if wanted.PriorityClassSource != policyv1alpha1.KubePriorityClass {
		return nil, fmt.Errorf("priorityClassSource %q is not supported; use %s", wanted.PriorityClassSource, policyv1alpha1.KubePriorityClass)
	}
	class := r.Template(state.Key{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: wanted.PriorityClassName})
	if class == nil {
		return nil, fmt.Errorf("there is no PriorityClass %s; create it", wanted.PriorityClassName)
	}
	return &workv1alpha2.SchedulePriority{Priority: int32(gjson.GetBytes(class.JSON, "value").Int())}, nil
}

// Demote takes away what a policy gave a binding, and leaves an attached one.
func Demote(b *state.Binding) {
	b.Spec = workv1alpha2.ResourceBindingSpec{
		Resource: b.Spec.Resource, RequiredBy: b.Spec.RequiredBy, Suspension: util.MergePolicySuspension(b.Spec.Suspension.DeepCopy(), nil),
		ConflictResolution: b.Spec.ConflictResolution, PreserveResourcesOnDeletion: b.Spec.PreserveResourcesOnDeletion,
	}
	delete(b.Annotations, util.PolicyPlacementAnnotation)
}

// Preserves reports whether members keep the binding's objects.
func Preserves(b *state.Binding) bool { return ptr.Deref(b.Spec.PreserveResourcesOnDeletion, false) }

// Overwrites reports whether the binding takes over members' own objects.
func Overwrites(b *state.Binding) bool {
	return b.Spec.ConflictResolution == policyv1alpha1.ConflictOverwrite
}

// Suspends reports whether dispatching to a cluster is suspended.
func Suspends(b *state.Binding, cluster string) bool {
	s := b.Spec.Suspension
	return s != nil && (ptr.Deref(s.Dispatching, false) || s.DispatchingOnClusters != nil && slices.Contains(s.DispatchingOnClusters.ClusterNames, cluster))
}
