package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onKinds Section = "Karmada's other kinds"

// Advice: Karmada's other kinds.
var (
	AutoscalerNeedsClaim = onKinds.define("AutoscalerNeedsClaim", prism.SeverityWarning,
		"A FederatedHPA never finds a workload that a wildcard holds.",
		"Add a selector with its `apiVersion` and `kind`.")
	ManagedElsewhere = onKinds.define("ManagedElsewhere", prism.SeverityInfo,
		"A MultiClusterService, a FederatedResourceQuota or a Work written by hand sends the object to members.",
		"Nothing.")
)
