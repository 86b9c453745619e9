// Package finding holds the stable reasons of findings, and makes a finding from
// its facts: the object at fault, the others concerned, clusters and a field.
package finding

import prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"

// Reason is a kind of finding.
type Reason struct {
	Code     string
	Severity prism.Severity
}

// All lists every reason.
var All []Reason

func define(code string, severity prism.Severity) Reason {
	All = append(All, Reason{code, severity})
	return Reason{code, severity}
}

// The reasons. docs/findings.md explains each.
var (
	BindingNameCollision     = define("BindingNameCollision", prism.SeverityError)
	DependentOverrideMissing = define("DependentOverrideMissing", prism.SeverityError)
	OverrideFailed           = define("OverrideFailed", prism.SeverityError)
	RenderFailed             = define("RenderFailed", prism.SeverityError)
	ApplyFailed              = define("ApplyFailed", prism.SeverityError)
	Unschedulable            = define("Unschedulable", prism.SeverityError)
	PriorityClassUnusable    = define("PriorityClassUnusable", prism.SeverityError)
	EvaluationFailed         = define("EvaluationFailed", prism.SeverityError)
	SelectorInvalid          = define("SelectorInvalid", prism.SeverityError)
	SelectorExcludesClaim    = define("SelectorExcludesClaim", prism.SeverityError)
	SettingContradicted      = define("SettingContradicted", prism.SeverityError)
	WriteStopped             = define("WriteStopped", prism.SeverityError)
	WildcardTooBroad         = define("WildcardTooBroad", prism.SeverityError)
	ObjectsFailing           = define("ObjectsFailing", prism.SeverityError)

	KindUnknown             = define("KindUnknown", prism.SeverityWarning)
	InterpreterFailed       = define("InterpreterFailed", prism.SeverityWarning)
	TemplateGone            = define("TemplateGone", prism.SeverityWarning)
	OrphanWork              = define("OrphanWork", prism.SeverityWarning)
	Skipped                 = define("Skipped", prism.SeverityWarning)
	StaleBinding            = define("StaleBinding", prism.SeverityWarning)
	StaleClaim              = define("StaleClaim", prism.SeverityWarning)
	BetterPolicyExists      = define("BetterPolicyExists", prism.SeverityWarning)
	WildcardOutranked       = define("WildcardOutranked", prism.SeverityWarning)
	WildcardNeedsAssist     = define("WildcardNeedsAssist", prism.SeverityWarning)
	WildcardOverrideIgnored = define("WildcardOverrideIgnored", prism.SeverityWarning)
	SelectorVersionOutdated = define("SelectorVersionOutdated", prism.SeverityWarning)
	SelectorMatchesNothing  = define("SelectorMatchesNothing", prism.SeverityWarning)
	NearMiss                = define("NearMiss", prism.SeverityWarning)
	DependencyMissing       = define("DependencyMissing", prism.SeverityWarning)
	ParentsDisagree         = define("ParentsDisagree", prism.SeverityWarning)
	SettingsNotInherited    = define("SettingsNotInherited", prism.SeverityWarning)
	SeveralBindings         = define("SeveralBindings", prism.SeverityWarning)
	ImageDigestDropped      = define("ImageDigestDropped", prism.SeverityWarning)
	WorkDrifted             = define("WorkDrifted", prism.SeverityWarning)
	SurplusWork             = define("SurplusWork", prism.SeverityWarning)
	OnUnmatchInvalid        = define("OnUnmatchInvalid", prism.SeverityWarning)
	CleanupPending          = define("CleanupPending", prism.SeverityWarning)
	HeldByBrake             = define("HeldByBrake", prism.SeverityWarning)
	HandoverRefused         = define("HandoverRefused", prism.SeverityWarning)
	DeletionBlocked         = define("DeletionBlocked", prism.SeverityWarning)
	CleanupUnconfirmed      = define("CleanupUnconfirmed", prism.SeverityWarning)
	PreservingWorkLingers   = define("PreservingWorkLingers", prism.SeverityWarning)

	LazyChangeWaiting = define("LazyChangeWaiting", prism.SeverityInfo)
	PreemptionWaiting = define("PreemptionWaiting", prism.SeverityInfo)
	BindingAwaitsEdit = define("BindingAwaitsEdit", prism.SeverityInfo)
	SchedulingWaits   = define("SchedulingWaits", prism.SeverityInfo)
	DispatchSuspended = define("DispatchSuspended", prism.SeverityInfo)
	ContentPending    = define("ContentPending", prism.SeverityInfo)
	BindingReplaced   = define("BindingReplaced", prism.SeverityInfo)
	NamespaceSynced   = define("NamespaceSynced", prism.SeverityInfo)
)
