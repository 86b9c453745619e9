package v1alpha1

// Verdict is what a gate makes of an answer.
type Verdict string

// Values of Verdict.
const (
	VerdictPass Verdict = "Pass"
	VerdictFail Verdict = "Fail"
	// VerdictUnknown means that Prism could not tell: nothing that it saw fails, and the answer has gaps.
	VerdictUnknown Verdict = "Unknown"
)

// Gap is something that Prism could not see, and that may change an answer.
type Gap struct {
	// Reason is a stable code, such as NotVisible.
	Reason GapReason `json:"reason"`
	// Message says what was not seen, and why.
	Message string `json:"message"`
	// Remedy is the step that closes the gap.
	Remedy string `json:"remedy"`
	// Objects are at most 20 of those that it bears on. With none, it bears on the whole answer.
	// +optional
	// +listType=atomic
	Objects []ObjectReference `json:"objects,omitempty"`
	// FurtherObjects counts those that are not listed.
	// +optional
	FurtherObjects int32 `json:"furtherObjects,omitempty"`
}

// GapReason is a kind of gap.
type GapReason string

// Values of GapReason. More may be added.
const (
	// GapCutOff is for a Prism that cannot reach the Karmada API server.
	GapCutOff GapReason = "CutOff"
	// GapNotVisible is for what the caller may not read.
	GapNotVisible GapReason = "NotVisible"
	// GapNotRead is for a kind that cannot be listed, or content that has yet to be fetched.
	GapNotRead GapReason = "NotRead"
	// GapNotUnderstood is for an object that Prism cannot decode or evaluate, or that uses a field of a later Karmada.
	GapNotUnderstood GapReason = "NotUnderstood"
	// GapInterpreterFailed is for a script or webhook that gave no answer.
	GapInterpreterFailed GapReason = "InterpreterFailed"
	// GapClustersUnknown is for files that lack the Clusters.
	GapClustersUnknown GapReason = "ClustersUnknown"
	// GapFileUnread is for a file that another tool has yet to turn into objects.
	GapFileUnread GapReason = "FileUnread"
	// GapSettingUnknown is for a flag of Karmada's that Prism was not given.
	GapSettingUnknown GapReason = "SettingUnknown"
	// GapUnsettled is for an object whose simulated writes keep undoing each other.
	GapUnsettled GapReason = "Unsettled"
	// GapNotSimulated is for a change, or a part of one, that Prism cannot play.
	GapNotSimulated GapReason = "NotSimulated"
	// GapNoEvidence is for a member of which nothing shows what it has.
	GapNoEvidence GapReason = "NoEvidence"
	// GapRulesUnjudged is a PlacementRule that Prism cannot read or apply. It bears on findings only.
	GapRulesUnjudged GapReason = "RulesUnjudged"
	// GapNotRecorded is for history that is not being stored, or whose stored part is missing or unreadable.
	GapNotRecorded GapReason = "NotRecorded"
)

// On returns the gap as one that bears on these objects.
func (g Gap) On(objects ...ObjectReference) Gap {
	g.Objects, g.FurtherObjects = objects, 0
	return g
}
