// Package bind is the stage that decides who propagates an object, and plans its
// claim and its binding as Karmada's detector would.
package bind

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Finalizer returns the binding controller's finalizer for a binding.
func Finalizer(binding model.Key) string {
	if binding.Namespace == "" {
		return util.ClusterResourceBindingControllerFinalizer
	}
	return util.BindingControllerFinalizer
}

// newBinding returns a binding that nothing places yet.
func newBinding(key model.Key, t *model.Template) *model.Binding {
	b := &model.Binding{Meta: model.Meta{Key: key, APIVersion: workv1alpha2.GroupVersion.String()}}
	b.Spec.ConflictResolution = policyv1alpha1.ConflictAbort
	own(b, t)
	b.Spec.Resource.ResourceVersion = t.ResourceVersion
	return b
}

// Editable returns a copy whose metadata and top-level spec fields may be set. What they
// hold, such as the finalizers, is shared with other objects: replace it, and do not change it.
func Editable(b *model.Binding) *model.Binding {
	c := *b
	return &c
}

// SameSpec reports whether two bindings have the same spec.
func SameSpec(a, b *model.Binding) bool { return equality.Semantic.DeepEqual(&a.Spec, &b.Spec) }

// SameMetadata reports whether two bindings have the same writable metadata.
func SameMetadata(a, b *model.Binding) bool {
	return a.Labels == b.Labels && a.Annotations == b.Annotations && slices.Equal(a.Finalizers, b.Finalizers) &&
		slices.EqualFunc(a.Owners, b.Owners, func(x, y metav1.OwnerReference) bool { return x.UID == y.UID && x.APIVersion == y.APIVersion })
}

// AddFinalizer adds a finalizer unless it is there.
func AddFinalizer(m *model.Meta, finalizer string) {
	if !slices.Contains(m.Finalizers, finalizer) {
		m.Finalizers = append(slices.Clip(m.Finalizers), finalizer)
	}
}

// RemoveFinalizer removes a finalizer from an editable binding.
func RemoveFinalizer(b *model.Binding, finalizer string) {
	b.Finalizers = slices.DeleteFunc(slices.Clone(b.Finalizers), func(f string) bool { return f == finalizer })
}

func own(b *model.Binding, t *model.Template) {
	AddFinalizer(&b.Meta, Finalizer(b.Key))
	owned := slices.ContainsFunc(b.Owners, func(o metav1.OwnerReference) bool { return o.UID == t.UID && o.APIVersion == t.APIVersion })
	// Undoing the garbage collector's orphaning would have the binding deleted along with its template.
	if !owned && !deletedUnder(t, metav1.FinalizerOrphanDependents) {
		others := slices.DeleteFunc(slices.Clone(b.Owners), func(o metav1.OwnerReference) bool { return o.UID == t.UID })
		b.Owners = append(others, *metav1.NewControllerRef(&metav1.ObjectMeta{Name: t.Name, UID: t.UID}, schema.FromAPIVersionAndKind(t.APIVersion, t.Kind)))
	}
	b.Spec.Resource = workv1alpha2.ObjectReference{
		APIVersion: t.APIVersion, Kind: t.Kind, Namespace: t.Namespace, Name: t.Name, UID: t.UID, ResourceVersion: b.Spec.Resource.ResourceVersion,
	}
}

// deletedUnder reports whether a template is being deleted, and waits for one of the garbage collector's finalizers.
func deletedUnder(t *model.Template, finalizer string) bool {
	return t.Terminating && slices.Contains(t.Finalizers, finalizer)
}

// Outlived reports whether a binding was made for an earlier object of the template's name.
func Outlived(b *model.Binding, t *model.Template) bool {
	return b.Spec.Resource.UID != "" && b.Spec.Resource.UID != t.UID
}

// following sets the fields of an editable binding that the detector takes from a
// policy, and returns it. The error is about the policy's priority class.
func following(r *store.Reader, gates karmada.Gates, b *model.Binding, t *model.Template, p *model.Policy, size interpret.Size) (*model.Binding, error) {
	policy := p.Propagation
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
	if b.Namespace == "" {
		return b, nil
	}
	spec.WorkloadAffinityGroups, spec.SchedulePriority = nil, nil
	if gates.Enabled(karmada.WorkloadAffinity) {
		spec.WorkloadAffinityGroups = affinityGroups(t, policy.Placement.WorkloadAffinity)
	}
	var err error
	if gates.Enabled(karmada.PriorityBasedScheduling) {
		spec.SchedulePriority, err = schedulePriority(r, policy.SchedulePriority)
	}
	return b, err
}

func affinityGroups(t *model.Template, affinity *policyv1alpha1.WorkloadAffinity) *workv1alpha2.WorkloadAffinityGroups {
	if affinity == nil {
		return nil
	}
	group := func(key string) string {
		if value, ok := t.Labels.Lookup(key); ok {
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

func schedulePriority(r *store.Reader, wanted *policyv1alpha1.SchedulePriority) (*workv1alpha2.SchedulePriority, error) {
	if wanted == nil {
		return nil, nil
	}
	if wanted.PriorityClassSource != policyv1alpha1.KubePriorityClass {
		return nil, fmt.Errorf("priorityClassSource %q is not supported; use %s", wanted.PriorityClassSource, policyv1alpha1.KubePriorityClass)
	}
	class := r.Template(model.Key{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: wanted.PriorityClassName})
	if class == nil {
		return nil, fmt.Errorf("there is no PriorityClass %s; create it", wanted.PriorityClassName)
	}
	return &workv1alpha2.SchedulePriority{Priority: int32(gjson.GetBytes(class.JSON, "value").Int())}, nil
}

// Demote takes away what a policy gave a binding, and leaves an attached one.
func Demote(b *model.Binding) {
	b.Spec = workv1alpha2.ResourceBindingSpec{
		Resource: b.Spec.Resource, RequiredBy: b.Spec.RequiredBy, Suspension: util.MergePolicySuspension(b.Spec.Suspension.DeepCopy(), nil),
		ConflictResolution: b.Spec.ConflictResolution, PreserveResourcesOnDeletion: b.Spec.PreserveResourcesOnDeletion,
	}
	b.Annotations = b.Annotations.Without(util.PolicyPlacementAnnotation)
}

// ChangedFields names the fields in which the specs of two bindings differ.
func ChangedFields(before, after *model.Binding) []string {
	var fields []string
	a, b := reflect.ValueOf(&before.Spec).Elem(), reflect.ValueOf(&after.Spec).Elem()
	for i := range a.NumField() {
		if !equality.Semantic.DeepEqual(a.Field(i).Interface(), b.Field(i).Interface()) {
			name, _, _ := strings.Cut(a.Type().Field(i).Tag.Get("json"), ",")
			fields = append(fields, name)
		}
	}
	return fields
}
