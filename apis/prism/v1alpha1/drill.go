package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=create
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// Drill asks what would happen if clusters were lost. Create one to get the answer
// in its status: nothing is stored and nothing changes.
type Drill struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// Spec says which clusters are lost.
	Spec DrillSpec `json:"spec"`
	// Status is the answer.
	// +optional
	Status DrillStatus `json:"status,omitempty"`
}

// DrillSpec says which clusters are lost. At least one field must be set.
type DrillSpec struct {
	// Clusters are their names.
	// +optional
	// +listType=atomic
	Clusters []string `json:"clusters,omitempty"`
	// Selector is a label selector for more. A Cluster's spec.region and spec.provider
	// count as the labels region and provider, unless it has those.
	// +optional
	Selector string `json:"selector,omitempty"`
	// Each loses them in turn, and all clusters if none is chosen: one at a time for
	// "cluster", and otherwise those with one value of the label of this name.
	// +optional
	Each string `json:"each,omitempty"`
}

// DrillStatus is the settled outcome of each loss.
type DrillStatus struct {
	// Verdict is Fail if a scenario does not survive as configured, or else Unknown if there are gaps, or else Pass.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`
	// Gaps are what Prism could not see. The objects that they name are left out.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// SwitchesOff names what Karmada is known to lack to evict from a lost cluster by itself.
	// +optional
	// +listType=atomic
	SwitchesOff []string `json:"switchesOff,omitempty"`
	// SwitchesUnknown names what it needs as well, and of which Prism does not know whether it has it.
	// The outcomes as configured take those to be off, as they are by default.
	// +optional
	// +listType=atomic
	SwitchesUnknown []string `json:"switchesUnknown,omitempty"`
	// Scenarios has one entry for each loss.
	// +optional
	// +listType=atomic
	Scenarios []DrillScenario `json:"scenarios,omitempty"`
	// Assumptions are what the answer takes for granted.
	// +optional
	// +listType=atomic
	Assumptions []string `json:"assumptions,omitempty"`
	// Warnings name limits of this answer.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`
	// Incomplete is true when there are gaps.
	// +optional
	Incomplete bool `json:"incomplete,omitempty"`
}

// DrillScenario is one loss.
type DrillScenario struct {
	// Lost are the clusters' names.
	// +listType=atomic
	Lost []string `json:"lost"`
	// AsConfigured is what this Karmada does.
	AsConfigured DrillOutcome `json:"asConfigured"`
	// WithEviction is what it would do with every switch on. It is absent if they are.
	// +optional
	WithEviction *DrillOutcome `json:"withEviction,omitempty"`
	// Undecided is true when only unknown switches decide which of the two outcomes comes about.
	// +optional
	Undecided bool `json:"undecided,omitempty"`
}

// Outcome returns the outcome as configured, or with every switch on. If it is undecided which of
// the two is as configured, that is one which does not survive, if either does not.
func (s *DrillScenario) Outcome(withEviction bool) *DrillOutcome {
	if s.WithEviction != nil && (withEviction || s.Undecided && s.AsConfigured.Survives) {
		return s.WithEviction
	}
	return &s.AsConfigured
}

// DrillOutcome says what becomes of the objects in the lost clusters. Its counts are exact.
type DrillOutcome struct {
	// Verdict is Fail if it does not survive, or else Unknown if the drill has gaps, or else Pass.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`
	// Summary is the counts, and what does not fit, in words.
	// +optional
	Summary string `json:"summary,omitempty"`
	// Survives is true when everything runs somewhere and fits, no data is lost, and no rule is broken.
	Survives bool `json:"survives"`
	// Nowhere counts the objects that no surviving cluster has.
	Nowhere int32 `json:"nowhere"`
	// Stranded counts those that run elsewhere too, while a part stays in a lost cluster.
	Stranded int32 `json:"stranded"`
	// Moved counts those that survivors take over.
	Moved int32 `json:"moved"`
	// Reduced counts those that leave the lost clusters, and get nothing in their place.
	Reduced int32 `json:"reduced"`
	// OnlyCopies counts those that were only in the lost clusters.
	OnlyCopies int32 `json:"onlyCopies"`
	// DataLost counts those whose volumes stay behind there.
	DataLost int32 `json:"dataLost"`
	// RulesBroken counts the objects that come to violate a PlacementRule.
	// +optional
	RulesBroken int32 `json:"rulesBroken,omitempty"`
	// Violations are at most 200 of those objects' findings.
	// +optional
	// +listType=atomic
	Violations []Finding `json:"violations,omitempty"`
	// Evictions counts those that Karmada makes: one for each binding in each lost cluster.
	// +optional
	Evictions int32 `json:"evictions,omitempty"`
	// EvictionSeconds is how long after the clusters are tainted the last of them starts.
	// +optional
	EvictionSeconds int64 `json:"evictionSeconds,omitempty"`
	// Objects are at most 200 of them, the worst first.
	// +optional
	// +listType=atomic
	Objects []DrillObject `json:"objects,omitempty"`
	// Survivors are the other ready clusters.
	// +optional
	// +listType=atomic
	Survivors []DrillSurvivor `json:"survivors,omitempty"`
}

// Fate is what becomes of an object in a drill.
type Fate string

// Values of Fate, the worst first. More may be added.
const (
	FateNowhere  Fate = "Nowhere"
	FateStranded Fate = "Stranded"
	FateReduced  Fate = "Reduced"
	FateMoved    Fate = "Moved"
)

// DrillObject is one object that a loss affects.
type DrillObject struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Fate is Nowhere, Stranded, Reduced or Moved.
	Fate Fate `json:"fate"`
	// Before are its clusters now.
	// +optional
	// +listType=atomic
	Before []Share `json:"before,omitempty"`
	// After are those that it is assigned to in the end, lost ones included.
	// +optional
	// +listType=atomic
	After []Share `json:"after,omitempty"`
	// OnlyCopy is true when no surviving cluster had it.
	// +optional
	OnlyCopy bool `json:"onlyCopy,omitempty"`
	// DataLost is true when it has volumes in a lost cluster. Karmada moves no data.
	// +optional
	DataLost bool `json:"dataLost,omitempty"`
}

// Share is an object's part in one cluster.
type Share struct {
	// Cluster is the cluster's name.
	Cluster string `json:"cluster"`
	// Replicas is set for workloads.
	// +optional
	Replicas *int32 `json:"replicas,omitempty"`
}

// DrillSurvivor says how full a surviving cluster gets.
type DrillSurvivor struct {
	// Name is the cluster's name.
	Name string `json:"name"`
	// Resources are those that are asked for. There are none if its capacity is unknown.
	// +optional
	// +listType=atomic
	Resources []DrillResource `json:"resources,omitempty"`
}

// DrillResource is the demand of all pods for one resource of a cluster.
type DrillResource struct {
	// Name is cpu, memory, pods or the like.
	Name string `json:"name"`
	// Before is the quantity that is asked for now.
	Before string `json:"before"`
	// After is the quantity that is asked for in the end.
	After string `json:"after"`
	// Allocatable is the quantity that nodes offer.
	Allocatable string `json:"allocatable"`
	// PercentBefore is Before as a part of Allocatable.
	PercentBefore int32 `json:"percentBefore"`
	// PercentAfter is After as a part of Allocatable.
	PercentAfter int32 `json:"percentAfter"`
	// Overflows is true when the loss asks for more, and for more than there is.
	// +optional
	Overflows bool `json:"overflows,omitempty"`
}
