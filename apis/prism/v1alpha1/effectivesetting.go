package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveSetting is one thing that Prism takes to be true of this Karmada or of
// itself. It has the name of a flag or of a feature gate.
type EffectiveSetting struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// Status is the value, and where it came from.
	Status EffectiveSettingStatus `json:"status"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveSettingList is a list of EffectiveSetting objects.
type EffectiveSettingList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`
	// Items are sorted by name.
	Items []EffectiveSetting `json:"items"`
}

// EffectiveSettingStatus is a value and its origin.
type EffectiveSettingStatus struct {
	// Value is in the form that the flag takes.
	Value string `json:"value"`
	// Source is Flag, Deployment, Evidence or Default. More may be added.
	Source SettingSource `json:"source"`
	// Message names the Deployment or the evidence.
	// +optional
	Message string `json:"message,omitempty"`
	// Problem, if set, says what speaks against the value, and how to mend that.
	// +optional
	Problem string `json:"problem,omitempty"`
}

// Sources of an EffectiveSetting, besides SourceDefault.
const (
	SourceFlag       SettingSource = "Flag"
	SourceDeployment SettingSource = "Deployment"
	SourceEvidence   SettingSource = "Evidence"
)

// SettingsAnnotation, on the answer to a preview, holds the flags that would give
// the server's settings, as a JSON object.
const SettingsAnnotation = "karmada-prism.io/settings"
