package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// EffectiveBindingSpec names a resource template.
type EffectiveBindingSpec struct {
	// Resource is the template. It may be gone, if the state is Orphaned.
	Resource ObjectReference `json:"resource"`
}

// EffectiveBindingStatus says where a template goes, and why.
type EffectiveBindingStatus struct {
	// State is the first that applies of Unknown, ControlPlane, Orphaned, Skipped, Stale,
	// Unmatched, Blocked, Failed, Suspended, Drifted, Pending and Propagated. More
	// may be added.
	State State `json:"state"`
	// Health is that of the worst cluster: Unhealthy, Unknown, Progressing,
	// Unchecked or Healthy. It is absent when the object goes to no cluster, and
	// where no member is heard, as offline. More values may be added.
	// +optional
	Health Health `json:"health,omitempty"`
	// Observed is the version of the template that this status describes. It is
	// absent when the template is gone.
	// +optional
	Observed *ObservedVersion `json:"observed,omitempty"`
	// Policy is the propagation policy that holds the object.
	// +optional
	Policy *Holder `json:"policy,omitempty"`
	// LastPolicy is the policy that last held a Stale object, if known.
	// +optional
	LastPolicy *PolicyReference `json:"lastPolicy,omitempty"`
	// Candidates are the propagation policies that select the object, the winner
	// first, followed by policies of any kind that nearly do.
	// +optional
	// +listType=atomic
	Candidates []Candidate `json:"candidates,omitempty"`
	// Overrides are the override policies that select the object, whether or not a
	// rule of theirs targets one of its clusters.
	// +optional
	// +listType=atomic
	Overrides []PolicyReference `json:"overrides,omitempty"`
	// Binding is the ResourceBinding or ClusterResourceBinding, if it exists.
	// +optional
	Binding *BindingReference `json:"binding,omitempty"`
	// ConflictResolution says what happens when a member already has the object:
	// Abort or Overwrite.
	// +optional
	ConflictResolution *Setting `json:"conflictResolution,omitempty"`
	// PreserveResourcesOnDeletion says whether members keep the object when its
	// Work is deleted.
	// +optional
	PreserveResourcesOnDeletion *Setting `json:"preserveResourcesOnDeletion,omitempty"`
	// PropagateDeps says whether the object's dependencies follow it.
	// +optional
	PropagateDeps *Setting `json:"propagateDeps,omitempty"`
	// OnUnmatch says what happens once no policy selects the object: Keep, Delete
	// or Preserve.
	// +optional
	OnUnmatch *Setting `json:"onUnmatch,omitempty"`
	// Dependencies are the objects that follow this one, missing ones included.
	// +optional
	// +listType=atomic
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// RequiredBy are the objects that this one follows.
	// +optional
	// +listType=atomic
	RequiredBy []ObjectReference `json:"requiredBy,omitempty"`
	// Effects say what one of Karmada's own objects does, such as a quota, or what Karmada does with a Namespace unasked.
	// +optional
	// +listType=atomic
	Effects []string `json:"effects,omitempty"`
	// Strategy says in a line how the scheduler picks the clusters and divides the replicas.
	// +optional
	Strategy string `json:"strategy,omitempty"`
	// Predicted is true when the clusters are a prediction, because the scheduler
	// has not yet placed the object as it now stands.
	// +optional
	Predicted bool `json:"predicted,omitempty"`
	// Clusters are the clusters that get the object or still have it, by name.
	// +optional
	// +listType=atomic
	Clusters []TargetCluster `json:"clusters,omitempty"`
	// RejectedClusters are the other clusters, grouped by reason.
	// +optional
	// +listType=atomic
	RejectedClusters []RejectedClusters `json:"rejectedClusters,omitempty"`
	// Findings say what is wrong or surprising, worst first.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`
	// Gaps are what Prism could not see of this object. While there is one, no finding is no proof.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Assumptions name the settings that this answer rests on, and that Prism takes to be at their default.
	// +optional
	// +listType=atomic
	Assumptions []string `json:"assumptions,omitempty"`
	// Actions are the writes that are due.
	// +optional
	// +listType=atomic
	Actions []Action `json:"actions,omitempty"`
	// Conditions are Rendered (every Work is as it should be), Applied (ready members
	// report that they took them; best effort, as a Work's status names no
	// generation) and Healthy (true only when health is Healthy, and Unknown when
	// it is Unknown or Unchecked).
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// State sums up an object's propagation.
type State string

// Values of State. More may be added.
const (
	StateUnknown State = "Unknown"
	// StateControlPlane is that of Karmada's own objects, which act there and are never propagated.
	StateControlPlane State = "ControlPlane"
	StateOrphaned     State = "Orphaned"
	StateSkipped      State = "Skipped"
	StateStale        State = "Stale"
	StateUnmatched    State = "Unmatched"
	StateBlocked      State = "Blocked"
	StateFailed       State = "Failed"
	StateSuspended    State = "Suspended"
	StateDrifted      State = "Drifted"
	StatePending      State = "Pending"
	StatePropagated   State = "Propagated"
)

// Types of conditions on every view.
const (
	ConditionRendered = "Rendered"
	ConditionApplied  = "Applied"
	ConditionHealthy  = "Healthy"
)

// Holder is the policy that holds an object.
type Holder struct {
	// Kind is PropagationPolicy or ClusterPropagationPolicy.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-wide policy.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the policy's name.
	Name string `json:"name"`
	// By is Selector, Wildcard, or Claim when the policy no longer selects the
	// object but its claim is still on it.
	By HeldBy `json:"by"`
}

// HeldBy says how a policy holds an object.
type HeldBy string

// Values of HeldBy. More may be added.
const (
	HeldBySelector HeldBy = "Selector"
	HeldByWildcard HeldBy = "Wildcard"
	HeldByClaim    HeldBy = "Claim"
)

// Candidate is a policy that selects an object, or nearly does.
type Candidate struct {
	// Policy names the policy.
	Policy PolicyReference `json:"policy"`
	// Outcome is Won, Lost or NearMiss.
	Outcome Outcome `json:"outcome"`
	// Rule is what decided. For Won and Lost: OnlyCandidate, Claim, Preemption,
	// Concrete, Namespaced, Priority, Specificity, NameOrder, Terminating or
	// Skipped. For NearMiss, the field that differs: apiVersion, kind, namespace,
	// name, labelSelector or scope.
	Rule string `json:"rule"`
	// Message explains the outcome.
	Message string `json:"message"`
}

// Outcome is how a candidate fared.
type Outcome string

// Values of Outcome. More may be added.
const (
	OutcomeWon      Outcome = "Won"
	OutcomeLost     Outcome = "Lost"
	OutcomeNearMiss Outcome = "NearMiss"
)

// BindingReference names a binding.
type BindingReference struct {
	// Namespace is empty for a ClusterResourceBinding.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the binding's name.
	Name string `json:"name"`
	// Generation is that of the binding which this status describes.
	// +optional
	Generation int64 `json:"generation,omitempty"`
}

// Setting is an effective value and its origin.
type Setting struct {
	// Value is the value in effect.
	Value string `json:"value"`
	// Source is Default, Policy, Parent, Annotation (on the manifest) or Binding
	// (left by an earlier policy).
	Source SettingSource `json:"source"`
	// From names the policy or parent that the value came from.
	// +optional
	From string `json:"from,omitempty"`
}

// SettingSource is the kind of place that a setting came from.
type SettingSource string

// Values of SettingSource. More may be added.
const (
	SourceDefault    SettingSource = "Default"
	SourcePolicy     SettingSource = "Policy"
	SourceParent     SettingSource = "Parent"
	SourceAnnotation SettingSource = "Annotation"
	SourceBinding    SettingSource = "Binding"
)

// Dependency is an object that follows another.
type Dependency struct {
	// Resource names the dependency. The name is empty when a label selector found
	// nothing.
	Resource ObjectReference `json:"resource"`
	// Selector is the label selector by which it was asked for, if any.
	// +optional
	Selector string `json:"selector,omitempty"`
	// Missing is true when the control plane has no such object.
	// +optional
	Missing bool `json:"missing,omitempty"`
}

// TargetCluster is a cluster that gets an object.
type TargetCluster struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Replicas is the scheduled count, for workloads. An override may change it in
	// the manifest.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
	// ManifestReplicas is the count in the cluster's manifest, where that is not
	// the scheduled one.
	// +optional
	ManifestReplicas *int32 `json:"manifestReplicas,omitempty"`
	// ReportedReplicas is how many replicas the member says it has, ready or not.
	// An autoscaler in the member may set it.
	// +optional
	ReportedReplicas *int32 `json:"reportedReplicas,omitempty"`
	// ReadyReplicas is how many of them are ready. Both are absent when the member
	// has not said, or the cluster is not ready.
	// +optional
	ReadyReplicas *int32 `json:"readyReplicas,omitempty"`
	// Health says whether the object runs there. It is absent for a cluster that the
	// object is leaving.
	// +optional
	Health Health `json:"health,omitempty"`
	// HealthMessage says what the health rests on.
	// +optional
	HealthMessage string `json:"healthMessage,omitempty"`
	// UnconfirmedHealth is set while no record shows that the member's last report is
	// about this manifest. It is the health by that report.
	// +optional
	UnconfirmedHealth Health `json:"unconfirmedHealth,omitempty"`
	// UnconfirmedGeneration is the generation of the member's object in that report,
	// if it names one.
	// +optional
	UnconfirmedGeneration int64 `json:"unconfirmedGeneration,omitempty"`
	// Overrides are the rules applied for this cluster, in order.
	// +optional
	// +listType=atomic
	Overrides []AppliedOverride `json:"overrides,omitempty"`
	// Work is Applied, Rendered (nothing shows that the member took it), ApplyFailed,
	// RenderFailed, Missing, Outdated (a change is on its way), Drifted, Held
	// (Karmada leaves it as it is on purpose), Suspended, Evicting, Removing or
	// Unknown.
	Work WorkState `json:"work"`
	// Message gives the cause of a failure.
	// +optional
	Message string `json:"message,omitempty"`
	// DriftedPaths are the first JSON pointers at which the Work differs.
	// +optional
	// +listType=atomic
	DriftedPaths []string `json:"driftedPaths,omitempty"`
}

// WorkState is the state of one cluster's Work.
type WorkState string

// Values of WorkState. More may be added.
const (
	WorkApplied      WorkState = "Applied"
	WorkRendered     WorkState = "Rendered"
	WorkApplyFailed  WorkState = "ApplyFailed"
	WorkRenderFailed WorkState = "RenderFailed"
	WorkMissing      WorkState = "Missing"
	WorkOutdated     WorkState = "Outdated"
	WorkDrifted      WorkState = "Drifted"
	WorkHeld         WorkState = "Held"
	WorkSuspended    WorkState = "Suspended"
	WorkEvicting     WorkState = "Evicting"
	WorkRemoving     WorkState = "Removing"
	WorkUnknown      WorkState = "Unknown"
)

// AppliedOverride is one rule of an override policy.
type AppliedOverride struct {
	// Policy names the override policy.
	Policy PolicyReference `json:"policy"`
	// Rule is the index in its overrideRules.
	Rule int32 `json:"rule"`
}

// RejectedClusters are clusters left out for one reason.
type RejectedClusters struct {
	// Reason is Affinity, Taint, MissingAPI, SpreadConstraint, Resources, Weight,
	// Eviction, WorkloadAffinity, Terminating or NotRescheduled.
	Reason string `json:"reason"`
	// Message explains the reason.
	Message string `json:"message"`
	// Clusters are their names.
	// +listType=atomic
	Clusters []string `json:"clusters"`
}
