package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The names of the reports.
const (
	ReportCheck   = "check"
	ReportActions = "actions"
	ReportRules   = "rules"
)

// +genclient
// +genclient:onlyVerbs=get
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PropagationReport sums up the views of one namespace. Its name is check, actions or rules.
type PropagationReport struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// Status is the report.
	Status PropagationReportStatus `json:"status"`
}

// +genclient
// +genclient:onlyVerbs=get
// +genclient:nonNamespaced
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// ClusterPropagationReport is the PropagationReport of the whole control plane, with every namespace.
type ClusterPropagationReport struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// Status is the report.
	Status PropagationReportStatus `json:"status"`
}

// PropagationReportStatus has a verdict, and the part that the report's name asks for.
type PropagationReportStatus struct {
	// Verdict is Pass, Fail or Unknown.
	Verdict Verdict `json:"verdict"`
	// Gaps are what may change the verdict.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Objects counts those that were looked at.
	Objects int32 `json:"objects"`
	// Check is what `kubectl prism check` finds.
	// +optional
	Check *CheckReport `json:"check,omitempty"`
	// Actions is what `kubectl prism actions` lists.
	// +optional
	Actions *ActionsReport `json:"actions,omitempty"`
	// Rules are the PlacementRules, worst first. A namespace's report has only those that find fault with its objects.
	// +optional
	// +listType=atomic
	Rules []RuleReport `json:"rules,omitempty"`
}

// CheckReport has the findings of objects, policies and clusters.
type CheckReport struct {
	// Policies counts those that were looked at.
	Policies int32 `json:"policies"`
	// Errors counts the findings of that severity.
	Errors int32 `json:"errors"`
	// Warnings counts the findings of that severity.
	Warnings int32 `json:"warnings"`
	// Infos counts the findings of that severity.
	Infos int32 `json:"infos"`
	// Ignored counts the findings that an annotation silences.
	// +optional
	Ignored int32 `json:"ignored,omitempty"`
	// States count the objects, worst first.
	// +optional
	// +listType=atomic
	States []StateCount `json:"states,omitempty"`
	// Healths count the objects that have one, worst first.
	// +optional
	// +listType=atomic
	Healths []HealthCount `json:"healths,omitempty"`
	// Problems are at most 200. Clusters that are down come first, and then the worst and the widest.
	// +optional
	// +listType=atomic
	Problems []Problem `json:"problems,omitempty"`
	// FurtherProblems counts those that are not listed.
	// +optional
	FurtherProblems int32 `json:"furtherProblems,omitempty"`
}

// Problem stands for all the findings that have one cause.
type Problem struct {
	// ID selects its objects' views, by the field selector problem.
	ID string `json:"id"`
	// Finding is the first of them.
	Finding Finding `json:"finding"`
	// Resource is the object, policy or cluster at fault in that one.
	Resource ObjectReference `json:"resource"`
	// Findings counts them.
	Findings int32 `json:"findings"`
	// Objects counts those whose views show it.
	Objects int32 `json:"objects"`
}

// ActionsReport has what Prism or Karmada has yet to write.
type ActionsReport struct {
	// Due counts the objects for which something is.
	Due int32 `json:"due"`
	// HeldByBrake counts those of them that wait behind the brake.
	HeldByBrake int32 `json:"heldByBrake"`
	// Guarded counts the others that have a write which can remove something from a member.
	Guarded int32 `json:"guarded"`
	// Objects are at most 500: first those behind the brake, then the guarded ones.
	// +optional
	// +listType=atomic
	Objects []DueObject `json:"objects,omitempty"`
}

// DueObject is one object for which something is due.
type DueObject struct {
	// Resource is the object.
	Resource ObjectReference `json:"resource"`
	// Actions are the writes.
	// +optional
	// +listType=atomic
	Actions []Action `json:"actions,omitempty"`
	// HeldByBrake is set if they wait behind the brake.
	// +optional
	HeldByBrake bool `json:"heldByBrake,omitempty"`
	// Findings are about changes that wait for a restart, another mode or a person.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`
	// FrozenIn are the clusters whose Work lacks changes that Karmada leaves out for now.
	// +optional
	// +listType=atomic
	FrozenIn []string `json:"frozenIn,omitempty"`
}

// RuleState is how a PlacementRule stands.
type RuleState string

// Values of RuleState, worst first. More may be added.
const (
	RuleViolated RuleState = "Violated"
	// RuleInvalid is for a rule that is malformed.
	RuleInvalid RuleState = "Invalid"
	RuleAtRisk  RuleState = "AtRisk"
	// RuleUnknown is for a rule that nothing seen breaks, in a report with gaps.
	RuleUnknown RuleState = "Unknown"
	// RuleDoubtful is for a rule that proves little: it selects nothing, names no real cluster, or is silenced.
	RuleDoubtful RuleState = "Doubtful"
	RuleHolds    RuleState = "Holds"
)

// RuleReport is a PlacementRule with what breaks it, or puts it at risk.
type RuleReport struct {
	// Rule is the PlacementRule.
	Rule ObjectReference `json:"rule"`
	// State is Violated, Invalid, AtRisk, Unknown, Doubtful or Holds. More may be added.
	State RuleState `json:"state"`
	// Effects say what it asks for. A namespace's report has none.
	// +optional
	// +listType=atomic
	Effects []string `json:"effects,omitempty"`
	// Findings are the mistakes in the rule itself. A namespace's report has none.
	// +optional
	// +listType=atomic
	Findings []Finding `json:"findings,omitempty"`
	// Violating counts the objects that violate it.
	Violating int32 `json:"violating"`
	// AtRisk counts the objects that put it at risk.
	AtRisk int32 `json:"atRisk"`
	// Breaches are at most 100 of its findings on objects, worst first.
	// +optional
	// +listType=atomic
	Breaches []ObjectFinding `json:"breaches,omitempty"`
	// FurtherBreaches counts those that are not listed.
	// +optional
	FurtherBreaches int32 `json:"furtherBreaches,omitempty"`
}

// ObjectFinding is a finding, and the object that has it.
type ObjectFinding struct {
	// Resource is the object.
	Resource ObjectReference `json:"resource"`
	// Finding is what is wrong.
	Finding Finding `json:"finding"`
}
