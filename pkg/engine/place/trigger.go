package place

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// placementChanged reports whether the placement differs from the one last
// scheduled in a way that the scheduler acts on. Edits to clusterAffinities
// terms other than the one in use do not count.
func placementChanged(b *model.Binding, equal func(a, b any) bool) bool {
	applied, err := b.AppliedPlacement()
	if err != nil || applied == nil {
		return err == nil
	}
	was, now := *applied, *b.Spec.Placement
	if equal(&was, &now) {
		return false
	}
	inUse := b.Status.SchedulerObservedAffinityName
	for _, p := range []*policyv1alpha1.Placement{&was, &now} {
		i := termIndex(p, inUse)
		if inUse == "" || i < 0 {
			return true
		}
		p.ClusterAffinities, p.WorkloadAffinity = p.ClusterAffinities[i:i+1], nil
	}
	return !equal(&was, &now)
}

func termIndex(p *policyv1alpha1.Placement, name string) int {
	return slices.IndexFunc(p.ClusterAffinities, func(t policyv1alpha1.ClusterAffinityTerm) bool { return t.AffinityName == name })
}

// mustMove reports whether the schedule is void although the placement stands.
func mustMove(r *store.Reader, b *model.Binding) bool {
	strategy := policyv1alpha1.ReplicaSchedulingStrategy{ReplicaSchedulingType: b.Spec.Placement.ReplicaSchedulingType()}
	return util.IsBindingReplicasChanged(&b.Spec, &strategy) ||
		util.RescheduleRequired(b.Spec.RescheduleTriggeredAt, b.Status.LastScheduledTime) ||
		slices.ContainsFunc(r.Clusters(), func(c *model.Cluster) bool { return c.Terminating && b.Spec.TargetContains(c.Name) })
}

// alwaysRescheduled is true when there are no replicas to divide: the scheduler
// then starts over whenever it is handed the binding.
func alwaysRescheduled(spec *workv1alpha2.ResourceBindingSpec) bool {
	return !spec.IsWorkload() || spec.Placement.ReplicaSchedulingType() == policyv1alpha1.ReplicaSchedulingTypeDuplicated
}
