// Package finding lists the stable reason codes of findings.
package finding

import (
	"cmp"
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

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
	CleanupUnconfirmed      = define("CleanupUnconfirmed", prism.SeverityWarning)
	PreservingWorkLingers   = define("PreservingWorkLingers", prism.SeverityWarning)

	LazyChangeWaiting   = define("LazyChangeWaiting", prism.SeverityInfo)
	BindingAwaitsEdit   = define("BindingAwaitsEdit", prism.SeverityInfo)
	WildcardNeedsAssist = define("WildcardNeedsAssist", prism.SeverityInfo)
	SchedulingWaits     = define("SchedulingWaits", prism.SeverityInfo)
	DispatchSuspended   = define("DispatchSuspended", prism.SeverityInfo)
	BindingReplaced     = define("BindingReplaced", prism.SeverityInfo)
	NamespaceSynced     = define("NamespaceSynced", prism.SeverityInfo)
)

// List collects findings.
type List []prism.Finding

// Add appends a finding, unless the list has it.
func (l *List) Add(reason Reason, format string, args ...any) {
	f := prism.Finding{Reason: reason.Code, Severity: reason.Severity, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(*l, f) {
		*l = append(*l, f)
	}
}

// Sorted returns the findings worst first, and otherwise as they were added.
func (l List) Sorted() []prism.Finding {
	slices.SortStableFunc(l, func(a, b prism.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return l
}
