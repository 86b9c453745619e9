package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onPlacement Section = "Placement"

// Advice: placement.
var (
	ReplicasNotDivided = onPlacement.define("ReplicasNotDivided", prism.SeverityWarning,
		"A policy says `Divided`, and Karmada cannot divide this kind, so every cluster runs all the replicas.",
		"Give the kind a customization with `replicaResource` and `replicaRevision`.")
	SpreadNotMet = onPlacement.define("SpreadNotMet", prism.SeverityWarning,
		"An object is in fewer regions or clusters than `minGroups`. The scheduler picks enough, and may then give "+
			"some no replica.",
		"Use static weights in place of the constraints. The message has them, or another cause.")
	DoesNotFit = onPlacement.define("DoesNotFit", prism.SeverityWarning,
		"A cluster's nodes could not hold its share even if they ran nothing else. `Duplicated` and static weights "+
			"ignore capacity, and so never try a fallback term.",
		"Exclude the cluster, ask for less, or add nodes. It ends once the member reports the object healthy. "+
			"Silence it where an autoscaler adds nodes.")
	BrokenByDividing = onPlacement.define("BrokenByDividing", prism.SeverityWarning,
		"Each cluster applies to its share what was written for the whole: an Indexed Job's indexes, a `partition` "+
			"that then updates no pod, or a `maxUnavailable` that then stops them all.",
		"Keep the workload in one cluster, or change the field that the message names.")
	ChangedByDividing = onPlacement.define("ChangedByDividing", prism.SeverityInfo,
		"A divided StatefulSet's ordinals and `partition` hold in each cluster, or pods that share a claim get one "+
			"in each.",
		"Nothing, if that is meant. Otherwise override the field per cluster, or keep the workload in one.")
	NotReturned = onPlacement.define("NotReturned", prism.SeverityInfo,
		"A divided workload has no replica in a cluster that has come back or joined since it was scheduled.",
		"See [`plan rebalance`](guides/maintenance.md#after-an-outage).")
	OnFallbackTerm = onPlacement.define("OnFallbackTerm", prism.SeverityInfo,
		"The object is on a later `clusterAffinities` term, although an earlier one fits again.",
		"To bring it back, use a WorkloadRebalancer. Before v1.19, rename the term in use.")
)
