package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Schedule is the scheduler's working for one object. Its figures are those of a fresh schedule, as a
// WorkloadRebalancer would bring about now. They follow the clusters' reports, so they are computed on request.
type Schedule struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Strategy is that of its EffectiveBinding. It is empty if the object has no placement of its own.
	// +optional
	Strategy string `json:"strategy,omitempty"`
	// History, if set, says why the object is not where a fresh schedule would put it.
	// +optional
	History string `json:"history,omitempty"`
	// Failure, if set, says why a fresh schedule would fail.
	// +optional
	Failure string `json:"failure,omitempty"`
	// Terms are the clusterAffinities terms that a fresh schedule tries, in order.
	// +optional
	// +listType=atomic
	Terms []ScheduleTerm `json:"terms,omitempty"`
	// Clusters are all clusters, by name.
	// +optional
	// +listType=atomic
	Clusters []ClusterSchedule `json:"clusters,omitempty"`
	// Gaps are what Prism could not see, or may not show to the caller.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Assumptions are what the figures take for granted.
	// +optional
	// +listType=atomic
	Assumptions []string `json:"assumptions,omitempty"`
}

// ScheduleTerm is one try of the scheduler.
type ScheduleTerm struct {
	// Name is the term's affinityName.
	Name string `json:"name"`
	// Failure says why the term does not work. It is empty for the one that does.
	// +optional
	Failure string `json:"failure,omitempty"`
}

// ClusterSchedule says why one cluster does or does not get an object, and why that many replicas.
type ClusterSchedule struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Verdict is Scheduled, Dependency or Namespace if the cluster gets the object. Otherwise it is
	// Unplaced, Unknown or one of the reasons of rejectedClusters.
	Verdict string `json:"verdict"`
	// Message explains the verdict.
	Message string `json:"message"`
	// Now is what the cluster has, or is predicted to get. It is absent if that is nothing.
	// +optional
	Now *Assignment `json:"now,omitempty"`
	// Fresh is what a fresh schedule would give it. It is absent if that is nothing, or if there is no such schedule.
	// +optional
	Fresh *Assignment `json:"fresh,omitempty"`
	// Score ranks the clusters that pass the filters, where spreadConstraints pick among them.
	// +optional
	Score *int64 `json:"score,omitempty"`
	// Room is how many further replicas the cluster can take; or whole sets, if the scheduler places components together.
	// +optional
	Room *int32 `json:"room,omitempty"`
	// LimitedBy is the resource that runs out first, or "unreported" for a Cluster that reports no capacity.
	// +optional
	LimitedBy string `json:"limitedBy,omitempty"`
	// Weight is a static one, or else the cluster's room and the replicas that it has.
	// +optional
	Weight *int64 `json:"weight,omitempty"`
	// ExactShare is the cluster's part of the replicas by that weight, as a decimal number, before it is rounded.
	// +optional
	ExactShare string `json:"exactShare,omitempty"`
	// Components say how each part of a workload with several fits, if it were alone.
	// +optional
	// +listType=atomic
	Components []ComponentFit `json:"components,omitempty"`
}

// Values of ClusterSchedule.Verdict, besides the reasons of RejectedClusters. More may be added.
const (
	ScheduledHere  = "Scheduled"
	DependencyHere = "Dependency"
	NamespaceHere  = "Namespace"
	Unplaced       = "Unplaced"
	UnknownHere    = "Unknown"
)

// Assignment is an object's presence in a cluster.
type Assignment struct {
	// Replicas is set if the scheduler gives the cluster a number.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
}

// ComponentFit is the room for one component of a workload.
type ComponentFit struct {
	// Name is the component's name.
	Name string `json:"name"`
	// Replicas is how many it has.
	Replicas int32 `json:"replicas"`
	// Room is how many further ones the cluster can take.
	Room int32 `json:"room"`
	// LimitedBy is the resource that runs out first.
	// +optional
	LimitedBy string `json:"limitedBy,omitempty"`
}
