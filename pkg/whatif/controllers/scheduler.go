package controllers

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/model"
)

// enqueue hands a changed binding to the scheduler, which ignores one that
// neither a policy nor another tool claims.
func (s *Simulation) enqueue(b *model.Binding) {
	if b.Labels.Get(policyv1alpha1.PropagationPolicyPermanentIDLabel) != "" ||
		b.Labels.Get(policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel) != "" ||
		b.Labels.Get(workv1alpha2.BindingManagedByLabel) != "" {
		s.unscheduled[b.Key] = true
	}
}

// enqueueFor hands the scheduler the bindings, claimed or not, whose affinity
// matches one of the versions of changed clusters.
func (s *Simulation) enqueueFor(clusters []*model.Cluster) {
	if len(clusters) == 0 {
		return
	}
	for object := range s.store.All() {
		b, ok := object.(*model.Binding)
		if !ok || b.Spec.Placement == nil {
			continue
		}
		affinity := currentAffinity(b)
		matches := func(c *model.Cluster) bool { return s.settings().Version.Selects(affinity, c.Object) }
		if slices.ContainsFunc(clusters, matches) {
			s.unscheduled[b.Key] = true
		}
	}
}

func currentAffinity(b *model.Binding) *policyv1alpha1.ClusterAffinity {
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
		if scheduled := place.Reschedule(s.store.Reader(), s.settings(), b); scheduled != b {
			s.putSchedule(b, *scheduled)
		}
	}
	// The scheduler keeps trying a binding that a quota refuses.
	maps.DeleteFunc(s.unscheduled, func(key model.Key, _ bool) bool { return !s.reader.Binding(key).OverQuota() })
}

func (s *Simulation) putSchedule(old *model.Binding, b model.Binding) {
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
func (s *Simulation) evict(cluster *model.Cluster) (evicted bool) {
	taints := helper.GetNoExecuteTaints(cluster.Object.Spec.Taints)
	if len(taints) == 0 || !s.settings().Evicts() {
		return false
	}
	for object := range s.store.All() {
		old, ok := object.(*model.Binding)
		if !ok || old.Terminating || old.Spec.Placement == nil {
			continue
		}
		tolerated, forever := toleration(old, taints)
		if !old.Spec.TargetContains(cluster.Name) || forever {
			continue
		}
		s.tolerated[old.Kind] = append(s.tolerated[old.Kind], tolerated)
		b := *old
		b.Spec = *old.Spec.DeepCopy()
		b.Spec.GracefulEvictCluster(cluster.Name, workv1alpha2.NewTaskOptions())
		moved := *place.Reschedule(s.store.Reader(), s.settings(), &b)
		moved.Spec.GracefulEvictionTasks = old.Spec.GracefulEvictionTasks
		s.putSchedule(old, moved)
		delete(s.unscheduled, b.Key)
		evicted = true
	}
	return evicted
}

// toleration returns how long a binding stays in a cluster that has just got the taints.
func toleration(b *model.Binding, taints []corev1.Taint) (shortest time.Duration, forever bool) {
	tolerated, used := helper.GetMatchingTolerations(taints, b.Spec.Placement.ClusterTolerations)
	if !tolerated {
		return 0, false
	}
	var limits []time.Duration
	for _, t := range used {
		if t.TolerationSeconds != nil {
			limits = append(limits, time.Duration(min(max(*t.TolerationSeconds, 0), math.MaxInt32))*time.Second)
		}
	}
	if len(limits) == 0 {
		return 0, true
	}
	return slices.Min(limits), false
}

// Evictions counts those since the last Apply, and says how long after the taints the last one starts.
func (s *Simulation) Evictions() (count int, last time.Duration) {
	for _, queue := range s.tolerated {
		count, last = count+len(queue), max(last, s.settings().Eviction.LastStart(queue))
	}
	return count, last
}
