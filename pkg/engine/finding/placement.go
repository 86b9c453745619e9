package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onPlacement Section = "Placement"

// Advice: placement.
var (
	ReplicasNotDivided = onPlacement.define("ReplicasNotDivided", prism.SeverityWarning,
		"A policy says `Divided`, and Karmada cannot divide this kind, so every cluster runs all the replicas.",
		"Give the kind a customization with `replicaResource` and `replicaRevision`.")
	OnFallbackTerm = onPlacement.define("OnFallbackTerm", prism.SeverityInfo,
		"The object is on a later `clusterAffinities` term, although an earlier one fits again.",
		"To bring it back, use a WorkloadRebalancer. Before v1.19, rename the term in use.")
)
