package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:onlyVerbs=get,list,watch
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveCluster says what runs in one member cluster, and what is wrong with
// it. It is computed on read and has the name of its Cluster.
type EffectiveCluster struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata. The labels are those of the Cluster.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the object that this view is about.
	Spec EffectiveClusterSpec `json:"spec"`
	// Status is the answer, computed from the control plane's current state.
	// +optional
	Status EffectiveClusterStatus `json:"status,omitempty"`
}

// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// EffectiveClusterList is a list of EffectiveCluster objects.
type EffectiveClusterList struct {
	metav1.TypeMeta `json:",inline"`
	// Standard list metadata.
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items are sorted by name.
	Items []EffectiveCluster `json:"items"`
	// Gaps are what Prism could not see, and that may leave items out or make them old.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
}

// EffectiveClusterSpec names a Cluster.
type EffectiveClusterSpec struct {
	// Cluster is the Cluster on the control plane.
	Cluster ObjectReference `json:"cluster"`
}

// EffectiveClusterStatus says what a cluster runs.
type EffectiveClusterStatus struct {
	// Ready is the status of the Cluster's Ready condition: True, False or Unknown.
	Ready metav1.ConditionStatus `json:"ready"`
	// Health is the worst that any object has in this cluster, or Unknown while the
	// cluster is not ready. It is absent when no object has one.
	// +optional
	Health Health `json:"health,omitempty"`
	// Taints are the Cluster's taints.
	// +optional
	// +listType=atomic
	Taints []ClusterTaint `json:"taints,omitempty"`
	// Total counts the objects that the cluster gets or still has.
	Total int32 `json:"total"`
	// OnlyHere counts those that no other ready cluster gets.
	OnlyHere int32 `json:"onlyHere"`
	// States count the objects by the state of their EffectiveBinding.
	// +optional
	// +listType=atomic
	States []StateCount `json:"states,omitempty"`
	// Healths count the objects by their health in this cluster, the worst first.
	// +optional
	// +listType=atomic
	Healths []HealthCount `json:"healths,omitempty"`
	// Objects are at most 20 objects: the least healthy first, and among equals
	// those that are only here. For all, list effectivebindings with the field
	// selector cluster=<name>.
	// +optional
	// +listType=atomic
	Objects []ClusterObject `json:"objects,omitempty"`
	// Resources hold what pods request against what nodes offer, as the Cluster
	// last reported it.
	// +optional
	// +listType=atomic
	Resources []ClusterResource `json:"resources,omitempty"`
	// Findings say what is wrong with the cluster, worst first.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`
	// Conditions are Ready, as the Cluster has it, and Healthy.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ConditionReady is the type of an EffectiveCluster's condition that repeats its Cluster's.
const ConditionReady = "Ready"

// ClusterTaint is a taint on a Cluster.
type ClusterTaint struct {
	// Key is the taint's key.
	Key string `json:"key"`
	// Value is the taint's value.
	// +optional
	Value string `json:"value,omitempty"`
	// Effect is NoSchedule or NoExecute.
	Effect string `json:"effect"`
}

// StateCount counts the objects in one state.
type StateCount struct {
	// State is a state of EffectiveBindings.
	State State `json:"state"`
	// Objects is their number.
	Objects int32 `json:"objects"`
}

// HealthCount counts the objects that have one health.
type HealthCount struct {
	// Health is their health.
	Health Health `json:"health"`
	// Objects is their number.
	Objects int32 `json:"objects"`
}

// ClusterObject is an object as it stands in one cluster.
type ClusterObject struct {
	// Resource names the template.
	Resource ObjectReference `json:"resource"`
	// Work is the state of its Work for this cluster.
	Work WorkState `json:"work"`
	// Health is its health in this cluster.
	// +optional
	Health Health `json:"health,omitempty"`
	// Replicas is the count that is scheduled to this cluster, for workloads.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// ReadyReplicas is how many the member reports ready.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`
	// OnlyHere is true when no other ready cluster gets it.
	// +optional
	OnlyHere bool `json:"onlyHere,omitempty"`
	// Message says what is wrong with it here.
	// +optional
	Message string `json:"message,omitempty"`
}

// ClusterResource is one resource of a cluster's nodes.
type ClusterResource struct {
	// Name is cpu, memory, pods or the like.
	Name string `json:"name"`
	// Requested is the quantity that pods ask for, those that wait for a node included.
	Requested string `json:"requested"`
	// Allocatable is the quantity that nodes offer.
	Allocatable string `json:"allocatable"`
}
