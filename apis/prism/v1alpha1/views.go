package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveBinding says what Karmada does with one namespaced object, and why:
// the policy that holds it, the clusters that get it and what is wrong. It is
// computed on read and named <lowercase kind>[.<group>]:<name>.
type EffectiveBinding struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The labels are those of the source object.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the object that this view is about.
	Spec EffectiveBindingSpec `json:"spec"`
	// Status is the answer, computed from the control plane's current state.
	// +optional
	Status EffectiveBindingStatus `json:"status,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveBindingList is a list of EffectiveBinding objects.
type EffectiveBindingList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by namespace and name.
	Items []EffectiveBinding `json:"items"`
	// Gaps are what Prism could not see, and that may leave items out or make them old.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterEffectiveBinding is the EffectiveBinding of a cluster-scoped object.
type ClusterEffectiveBinding struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The labels are those of the source object.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the object that this view is about.
	Spec EffectiveBindingSpec `json:"spec"`
	// Status is the answer, computed from the control plane's current state.
	// +optional
	Status EffectiveBindingStatus `json:"status,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterEffectiveBindingList is a list of ClusterEffectiveBinding objects.
type ClusterEffectiveBindingList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by namespace and name.
	Items []ClusterEffectiveBinding `json:"items"`
	// Gaps are what Prism could not see, and that may leave items out or make them old.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PolicyMatch is the status of a PropagationPolicy or an OverridePolicy: what it
// selects, holds and loses. It is computed on read and named
// <lowercase kind>:<name>.
type PolicyMatch struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The labels are those of the source object.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the object that this view is about.
	Spec PolicyMatchSpec `json:"spec"`
	// Status is the answer, computed from the control plane's current state.
	// +optional
	Status PolicyMatchStatus `json:"status,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PolicyMatchList is a list of PolicyMatch objects.
type PolicyMatchList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by namespace and name.
	Items []PolicyMatch `json:"items"`
	// Gaps are what Prism could not see, and that may leave items out or make them old.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPolicyMatch is the PolicyMatch of a ClusterPropagationPolicy or a
// ClusterOverridePolicy.
type ClusterPolicyMatch struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The labels are those of the source object.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the object that this view is about.
	Spec PolicyMatchSpec `json:"spec"`
	// Status is the answer, computed from the control plane's current state.
	// +optional
	Status PolicyMatchStatus `json:"status,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPolicyMatchList is a list of ClusterPolicyMatch objects.
type ClusterPolicyMatchList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by namespace and name.
	Items []ClusterPolicyMatch `json:"items"`
	// Gaps are what Prism could not see, and that may leave items out or make them old.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}
