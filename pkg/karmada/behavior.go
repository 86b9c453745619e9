package karmada

import (
	"github.com/karmada-io/karmada/pkg/features"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Behavior is how a version differs from Linked, whose own is therefore the zero value.
// No other code compares versions.
type Behavior struct {
	// alphaGates are off by default, and missingGates do not exist.
	alphaGates, missingGates []Gate

	// missingFields are those that the policies' CRDs lack, by Go type and field.
	missingFields []string
	// OldPurgeModes is set if Immediately and Graciously still stand for Directly and Gracefully.
	OldPurgeModes bool
	// The webhook lets these pass: a selector for another namespace than its policy's, a toleration
	// with Lt or Gt, and a fieldOverrider with neither json nor yaml.
	takesForeignSelectors, takesComparingTolerations, takesEmptyFieldOverriders bool

	// ZoneInNeedsEveryZone is set if `zone In` selects a cluster only when it lists all of its zones.
	ZoneInNeedsEveryZone bool
	// RescheduleKeepsTerm is set if a requested reschedule starts at the clusterAffinities term in
	// use, and not at the first.
	RescheduleKeepsTerm bool
	// OmitsComponentShares is set if a schedule has no replicas for each component.
	OmitsComponentShares bool

	// CompletionsByPosition is set if some patch releases hand a divided Job's completions to its
	// clusters by their position in the binding: those before v1.16.5 and v1.17.2.
	CompletionsByPosition bool
	// RevisesOnlyWithReplicas is set if a manifest keeps its own counts when its binding has no replicas.
	RevisesOnlyWithReplicas bool
	// AttachesWithoutPreserve is set if a dependency's new binding has no preserveResourcesOnDeletion,
	// where later versions write false.
	AttachesWithoutPreserve bool
	// KeepsUnservedPolicies is set if some patch releases never finish deleting a policy that selects a
	// kind which is not served, as a wildcard does: those before v1.16.2.
	KeepsUnservedPolicies bool

	// MissingScripts are the kinds that have no bundled script. For the others, the bundled script that
	// counts replicas or judges health is not Linked's.
	MissingScripts, OtherReplicaScripts, OtherHealthScripts []schema.GroupKind
}

var flink = schema.GroupKind{Group: "flink.apache.org", Kind: "FlinkDeployment"}

var behaviors = map[Version]Behavior{
	19: {},
	18: {
		alphaGates:    []Gate{PriorityBasedScheduling},
		OldPurgeModes: true,

		RescheduleKeepsTerm: true, OmitsComponentShares: true,
	},
	17: {
		alphaGates:    []Gate{PriorityBasedScheduling},
		missingGates:  []Gate{features.SchedulingOvercommitProtection},
		missingFields: []string{"ClusterAffinityTerm.OverflowAffinities"},
		OldPurgeModes: true, takesComparingTolerations: true, takesEmptyFieldOverriders: true,

		ZoneInNeedsEveryZone: true, RescheduleKeepsTerm: true, OmitsComponentShares: true,
		CompletionsByPosition: true,

		OtherHealthScripts: []schema.GroupKind{flink},
	},
	16: {
		alphaGates:    []Gate{PriorityBasedScheduling, features.ControllerPriorityQueue},
		missingGates:  []Gate{features.SchedulingOvercommitProtection, WorkloadAffinity},
		missingFields: []string{"ClusterAffinityTerm.OverflowAffinities", "Placement.WorkloadAffinity"},
		OldPurgeModes: true, takesComparingTolerations: true, takesEmptyFieldOverriders: true, takesForeignSelectors: true,

		ZoneInNeedsEveryZone: true, RescheduleKeepsTerm: true, OmitsComponentShares: true,
		CompletionsByPosition: true, RevisesOnlyWithReplicas: true, AttachesWithoutPreserve: true,
		KeepsUnservedPolicies: true,

		MissingScripts:      []schema.GroupKind{{Group: "ray.io", Kind: "RayService"}},
		OtherReplicaScripts: []schema.GroupKind{flink},
		OtherHealthScripts:  []schema.GroupKind{flink, {Group: "argoproj.io", Kind: "Workflow"}},
	},
}

// Behavior returns that of the version, or of the nearest that Prism knows.
func (v Version) Behavior() Behavior { return behaviors[v.nearestKnown()] }

// Since returns the first version from which on has is as it is for Linked.
func Since(has func(Version) bool) Version {
	v := Linked
	for v > Oldest && has(v-1) == has(Linked) {
		v--
	}
	return v
}
