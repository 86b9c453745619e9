package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

const onKinds Section = "Karmada's other kinds"

// Advice: Karmada's other kinds.
var (
	QuotaExceeded = onKinds.define("QuotaExceeded", prism.SeverityError,
		"Karmada's webhook refuses a workload's schedule, or a change of its requests, for a FederatedResourceQuota.",
		"Raise the quota's `spec.overall`, or lower the replicas or requests.")
	QuotaOverdrawn = onKinds.define("QuotaOverdrawn", prism.SeverityWarning,
		"A namespace already requests more than its enforced quota, so even a scale-down is refused unless it ends "+
			"within it.",
		"Raise `spec.overall`, or delete a workload.")
	QuotaNotCounted = onKinds.define("QuotaNotCounted", prism.SeverityWarning,
		"A key of `spec.overall`, such as `requests.cpu`, `limits.cpu` or `pods`, is one that Karmada never counts.",
		"Write `cpu` or `memory`, or list the key under `staticAssignments`.")
	QuotaMayRefuse = onKinds.define("QuotaMayRefuse", prism.SeverityInfo,
		"A namespace requests more than its quota, and Prism does not know whether Karmada enforces it. This is a gap.",
		"Give Prism --feature-gates=FederatedQuotaEnforcement=true or false.")
	TargetMissing = onKinds.define("TargetMissing", prism.SeverityWarning,
		"The Service or workload of a MultiClusterService, MultiClusterIngress, ServiceExport, WorkloadRebalancer "+
			"or federated autoscaler is not there.",
		"Create it, or correct the reference.")
	ProvidersRunNoPods = onKinds.define("ProvidersRunNoPods", prism.SeverityWarning,
		"None of a MultiClusterService's providers gets the Service's workload, so consumers get no endpoints.",
		"List the workload's clusters in `providerClusters`.")
	ServiceNotExported = onKinds.define("ServiceNotExported", prism.SeverityWarning,
		"A ServiceImport or a MultiClusterIngress waits for endpoints that no propagated ServiceExport collects.",
		"Propagate a ServiceExport to the Service's clusters. An Ingress needs a ServiceImport too.")
	RebalancerHasRun = onKinds.define("RebalancerHasRun", prism.SeverityInfo,
		"A WorkloadRebalancer runs once, so applying it again does nothing.",
		"Delete it, or set `ttlSecondsAfterFinished`.")
	AutoscalerNeedsClaim = onKinds.define("AutoscalerNeedsClaim", prism.SeverityWarning,
		"A FederatedHPA never finds a workload that no policy claims, or that a wildcard holds.",
		"Add a selector with its `apiVersion` and `kind`.")
	AutoscalersCompete = onKinds.define("AutoscalersCompete", prism.SeverityWarning,
		"A FederatedHPA's workload has a second autoscaler, in members or on the control plane.",
		"Keep one. Point a CronFederatedHPA at the FederatedHPA.")
	TaintNeverAdded = onKinds.define("TaintNeverAdded", prism.SeverityWarning,
		"A ClusterTaintPolicy targets no cluster, its conditions can never leave a taint, or a Cluster refuses the "+
			"taint, as with `PreferNoSchedule`.",
		"Correct the field in the message.")
	TaintNeverRemoved = onKinds.define("TaintNeverRemoved", prism.SeverityWarning,
		"No ClusterTaintPolicy removes a taint that this one adds, so a cluster keeps it after it recovers.",
		"Add `removeOnConditions`.")
	ManagedElsewhere = onKinds.define("ManagedElsewhere", prism.SeverityInfo,
		"A MultiClusterService, a FederatedResourceQuota or a Work written by hand sends the object to members.",
		"Nothing.")
)
