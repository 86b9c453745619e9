package v1alpha1

import "strings"

// Annotations that Prism reads or writes on Karmada's objects.
const (
	// OnUnmatchAnnotation, on a policy, says what happens to an object that it
	// no longer selects. Prism records the choice on bindings under this key.
	OnUnmatchAnnotation = "karmada-prism.io/on-unmatch"
	// IgnoreAnnotation, on an object or policy, lists the reasons of the findings
	// about it that are silenced, separated by commas.
	IgnoreAnnotation = "karmada-prism.io/ignore"
	// ConfirmAnnotation, on a policy or override, lets one change or deletion of it pass
	// --admission=deny if that removes at most this many objects from clusters.
	ConfirmAnnotation = "karmada-prism.io/confirm-removals"
	// PolicyAnnotation, on a binding, names its policy as Kind/[namespace/]name.
	PolicyAnnotation = "karmada-prism.io/policy"
	// PolicyIDAnnotation, on a binding, holds that policy's permanent ID.
	PolicyIDAnnotation = "karmada-prism.io/policy-id"
	// PolicyDeletedAnnotation, on a binding, says that Prism saw the policy's
	// deletion, so the recorded choice was its last.
	PolicyDeletedAnnotation = "karmada-prism.io/policy-deleted"
	// CleanupAnnotation, on a binding, holds the choice being carried out.
	CleanupAnnotation = "karmada-prism.io/cleanup"
	// RescheduledAnnotation, on a binding, stands for the clusters for which Prism
	// last had it scheduled again.
	RescheduledAnnotation = "karmada-prism.io/rescheduled"
)

// ConfigMaps that Prism keeps in its own namespace on the control plane.
const (
	// BrakeConfigMap exists while the brake is on.
	BrakeConfigMap = "karmada-prism-brake"
	// LiftAnnotation, on that ConfigMap, lets objects through the brake. It is a JSON list of
	// "NAMESPACE/VIEW", where VIEW is what ViewName returns and NAMESPACE may be empty.
	LiftAnnotation = "karmada-prism.io/lift"
	// RemovalsConfigMap lists the latest removals, which count towards the brake.
	RemovalsConfigMap = "karmada-prism-removals"
	// MaskedLabel is on a manifest that has masked values. Its own value is one that no API server accepts.
	MaskedLabel = "karmada-prism.io/masked"
	// FightsConfigMap lists the writes that Prism stopped because they kept being
	// undone. Deleting it makes Prism try them again.
	FightsConfigMap = "karmada-prism-fights"
	// LeftBehindConfigMap lists the objects that a cleanup left in member clusters.
	LeftBehindConfigMap = "karmada-prism-left-behind"
	// SettingsConfigMap holds the settings that Karmada was seen to have on, against their default.
	SettingsConfigMap = "karmada-prism-settings"
	// HistoryLabel is on the ConfigMaps that hold the history. Its value is the version of their format.
	HistoryLabel = "karmada-prism.io/history"
)

// ManagedBy is the value of binding.karmada.io/managed-by on wildcard bindings.
const ManagedBy = "karmada-prism"

// Values of OnUnmatchAnnotation.
const (
	OnUnmatchKeep     = "Keep"
	OnUnmatchDelete   = "Delete"
	OnUnmatchPreserve = "Preserve"
)

// ViewName returns the name of an object's view, such as deployment.apps:nginx.
// For a policy, leave the group empty.
func ViewName(group, kind, name string) string {
	if group != "" {
		group = "." + group
	}
	return strings.ToLower(kind) + group + ":" + name
}
