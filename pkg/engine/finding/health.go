package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onHealth Section = "Members and clusters"

// The reasons for what members report.
var (
	ClusterNotReady = onHealth.define("ClusterNotReady", prism.SeverityError,
		"The Cluster's Ready condition is not true.",
		"Bring it back, or leave it out of the placement.")
	ReplicasNotReady = onHealth.define("ReplicasNotReady", prism.SeverityError,
		"Pods crash, fail a probe or cannot start.",
		"Read their state and logs in the member.")
	RolloutStuck = onHealth.define("RolloutStuck", prism.SeverityError,
		"A rollout has made no progress within its deadline, or a Job has got no pod.",
		"Undo the change, or look at the new pods.")
	Unhealthy = onHealth.define("Unhealthy", prism.SeverityError,
		"The interpreter judges the object unhealthy, its status says that it is not ready, or a Job has failed.",
		"Read its status and Events in the member.")
	AwaitingKarmada = onHealth.define("AwaitingKarmada", prism.SeverityWarning,
		"For a minute, Karmada has not claimed the object, "+
			"or has not written what a [default](install.md#karmadas-settings) would have it write.",
		"Check the controller manager, and give Prism its flags.")
	MemberSilent = onHealth.define("MemberSilent", prism.SeverityWarning,
		"For 90 seconds, a cluster that counts as ready has not taken a manifest, or has not reported on it.",
		"Check the member's API server, and Karmada's controller manager or the cluster's agent.")
	MemberFight = onHealth.define("MemberFight", prism.SeverityWarning,
		"Something in the member keeps changing the object, and Karmada keeps changing it back.",
		"Stop that writer, or have Karmada retain the field.")
)

// OnHealth reports whether only a live control plane can give an object a finding.
func OnHealth(f prism.Finding) bool { return byCode[f.Reason].Section == onHealth }
