package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +genclient
// +genclient:nonNamespaced
// +genclient:onlyVerbs=create
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object

// PropagationPreview asks what a change would do. Create one to get the answer
// in its status: nothing is stored and nothing changes.
type PropagationPreview struct {
	metav1.TypeMeta `json:",inline"`
	// Standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the change.
	Spec PropagationPreviewSpec `json:"spec"`
	// Status is the answer.
	// +optional
	Status PropagationPreviewStatus `json:"status,omitempty"`
}

// PropagationPreviewSpec is a change to the control plane.
type PropagationPreviewSpec struct {
	// Apply lists policies, overrides, templates and Clusters to create or update, as
	// kubectl apply does on the client side.
	// +optional
	// +listType=atomic
	Apply []runtime.RawExtension `json:"apply,omitempty"`
	// Delete lists objects to delete.
	// +optional
	// +listType=atomic
	Delete []ObjectReference `json:"delete,omitempty"`
	// Replace lists objects that take the place of the stored ones whole, such as the
	// results of a dry run. One that does not exist is created.
	// +optional
	// +listType=atomic
	Replace []runtime.RawExtension `json:"replace,omitempty"`
	// Source holds further objects, as text.
	// +optional
	Source *PreviewSource `json:"source,omitempty"`
	// Reconcile, if set, also switches Prism to this mode.
	// +optional
	Reconcile Mode `json:"reconcile,omitempty"`
	// FailOn are the risks that make the verdict Fail. With none, any effect but bookkeeping does.
	// +optional
	// +listType=atomic
	FailOn []RiskType `json:"failOn,omitempty"`
}

// PreviewSource is YAML or JSON, which is read as kubectl prism reads a file. A
// refusal of it has a cause for each mistake, whose field is spec.source.text:LINE.
type PreviewSource struct {
	// Text holds the objects.
	Text string `json:"text"`
	// Namespace is for the objects that name none.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Delete is true if the objects are deleted, and not applied.
	// +optional
	Delete bool `json:"delete,omitempty"`
}

// PreviewInput is what happens to one object of the change itself.
type PreviewInput struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Operation is Create, Update, Delete or None.
	Operation string `json:"operation"`
}

// PropagationPreviewStatus is the settled effect of a change, on the objects
// that the caller may read.
type PropagationPreviewStatus struct {
	// Verdict is Fail if the change has an effect that spec.failOn covers, or else Unknown if there are gaps, or else Pass.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`
	// Headline sums up the answer in one line.
	// +optional
	Headline string `json:"headline,omitempty"`
	// Gaps are what Prism could not see: the change may do more than is shown.
	// +optional
	// +listType=atomic
	Gaps []Gap `json:"gaps,omitempty"`
	// Summary has exact totals, even when the list of objects is cut short.
	// +optional
	Summary PreviewSummary `json:"summary,omitempty"`
	// Objects are the affected objects, riskiest first.
	// +optional
	// +listType=atomic
	Objects []ObjectChange `json:"objects,omitempty"`
	// Truncated is true when objects were left out.
	// +optional
	Truncated bool `json:"truncated,omitempty"`
	// Warnings name limits of this answer.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`
	// Incomplete is true when there are gaps.
	// +optional
	Incomplete bool `json:"incomplete,omitempty"`
	// Assumptions are what the answer takes for granted.
	// +optional
	// +listType=atomic
	Assumptions []string `json:"assumptions,omitempty"`
	// Inputs are the objects of the change itself.
	// +optional
	// +listType=atomic
	Inputs []PreviewInput `json:"inputs,omitempty"`
}

// PreviewSummary sums up a change.
type PreviewSummary struct {
	// Risks count the affected objects by risk, worst first.
	// +optional
	// +listType=atomic
	Risks []RiskCount `json:"risks,omitempty"`
	// Affected counts the objects that change in any way.
	// +optional
	Affected int32 `json:"affected,omitempty"`
	// Bookkeeping counts those of the affected objects that only pass to another policy.
	// +optional
	Bookkeeping int32 `json:"bookkeeping,omitempty"`
	// ManifestsChanged counts the manifests that are added, changed or removed.
	// +optional
	ManifestsChanged int32 `json:"manifestsChanged,omitempty"`
	// FindingsIntroduced counts new findings.
	// +optional
	FindingsIntroduced int32 `json:"findingsIntroduced,omitempty"`
	// FindingsFixed counts findings that go away.
	// +optional
	FindingsFixed int32 `json:"findingsFixed,omitempty"`
	// Mode is the reconcile mode that the answer assumes.
	// +optional
	Mode Mode `json:"mode,omitempty"`
}

// RiskCount counts the objects that run one risk.
type RiskCount struct {
	// Type names the risk.
	Type RiskType `json:"type"`
	// Objects is their number.
	Objects int32 `json:"objects"`
	// Message is the same in words.
	// +optional
	Message string `json:"message,omitempty"`
}

// RiskType is a kind of effect that deserves a second look.
type RiskType string

// Values of RiskType. More may be added.
const (
	RiskRemovedFromCluster RiskType = "RemovedFromCluster"
	RiskScaledDown         RiskType = "ScaledDown"
	RiskScaledUp           RiskType = "ScaledUp"
	RiskOverwrites         RiskType = "Overwrites"
	RiskLosesAllPolicies   RiskType = "LosesAllPolicies"
	RiskDeletesData        RiskType = "DeletesData"
	RiskDoesNotFit         RiskType = "DoesNotFit"
	RiskResumed            RiskType = "Resumed"
	RiskRefused            RiskType = "Refused"
	RiskRenamed            RiskType = "Renamed"
	RiskGoesToDeadCluster  RiskType = "GoesToDeadCluster"
	RiskDependsOnOrder     RiskType = "DependsOnOrder"
	RiskRestarts           RiskType = "Restarts"
	RiskBreaksRule         RiskType = "BreaksRule"
)

// RiskTypes lists them, the worst first.
func RiskTypes() []RiskType {
	return []RiskType{
		RiskDeletesData, RiskBreaksRule, RiskRemovedFromCluster, RiskGoesToDeadCluster, RiskDoesNotFit,
		RiskDependsOnOrder, RiskScaledDown, RiskScaledUp, RiskRefused, RiskRenamed, RiskResumed, RiskOverwrites,
		RiskLosesAllPolicies, RiskRestarts,
	}
}

// Risk is a risky effect on one object.
type Risk struct {
	// Type is DeletesData, BreaksRule, RemovedFromCluster, GoesToDeadCluster, DoesNotFit, DependsOnOrder,
	// ScaledDown, ScaledUp, Refused, Renamed, Resumed, Overwrites, LosesAllPolicies or Restarts.
	Type RiskType `json:"type"`
	// Cluster is where it happens.
	// +optional
	Cluster string `json:"cluster,omitempty"`
	// Message says what happens.
	Message string `json:"message"`
}

// ObjectChange is the effect of a change on one object.
type ObjectChange struct {
	// Resource names the object.
	Resource ObjectReference `json:"resource"`
	// Risks are its risky effects.
	// +optional
	// +listType=atomic
	Risks []Risk `json:"risks,omitempty"`
	// Before is absent for a new object.
	// +optional
	Before *Placement `json:"before,omitempty"`
	// After is absent for a deleted object.
	// +optional
	After *Placement `json:"after,omitempty"`
	// Manifests are the clusters whose manifest changes.
	// +optional
	// +listType=atomic
	Manifests []ManifestChange `json:"manifests,omitempty"`
	// FindingsIntroduced are the findings that appear.
	// +optional
	// +listType=atomic
	FindingsIntroduced []Finding `json:"findingsIntroduced,omitempty"`
	// FindingsFixed are the findings that go away.
	// +optional
	// +listType=atomic
	FindingsFixed []Finding `json:"findingsFixed,omitempty"`
	// Bookkeeping is true if it only passes to another policy, and no cluster gets anything different.
	// +optional
	Bookkeeping bool `json:"bookkeeping,omitempty"`
}

// Placement is where an object stands.
type Placement struct {
	// State is that of its EffectiveBinding.
	State State `json:"state"`
	// Policy is the policy that holds it.
	// +optional
	Policy *Holder `json:"policy,omitempty"`
	// Clusters are the clusters that have it.
	// +optional
	// +listType=atomic
	Clusters []TargetCluster `json:"clusters,omitempty"`
	// Predicted is true when the clusters are a prediction.
	// +optional
	Predicted bool `json:"predicted,omitempty"`
}

// ManifestChange is the change of one cluster's manifest.
type ManifestChange struct {
	// Cluster is the cluster's name.
	Cluster string `json:"cluster"`
	// Before is absent when the cluster gains the object. It is the member's own object, less
	// bookkeeping and defaults, once kubectl prism diff has read one that is overwritten.
	// +optional
	Before *runtime.RawExtension `json:"before,omitempty"`
	// After is absent when the cluster loses it.
	// +optional
	After *runtime.RawExtension `json:"after,omitempty"`
	// Differences are the changed fields, when both exist.
	// +optional
	// +listType=atomic
	Differences []Difference `json:"differences,omitempty"`
	// Member is set where Karmada may not manage the object in this cluster yet, and says what is there:
	// Unasked, Absent, Managed or Unmanaged. The server asks no member; kubectl prism diff does.
	// +optional
	Member MemberObject `json:"member,omitempty"`
	// Overwrite is true if the manifest replaces an Unmanaged object. Otherwise that makes Karmada refuse it.
	// +optional
	Overwrite bool `json:"overwrite,omitempty"`
}

// MemberObject is what a member has under the name of a manifest.
type MemberObject string

// Values of MemberObject.
const (
	MemberUnasked MemberObject = "Unasked"
	MemberAbsent  MemberObject = "Absent"
	// MemberManaged is an object with the label karmada.io/managed, which Karmada always updates.
	MemberManaged   MemberObject = "Managed"
	MemberUnmanaged MemberObject = "Unmanaged"
)
