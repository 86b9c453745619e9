package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Diagnosis is why an object does not run in members, in the words of `kubectl prism explain`. Members are asked with
// the caller's own credentials, which Prism's server never has, so the page's gateway makes it.
type Diagnosis struct {
	// Time is when members were asked. It is absent if there is no need to, or if they have yet to answer.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
	// Pending is true if they have yet to answer.
	// +optional
	Pending bool `json:"pending,omitempty"`
	// Causes are the commonest ones.
	// +optional
	// +listType=atomic
	Causes []DiagnosedCause `json:"causes,omitempty"`
	// FurtherCauses counts those that are not listed.
	// +optional
	FurtherCauses int32 `json:"furtherCauses,omitempty"`
	// Unread says where causes may have been missed.
	// +optional
	// +listType=atomic
	Unread []UnreadMembers `json:"unread,omitempty"`
}

// DiagnosedCause is one thing that is wrong, wherever it is.
type DiagnosedCause struct {
	// Reason is its kind, such as ImageNotPulled.
	Reason string `json:"reason"`
	// Where counts the pods and names the clusters.
	Where string `json:"where"`
	// Pod names one that has it.
	// +optional
	Pod string `json:"pod,omitempty"`
	// Message is in Prism's words.
	Message string `json:"message"`
	// Quote names a member, and gives its words.
	// +optional
	Quote string `json:"quote,omitempty"`
}

// UnreadMembers is what was not read in some clusters.
type UnreadMembers struct {
	// Where names the clusters.
	Where string `json:"where"`
	// Message says what, and which right would show it.
	Message string `json:"message"`
}
