package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// PolicyMatchSpec names a policy.
type PolicyMatchSpec struct {
	// Policy is the propagation or override policy.
	Policy PolicyReference `json:"policy"`
}

// PolicyMatchStatus says what a policy does.
type PolicyMatchStatus struct {
	// ObservedGeneration is the generation of the policy that this status
	// describes. Wait for it before waiting for a condition.
	ObservedGeneration int64 `json:"observedGeneration"`
	// Matched counts the objects that the policy selects.
	Matched int32 `json:"matched"`
	// Held counts those that it holds, or for an override policy, changes in at
	// least one cluster.
	Held int32 `json:"held"`
	// Lost counts those that another policy holds.
	Lost int32 `json:"lost"`
	// Applied counts the held objects that every target cluster has taken.
	Applied int32 `json:"applied"`
	// Failed counts the held objects that are Blocked or Failed.
	Failed int32 `json:"failed"`
	// Healthy counts the held objects that are Healthy.
	// +optional
	Healthy int32 `json:"healthy"`
	// Unhealthy counts the held objects that are Unhealthy.
	// +optional
	Unhealthy int32 `json:"unhealthy"`
	// Unchecked counts the held objects that are applied, and whose status no
	// interpreter judges.
	// +optional
	Unchecked int32 `json:"unchecked,omitempty"`
	// Skipped counts the selected objects that Karmada leaves out.
	// +optional
	Skipped int32 `json:"skipped,omitempty"`
	// Objects are at most 20 objects, troubled ones first. For all, list
	// effectivebindings with the field selector matchedPolicy=<name of this view>.
	// +optional
	// +listType=atomic
	Objects []MatchedObject `json:"objects,omitempty"`
	// UnmatchedSelectors are the resource selectors that select nothing.
	// +optional
	// +listType=atomic
	UnmatchedSelectors []UnmatchedSelector `json:"unmatchedSelectors,omitempty"`
	// Findings say what is wrong with the policy, worst first.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`
	// Gaps are what Prism could not see of what the policy selects.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Conditions are Rendered, Applied and Healthy, true when they are true for every
	// held object. A selected object that is skipped keeps Applied and Healthy false,
	// unless that finding is ignored.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MatchedObject is an object that a policy selects.
type MatchedObject struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// State is that of its EffectiveBinding.
	State State `json:"state"`
	// Health is that of its EffectiveBinding.
	// +optional
	Health Health `json:"health,omitempty"`
	// Held is true when this policy holds or changes it.
	// +optional
	Held bool `json:"held,omitempty"`
	// LostTo is the policy that holds it instead.
	// +optional
	LostTo *PolicyReference `json:"lostTo,omitempty"`
	// Message is its worst finding.
	// +optional
	Message string `json:"message,omitempty"`
}

// UnmatchedSelector is a resource selector that selects nothing.
type UnmatchedSelector struct {
	// Index is its position in resourceSelectors.
	Index int32 `json:"index"`
	// Reason is NoSuchObject, NearMiss, KindNotServed, VersionNotPreferred,
	// Skipped, Invalid, TooBroad or Unknown.
	Reason string `json:"reason"`
	// Message says why.
	Message string `json:"message"`
}
