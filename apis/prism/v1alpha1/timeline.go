package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TimelineOfAll is the name of the Timeline that is about no one object.
const TimelineOfAll = "all"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Timeline is the latest of the history, in the words of `kubectl prism history`. It is made on request, for people:
// programs should read PropagationChanges. Its name is that of the view of an object or a policy, such as
// deployment.apps:web, or cluster.cluster.karmada.io:NAME, or "all".
type Timeline struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Coverage says how far back the history goes, and what an empty one means.
	Coverage string `json:"coverage"`
	// Total counts the entries of all pages.
	Total int32 `json:"total"`
	// Entries are one page, newest first.
	// +optional
	// +listType=atomic
	Entries []TimelineEntry `json:"entries,omitempty"`
	// Next, if there are older entries, is the value of from that returns them.
	// +optional
	Next string `json:"next,omitempty"`
	// Periods divide the time from the oldest entry until now evenly, oldest first.
	// +optional
	// +listType=atomic
	Periods []Period `json:"periods,omitempty"`
	// Gaps are what may leave entries out.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// TimelineOptions are the query parameters of the timeline subresource.
type TimelineOptions struct {
	metav1.TypeMeta `json:",inline"`

	// From leaves out what is newer. It is an RFC 3339 time, or a Timeline's next.
	// +optional
	From string `json:"from,omitempty"`
	// Limit is the most entries to return: 20 by default, and at most 100.
	// +optional
	Limit int32 `json:"limit,omitempty"`
}

// Period counts the entries that began in a stretch of time.
type Period struct {
	// Start is its first instant.
	Start metav1.Time `json:"start"`
	// End is the start of the next.
	End metav1.Time `json:"end"`
	// Entries is their number.
	Entries int32 `json:"entries"`
}

// TimelineEntry words the PropagationChanges of one name.
type TimelineEntry struct {
	// Name is theirs.
	Name string `json:"name"`
	// Time is when the first object began to change.
	Time metav1.MicroTime `json:"time"`
	// Doubt is set unless there is just one cause, such as "2 possible causes".
	// +optional
	Doubt string `json:"doubt,omitempty"`
	// Causes are oldest first.
	// +optional
	// +listType=atomic
	Causes []TimelineCause `json:"causes,omitempty"`
	// FurtherCauses counts those that are not listed.
	// +optional
	FurtherCauses int32 `json:"furtherCauses,omitempty"`
	// Unwatched says that no Prism saw it happen, if none did.
	// +optional
	Unwatched string `json:"unwatched,omitempty"`
	// UnwatchedSince says when it may then have happened.
	// +optional
	UnwatchedSince string `json:"unwatchedSince,omitempty"`
	// Effects are the commonest ones, each with the objects that it befell.
	// +listType=atomic
	Effects []TimelineEffect `json:"effects"`
	// FurtherObjects counts those that had another effect.
	// +optional
	FurtherObjects int32 `json:"furtherObjects,omitempty"`
}

// TimelineCause words a Cause.
type TimelineCause struct {
	// Object is the object that changed.
	Object ObjectReference `json:"object"`
	// Act names the object and what was done to it.
	Act string `json:"act"`
	// Author is the user and the field manager, as far as they are known.
	// +optional
	Author string `json:"author,omitempty"`
	// Paths says where the object changed.
	// +optional
	Paths string `json:"paths,omitempty"`
	// When is set if that was not at the entry's time.
	// +optional
	When string `json:"when,omitempty"`
}

// TimelineEffect words the Effects that read the same.
type TimelineEffect struct {
	// Objects are the first of the templates.
	// +listType=atomic
	Objects []ObjectReference `json:"objects"`
	// FurtherObjects counts those that are not listed.
	// +optional
	FurtherObjects int32 `json:"furtherObjects,omitempty"`
	// Repeats says how often it happened, if more than once.
	// +optional
	Repeats string `json:"repeats,omitempty"`
	// When is set if it went on after the entry's time.
	// +optional
	When string `json:"when,omitempty"`
	// Changes are the respects in which each object changed.
	// +listType=atomic
	Changes []TimelineChange `json:"changes"`
}

// TimelineChange is one respect in which an object changed.
type TimelineChange struct {
	// Of is what changed, such as "clusters".
	Of string `json:"of"`
	// Before is empty where there is nothing to compare with.
	// +optional
	Before string `json:"before,omitempty"`
	// After is what it became.
	After string `json:"after"`
}
