package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

// The reasons for what members report. docs/health.md explains each.
var (
	ClusterNotReady  = define("ClusterNotReady", prism.SeverityError)
	ReplicasNotReady = define("ReplicasNotReady", prism.SeverityError)
	RolloutStuck     = define("RolloutStuck", prism.SeverityError)
	Unhealthy        = define("Unhealthy", prism.SeverityError)
	MemberFight      = define("MemberFight", prism.SeverityWarning)
)

// OnHealth reports whether only a live control plane can give an object a finding.
func OnHealth(f prism.Finding) bool {
	switch f.Reason {
	case ClusterNotReady.Code, ReplicasNotReady.Code, RolloutStuck.Code, Unhealthy.Code, MemberFight.Code:
		return true
	}
	return false
}
