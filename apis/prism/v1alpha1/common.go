package v1alpha1

// ObjectReference names an object on the control plane.
type ObjectReference struct {
	// APIVersion is the object's group and version.
	APIVersion string `json:"apiVersion"`
	// Kind is the object's kind.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the object's name.
	Name string `json:"name"`
}

// PolicyReference names a propagation or override policy.
type PolicyReference struct {
	// Kind is PropagationPolicy, ClusterPropagationPolicy, OverridePolicy or
	// ClusterOverridePolicy.
	Kind string `json:"kind"`
	// Namespace is empty for a cluster-wide policy.
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the policy's name.
	Name string `json:"name"`
}

// String returns Kind/[namespace/]name.
func (r PolicyReference) String() string {
	if r.Namespace == "" {
		return r.Kind + "/" + r.Name
	}
	return r.Kind + "/" + r.Namespace + "/" + r.Name
}

// Finding is something wrong or surprising.
type Finding struct {
	// Reason is a stable code, such as DependencyMissing.
	Reason string `json:"reason"`
	// Severity is Error, Warning or Info.
	Severity Severity `json:"severity"`
	// Message says what happened and what to do about it.
	Message string `json:"message"`
	// Details are the facts that the message is made from.
	// +optional
	Details *FindingDetails `json:"details,omitempty"`
	// Ignored is set if the object at fault lists the reason in its annotation
	// karmada-prism.io/ignore. The finding then raises no Event and fails no check.
	// +optional
	Ignored bool `json:"ignored,omitempty"`
}

// FindingDetails say what a finding is about, so that it can be compared,
// grouped and linked without reading its message.
type FindingDetails struct {
	// Object is the object at fault, which need not be the one that the view is about.
	Object ObjectReference `json:"object"`
	// Field is the path of the field at fault in it, such as spec.resourceSelectors[0].
	// +optional
	Field string `json:"field,omitempty"`
	// Related are the other objects concerned.
	// +optional
	// +listType=atomic
	Related []ObjectReference `json:"related,omitempty"`
	// Clusters are the clusters concerned, by name.
	// +optional
	// +listType=atomic
	Clusters []string `json:"clusters,omitempty"`
}

// Severity says how much a finding matters.
type Severity string

// Values of Severity. More may be added.
const (
	SeverityError   Severity = "Error"
	SeverityWarning Severity = "Warning"
	SeverityInfo    Severity = "Info"
)

// Rank orders severities: the worse, the higher.
func (s Severity) Rank() int {
	switch s {
	case SeverityError:
		return 2
	case SeverityWarning:
		return 1
	}
	return 0
}

// Action is a write that is due.
type Action struct {
	// Type says what is written, such as CreateBinding or UpdateWork.
	Type string `json:"type"`
	// Mode is the least reconcile mode in which Prism makes the write: assist or
	// full. Outside full, Karmada's own controllers make those marked full.
	Mode Mode `json:"mode"`
	// Job is the entry of --reconcile-jobs that covers it, for assist.
	// +optional
	Job Job `json:"job,omitempty"`
	// Cluster is the cluster whose Work is written.
	// +optional
	Cluster string `json:"cluster,omitempty"`
	// Guarded is true if the write can take an object out of a cluster that Karmada
	// would leave it in. Such a write waits for the grace period and the brake.
	// +optional
	Guarded bool `json:"guarded,omitempty"`
	// Message says why.
	Message string `json:"message"`
}

// Mode is a value of --reconcile.
type Mode string

// Values of Mode. More may be added.
const (
	ModeObserve Mode = "observe"
	ModeAssist  Mode = "assist"
	ModeFull    Mode = "full"
)

// Job is a kind of write that Karmada leaves undone.
type Job string

// Values of Job. More may be added.
const (
	JobWildcards  Job = "wildcards"
	JobCleanup    Job = "cleanup"
	JobClaims     Job = "claims"
	JobSettings   Job = "settings"
	JobWorks      Job = "works"
	JobOrphans    Job = "orphans"
	JobScheduling Job = "scheduling"
)
