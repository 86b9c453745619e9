package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PropagationChange is an entry of the history: a cause, and what it did to the objects of one namespace. A cause
// that reaches several namespaces has the same name in each. Names sort by time.
type PropagationChange struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is what happened. It grows while the cause has further effects.
	Status PropagationChangeStatus `json:"status"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PropagationChangeList is a list of PropagationChange objects.
type PropagationChangeList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by namespace and name.
	Items []PropagationChange `json:"items"`
	// Since is how far back the history of the listed namespaces goes. It is absent if none is stored.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
	// Gaps are what may leave items out.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPropagationChange is the PropagationChange of cluster-scoped objects.
type ClusterPropagationChange struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is what happened. It grows while the cause has further effects.
	Status PropagationChangeStatus `json:"status"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPropagationChangeList is a list of ClusterPropagationChange objects.
type ClusterPropagationChangeList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by name.
	Items []ClusterPropagationChange `json:"items"`
	// Since is how far back the history of cluster-scoped objects goes. It is absent if none is stored.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
	// Gaps are what may leave items out.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// PropagationChangeStatus is a cause and its effects. It has names and paths, and no value of any field.
type PropagationChangeStatus struct {
	// Causes are the changes that could have had the effects, oldest first. With none, Prism knows of no cause.
	// +optional
	// +listType=atomic
	Causes []Cause `json:"causes,omitempty"`
	// FurtherCauses counts those that are not listed.
	// +optional
	FurtherCauses int32 `json:"furtherCauses,omitempty"`
	// Unwatched is set if no Prism saw it happen. Times are then those at which it was noticed, steps in between are
	// lost, and the causes may be incomplete.
	// +optional
	Unwatched *Unwatched `json:"unwatched,omitempty"`
	// Effects have one item for each object, sorted by group, kind and name.
	// +listType=atomic
	Effects []Effect `json:"effects"`
}

// Unwatched is a time in which no Prism was watching.
type Unwatched struct {
	// Since is when Prism is last known to have watched. It is absent if it never had.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
}

// Cause is one change of one object.
type Cause struct {
	// Object is the object that changed. For a member's report it is the Cluster.
	Object ObjectReference `json:"object"`
	// Operation is Created, Updated, Deleted or Reported. More may be added.
	Operation Operation `json:"operation"`
	// Time is when Prism saw it.
	Time metav1.MicroTime `json:"time"`
	// Paths are the first JSON pointers at which an update changed the object. A Secret's end before the key.
	// +optional
	// +listType=atomic
	Paths []string `json:"paths,omitempty"`
	// FurtherPaths counts those that are not listed.
	// +optional
	FurtherPaths int32 `json:"furtherPaths,omitempty"`
	// Manager is the field manager that wrote it. Kubernetes records none for a deletion, or for a removed field.
	// +optional
	Manager string `json:"manager,omitempty"`
	// User made the request, if Prism's admission webhook saw it.
	// +optional
	User string `json:"user,omitempty"`
}

// Operation is what was done to an object.
type Operation string

// Values of Operation. More may be added.
const (
	OperationCreated Operation = "Created"
	OperationUpdated Operation = "Updated"
	OperationDeleted Operation = "Deleted"
	// OperationReported is a member's word on an object that it holds.
	OperationReported Operation = "Reported"
)

// Effect is what became of one template.
type Effect struct {
	// Object names the template.
	Object ObjectReference `json:"object"`
	// Time is when the object began to change.
	Time metav1.MicroTime `json:"time"`
	// LastTime is when it last changed for this cause.
	LastTime metav1.MicroTime `json:"lastTime"`
	// Count is how often the same cause had the same effect, if more than once.
	// +optional
	Count int32 `json:"count,omitempty"`
	// Before is absent for an object that was new, or that nothing had propagated.
	// +optional
	Before *Standing `json:"before,omitempty"`
	// After is absent for an object that is gone.
	// +optional
	After *Standing `json:"after,omitempty"`
	// Rewritten are the clusters, of both Before and After, whose Work was written, by name.
	// +optional
	// +listType=atomic
	Rewritten []string `json:"rewritten,omitempty"`
	// Writes are the types of the writes that Prism itself made, such as UpdateWork.
	// +optional
	// +listType=atomic
	Writes []string `json:"writes,omitempty"`
}

// Standing is where an object stood at one time.
type Standing struct {
	// Policy is the propagation policy that held it.
	// +optional
	Policy *PolicyReference `json:"policy,omitempty"`
	// State is that of its EffectiveBinding.
	State State `json:"state"`
	// Health is that of its EffectiveBinding.
	// +optional
	Health Health `json:"health,omitempty"`
	// Clusters are those that had a Work for it, by name.
	// +optional
	// +listType=atomic
	Clusters []ClusterStanding `json:"clusters,omitempty"`
}

// ClusterStanding is what one cluster was sent.
type ClusterStanding struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Replicas is the count in its manifest, for workloads.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// Overrides are the override policies that its manifest had been through, in order.
	// +optional
	// +listType=atomic
	Overrides []PolicyReference `json:"overrides,omitempty"`
}
