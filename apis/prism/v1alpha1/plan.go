package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=create
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PlacementPlan asks how to drain a cluster or to rebalance objects, and what that would move. Create one to
// get the answer in its status: nothing is stored and nothing changes.
type PlacementPlan struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to plan.
	Spec PlacementPlanSpec `json:"spec"`
	// Status is the answer.
	// +optional
	Status PlacementPlanStatus `json:"status,omitempty"`
}

// PlacementPlanSpec says what to plan. Exactly one field must be set.
type PlacementPlanSpec struct {
	// Drain names the cluster to take workloads out of.
	// +optional
	Drain string `json:"drain,omitempty"`
	// Rebalance says which objects to schedule afresh.
	// +optional
	Rebalance *RebalanceScope `json:"rebalance,omitempty"`
}

// RebalanceScope picks objects. An empty one picks all.
type RebalanceScope struct {
	// Namespace narrows it to one.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Objects narrow it to these.
	// +optional
	// +listType=atomic
	Objects []ObjectReference `json:"objects,omitempty"`
}

// PlacementPlanStatus is a plan, and the way back from it.
type PlacementPlanStatus struct {
	// Verdict is Fail if something cannot move or does not fit, or else Unknown if there are gaps, or else Pass.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`
	// Gaps are what Prism could not see. The plan leaves the objects that they name alone.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Forward does what was asked.
	// +optional
	Forward PlanPhase `json:"forward,omitempty"`
	// Back undoes it.
	// +optional
	Back PlanPhase `json:"back,omitempty"`
	// CallsOff is true if evictions of an earlier plan are under way. Back then calls those off, and is to be taken
	// instead of Forward. After Forward, the earlier plan has the way back.
	// +optional
	CallsOff bool `json:"callsOff,omitempty"`
	// Assumptions are what the answer takes for granted.
	// +optional
	// +listType=atomic
	Assumptions []string `json:"assumptions,omitempty"`
}

// PlanPhase is some steps and their outcome.
type PlanPhase struct {
	// Summary counts the moves and what is stuck, in words.
	// +optional
	Summary string `json:"summary,omitempty"`
	// Moves are the objects whose clusters or replicas change.
	// +optional
	// +listType=atomic
	Moves []Move `json:"moves,omitempty"`
	// Stuck are the objects that should move, and cannot without harm. The steps leave them alone.
	// +optional
	// +listType=atomic
	Stuck []Unmoved `json:"stuck,omitempty"`
	// Staying are the objects that a drain has no need to move.
	// +optional
	// +listType=atomic
	Staying []Unmoved `json:"staying,omitempty"`
	// Steps are in a safe order. Each must succeed before the next starts.
	// +optional
	// +listType=atomic
	Steps []PlanStep `json:"steps,omitempty"`
}

// Move is one object's change of place.
type Move struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Before are its clusters before the steps.
	// +optional
	// +listType=atomic
	Before []Share `json:"before,omitempty"`
	// After are its clusters in the end.
	// +optional
	// +listType=atomic
	After []Share `json:"after,omitempty"`
	// Risks are of the types DoesNotFit, StopsFirst, ScaledDown and MayReturn.
	// +optional
	// +listType=atomic
	Risks []Risk `json:"risks,omitempty"`
	// FindingsIntroduced are the warnings that appear.
	// +optional
	// +listType=atomic
	FindingsIntroduced []Finding `json:"findingsIntroduced,omitempty"`
}

// The risks that only plans have.
const (
	// RiskStopsFirst is for replicas that stop before their replacements are ready.
	RiskStopsFirst RiskType = "StopsFirst"
	// RiskMayReturn is for a workload that tolerates the cordon.
	RiskMayReturn RiskType = "MayReturn"
)

// Unmoved is an object that stays where it is.
type Unmoved struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Message says why.
	Message string `json:"message"`
}

// PlanStep is some commands with one purpose.
type PlanStep struct {
	// Title says what they do.
	Title string `json:"title"`
	// Commands are run in order, against the Karmada API server.
	// +listType=atomic
	Commands []PlanCommand `json:"commands"`
	// Shell has the commands for a POSIX shell. The server names no context in them; kubectl prism plan does.
	// +optional
	Shell string `json:"shell,omitempty"`
}

// PlanCommand is one call of kubectl.
type PlanCommand struct {
	// Args are its arguments.
	// +listType=atomic
	Args []string `json:"args"`
	// OnlyIf, if set, are the arguments of another call. Unless that prints something, this one is left out.
	// +optional
	// +listType=atomic
	OnlyIf []string `json:"onlyIf,omitempty"`
	// Input is its standard input: an object to create.
	// +optional
	Input string `json:"input,omitempty"`
}
