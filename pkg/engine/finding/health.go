package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onHealth Section = "Members and clusters"

// The reasons for what members report.
var (
	ClusterNotReady = onHealth.define("ClusterNotReady", prism.SeverityError,
		"The Cluster's Ready condition is not true.",
		"Bring it back, or leave it out of the placement.")
	ReplicasNotReady = onHealth.define("ReplicasNotReady", prism.SeverityError,
		"Too few pods are ready.",
		"Remove the cause, which `explain` reads from the pods.")
	PodsRefused = onHealth.define("PodsRefused", prism.SeverityError,
		"The member does not admit a workload's pods, as for a quota or Pod Security.",
		"Remove the cause in the message.")
	RolloutStuck = onHealth.define("RolloutStuck", prism.SeverityError,
		"A rollout has made no progress within its deadline, or a Job has got no pod.",
		"Undo the change, or remove the cause, which `explain` reads from the pods.")
	Unhealthy = onHealth.define("Unhealthy", prism.SeverityError,
		"The interpreter judges the object unhealthy, its status says that it is not ready, or a Job has failed.",
		"Remove the cause in the message, or in what `explain` reads from the member.")
	AwaitingKarmada = onHealth.define("AwaitingKarmada", prism.SeverityWarning,
		"For a minute, Karmada has not claimed the object, "+
			"or has not written what a [default](install.md#karmadas-settings) would have it write.",
		"Check the controller manager, and give Prism its flags.")
	MemberSilent = onHealth.define("MemberSilent", prism.SeverityWarning,
		"For 90 seconds, a cluster that counts as ready has not taken a manifest, or has not reported on it.",
		"Check the member's API server, and Karmada's controller manager or the cluster's agent.")
	StatusNotCollected = onHealth.define("StatusNotCollected", prism.SeverityWarning,
		"Karmada's interpreter fails to read or judge the object in a member, so its health is `Unknown`.",
		"Correct the script or webhook.")
	StatusNotWritten = onHealth.define("StatusNotWritten", prism.SeverityWarning,
		"Karmada keeps failing to write the template's status, so other tools see an old one. A failed Job never ends.",
		"For a Job, install [rollout status](status.md). Otherwise, correct the `statusAggregation`.")
	MemberFight = onHealth.define("MemberFight", prism.SeverityWarning,
		"Something in the member keeps changing the object, and Karmada keeps changing it back.",
		"Stop that writer, or have Karmada retain the field.")
)

// OnHealth reports whether only a live control plane can give an object a finding.
func OnHealth(f prism.Finding) bool { return byCode[f.Reason].Section == onHealth }
