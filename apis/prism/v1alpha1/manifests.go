package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Manifests holds what each cluster gets for one object. Reading it needs get
// on the template too. Secret values are masked, and so is what an override
// wrote, unless the caller may get that override.
type Manifests struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Items are sorted by cluster.
	// +listType=atomic
	Items []ClusterManifest `json:"items"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ManifestsOptions are the query parameters of the manifests subresource.
type ManifestsOptions struct {
	metav1.TypeMeta `json:",inline"`
	// Cluster limits the answer to one cluster.
	// +optional
	Cluster string `json:"cluster,omitempty"`
}

// ClusterManifest is an object as one cluster gets it.
type ClusterManifest struct {
	// Cluster is the cluster's name.
	Cluster string `json:"cluster"`
	// Manifest is the final manifest. It is absent when rendering fails.
	// +optional
	Manifest *runtime.RawExtension `json:"manifest,omitempty"`
	// Error says why there is no manifest. Beside one, it says why the member does not have it.
	// +optional
	Error string `json:"error,omitempty"`
	// Work is the state of the cluster's Work.
	Work WorkState `json:"work"`
	// Differences lead from the Work's manifest to this one.
	// +optional
	// +listType=atomic
	Differences []Difference `json:"differences,omitempty"`
	// Blame says what each override rule did to the manifest, in the order applied.
	// +optional
	// +listType=atomic
	Blame []RuleBlame `json:"blame,omitempty"`
}

// RuleBlame is what one override rule did to a manifest.
type RuleBlame struct {
	// Policy names the override policy.
	Policy PolicyReference `json:"policy"`
	// Rule is the index in its overrideRules.
	Rule int32 `json:"rule"`
	// Written are JSON pointers to the single values that this rule was the last
	// to add or change. An empty map or list counts as one value.
	// +optional
	// +listType=atomic
	Written []string `json:"written,omitempty"`
	// Removed are JSON pointers to what it removed. They are left out if this rule
	// comes after one that is withheld.
	// +optional
	// +listType=atomic
	Removed []string `json:"removed,omitempty"`
	// Withheld is true if the caller may not get the policy. No path is then listed.
	// +optional
	Withheld bool `json:"withheld,omitempty"`
}

// Difference is one changed field.
type Difference struct {
	// Path is a JSON pointer.
	Path string `json:"path"`
	// Before is the old value as JSON, absent when the field is new.
	// +optional
	Before string `json:"before,omitempty"`
	// After is the new value as JSON, absent when the field is removed.
	// +optional
	After string `json:"after,omitempty"`
}
