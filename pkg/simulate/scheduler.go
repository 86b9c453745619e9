package simulate

import (
	"context"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// enqueue hands a changed binding to the scheduler, which ignores one that
// neither a policy nor another tool claims.
func (s *Simulation) enqueue(b *state.Binding) {
	if b.Labels.Get(policyv1alpha1.PropagationPolicyPermanentIDLabel) != "" ||
		b.Labels.Get(policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel) != "" ||
		b.Labels.Get(workv1alpha2.BindingManagedByLabel) != "" {
		s.unscheduled[b.Key] = true
	}
}

// enqueueFor hands the scheduler the bindings, claimed or not, whose affinity
// matches one of the versions of changed clusters.
func (s *Simulation) enqueueFor(clusters []*state.Cluster) {
	if len(clusters) == 0 {
		return
	}
	for object := range s.store.All() {
		b, ok := object.(*state.Binding)
		if !ok || b.Spec.Placement == nil {
			continue
		}
		affinity := currentAffinity(b)
		matches := func(c *state.Cluster) bool { return affinity == nil || util.ClusterMatches(c.Object, *affinity) }
		if slices.ContainsFunc(clusters, matches) {
			s.unscheduled[b.Key] = true
		}
	}
}

func currentAffinity(b *state.Binding) *policyv1alpha1.ClusterAffinity {
	terms := b.Spec.Placement.ClusterAffinities
	if len(terms) == 0 {
		return b.Spec.Placement.ClusterAffinity
	}
	i := slices.IndexFunc(terms, func(term policyv1alpha1.ClusterAffinityTerm) bool {
		return term.AffinityName == b.Status.SchedulerObservedAffinityName
	})
	return &terms[max(i, 0)].ClusterAffinity
}

func (s *Simulation) schedule(ctx context.Context) {
	for _, key := range sorted(s.unscheduled) {
		b := s.reader.Binding(key)
		if ctx.Err() != nil || b == nil || b.Terminating || b.Spec.Placement == nil {
			continue
		}
		if scheduled := place.Reschedule(s.store.Reader(), s.gates(), b); scheduled != b {
			s.putSchedule(b, *scheduled)
		}
	}
	clear(s.unscheduled)
}

func (s *Simulation) putSchedule(old *state.Binding, b state.Binding) {
	seen := b.Status.SchedulerObservedGeneration == b.Generation
	b.Generation = generationAfter(old, &b)
	if b.Generation != old.Generation {
		s.rendering[b.Subject()] = true
	}
	if seen {
		b.Status.SchedulerObservedGeneration = b.Generation
	}
	s.put(&b)
}

// evict plays the taint manager up to the end of each graceful eviction, and
// reports whether there was any.
func (s *Simulation) evict(cluster *state.Cluster) (evicted bool) {
	taints := helper.GetNoExecuteTaints(cluster.Object.Spec.Taints)
	if len(taints) == 0 || !s.gates().Enabled(karmada.Failover) {
		return false
	}
	for object := range s.store.All() {
		old, ok := object.(*state.Binding)
		if !ok || old.Terminating || old.Spec.Placement == nil {
			continue
		}
		if !old.Spec.TargetContains(cluster.Name) || toleratesForever(old, taints) {
			continue
		}
		b := *old
		b.Spec = *old.Spec.DeepCopy()
		b.Spec.GracefulEvictCluster(cluster.Name, workv1alpha2.NewTaskOptions())
		moved := *place.Reschedule(s.store.Reader(), s.gates(), &b)
		moved.Spec.GracefulEvictionTasks = old.Spec.GracefulEvictionTasks
		s.putSchedule(old, moved)
		delete(s.unscheduled, b.Key)
		evicted = true
	}
	return evicted
}

func toleratesForever(b *state.Binding, taints []corev1.Taint) bool {
	tolerated, used := helper.GetMatchingTolerations(taints, b.Spec.Placement.ClusterTolerations)
	return tolerated && !slices.ContainsFunc(used, func(t corev1.Toleration) bool { return t.TolerationSeconds != nil })
}
