package place

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
)

// strategyOf says in a line how the scheduler treats a binding that has a placement. Many views share a
// strategy, so the common ones are constants.
func strategyOf(spec *workv1alpha2.ResourceBindingSpec) string {
	line, placement := divisionOf(spec), spec.Placement
	if len(placement.SpreadConstraints) > 0 && !DividesStatically(placement) {
		line += ", among those that the spreadConstraints pick"
	}
	if len(placement.ClusterAffinities) > 1 {
		line += ", in the first clusterAffinities term that works"
	}
	overflows := func(term policyv1alpha1.ClusterAffinityTerm) bool { return len(term.OverflowAffinities) > 0 }
	if assignsReplicas(spec) && slices.ContainsFunc(placement.ClusterAffinities, overflows) {
		line += "; what finds no room overflows to the next group"
	}
	return line
}

func divisionOf(spec *workv1alpha2.ResourceBindingSpec) string {
	s := spec.Placement.ReplicaScheduling
	switch {
	case len(spec.Components) > 1:
		return "All its components in every cluster that fits"
	case !assignsReplicas(spec):
		return "A copy in every cluster that fits"
	case alwaysRescheduled(spec):
		return "Duplicated: all replicas in every cluster that fits"
	case s.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceAggregated:
		return "Divided: packed into the fewest clusters that have room"
	case s.ReplicaDivisionPreference != policyv1alpha1.ReplicaDivisionPreferenceWeighted:
		return "Divided, with no replicaDivisionPreference"
	case !weighsStatically(spec.Placement):
		return "Divided by each cluster's room"
	case s.WeightPreference == nil || len(s.WeightPreference.StaticWeightList) == 0:
		return "Divided equally between the clusters that fit"
	}
	return "Divided by static weights"
}

// assignsReplicas reports whether the scheduler gives each cluster a number, and not just the object.
func assignsReplicas(spec *workv1alpha2.ResourceBindingSpec) bool {
	return (spec.Replicas > 0 || spec.ReplicaRequirements != nil) && len(spec.Components) <= 1
}
