package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

// The reasons for what is valid and wrong. docs/advice.md explains each.
var (
	ManifestInvalid = defineAtPolicy("ManifestInvalid", prism.SeverityError)

	IgnoreInvalid           = define("IgnoreInvalid", prism.SeverityWarning)
	DependencyNotPropagated = define("DependencyNotPropagated", prism.SeverityWarning)
	ReleasePartUnselected   = define("ReleasePartUnselected", prism.SeverityWarning)
	TargetUnknown           = define("TargetUnknown", prism.SeverityWarning)
	PolicyUnread            = define("PolicyUnread", prism.SeverityWarning)
	ClusterUnknown          = defineAtPolicy("ClusterUnknown", prism.SeverityWarning)
	ContainerUnknown        = defineAtPolicy("ContainerUnknown", prism.SeverityWarning)
	SettingIgnored          = defineAtPolicy("SettingIgnored", prism.SeverityWarning)
	ReplicasNotDivided      = define("ReplicasNotDivided", prism.SeverityWarning)
	OverrideDropsFields     = defineAtPolicy("OverrideDropsFields", prism.SeverityWarning)
	OverrideIncomplete      = defineAtPolicy("OverrideIncomplete", prism.SeverityWarning)
	OverrideAppends         = defineAtPolicy("OverrideAppends", prism.SeverityWarning)
	OverrideConflict        = defineAtPolicy("OverrideConflict", prism.SeverityWarning)
	ReplicasOverridden      = defineAtPolicy("ReplicasOverridden", prism.SeverityWarning)
	ReplicasReset           = define("ReplicasReset", prism.SeverityWarning)
	AutoscalerExceedsShare  = define("AutoscalerExceedsShare", prism.SeverityWarning)
	AutoscalerNeedsClaim    = define("AutoscalerNeedsClaim", prism.SeverityWarning)
	BudgetExceedsShare      = define("BudgetExceedsShare", prism.SeverityWarning)

	DependencyAssumed       = define("DependencyAssumed", prism.SeverityInfo)
	CRDNotPropagated        = define("CRDNotPropagated", prism.SeverityInfo)
	NoClusterMatches        = defineAtPolicy("NoClusterMatches", prism.SeverityInfo)
	LabelSelectorIgnored    = defineAtPolicy("LabelSelectorIgnored", prism.SeverityInfo)
	OverrideHasNoEffect     = defineAtPolicy("OverrideHasNoEffect", prism.SeverityInfo)
	OverrideShadowed        = defineAtPolicy("OverrideShadowed", prism.SeverityInfo)
	PolicyUnused            = define("PolicyUnused", prism.SeverityInfo)
	SelectorAwaitsObjects   = define("SelectorAwaitsObjects", prism.SeverityInfo)
	CronJobRunsSeveralTimes = define("CronJobRunsSeveralTimes", prism.SeverityInfo)
)

var atPolicy = map[string]bool{OverrideFailed.Code: true, WildcardNeedsAssist.Code: true}

func defineAtPolicy(code string, severity prism.Severity) Reason {
	atPolicy[code] = true
	return define(code, severity)
}

// ListedAtPolicy reports whether a reason stands for one mistake in a policy,
// which a list shows once and not for each object that it reaches.
func ListedAtPolicy(reason string) bool { return atPolicy[reason] }
