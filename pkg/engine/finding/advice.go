package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

// The reasons for what is valid and wrong. docs/advice.md explains each.
var (
	IgnoreInvalid = define("IgnoreInvalid", prism.SeverityWarning)
	ReplicasReset = define("ReplicasReset", prism.SeverityWarning)
)

// ListedAtPolicy reports whether a reason stands for one mistake in a policy,
// which a list shows once and not for each object that it reaches.
func ListedAtPolicy(reason string) bool {
	switch reason {
	case OverrideFailed.Code:
		return true
	}
	return false
}
