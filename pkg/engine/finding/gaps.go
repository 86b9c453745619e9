package finding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/store"
)

// Unread says what could not be read and why, as a sentence without its full stop.
func Unread(gaps []store.Gap) string {
	byCause := map[string][]string{}
	for _, gap := range gaps {
		byCause[gap.Cause] = append(byCause[gap.Cause], gap.What)
	}
	var clauses []string
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		what := strings.Join(slices.Compact(slices.Sorted(slices.Values(byCause[cause]))), ", ")
		switch cause {
		case "":
			clauses = append(clauses, "Prism has not read "+what)
		case store.Forbidden:
			clauses = append(clauses, "You may not list "+what)
		default:
			clauses = append(clauses, fmt.Sprintf("Prism cannot list %s (%s)", what, cause))
		}
	}
	return strings.Join(clauses, ". ")
}

// NotSeen returns what could not be read as one gap.
func NotSeen(gaps []store.Gap) prism.Gap {
	if slices.ContainsFunc(gaps, func(gap store.Gap) bool { return gap.Cause != store.Forbidden }) {
		return prism.Gap{Reason: prism.GapNotRead, Message: Unread(gaps) + ".", Remedy: "Check that API, and ask again."}
	}
	return prism.Gap{Reason: prism.GapNotVisible, Message: Unread(gaps) + ".", Remedy: NotVisible.Fix}
}

// MayBeOverQuota is the gap of the simulated schedules that exceed a quota.
var MayBeOverQuota = prism.Gap{
	Reason: prism.GapSettingUnknown, Remedy: QuotaMayRefuse.Fix,
	Message: "A FederatedResourceQuota refuses these if the feature gate FederatedQuotaEnforcement is on, which is not known.",
}

// gapsBehind has the reasons that leave something about an object unknown.
var gapsBehind = map[*Reason]prism.Gap{
	&KindUnknown:       {Reason: prism.GapNotRead, Message: "Prism has no complete list of a kind that these are of or need."},
	&ContentPending:    {Reason: prism.GapNotRead, Message: "Prism has yet to fetch the content of these."},
	&InterpreterFailed: {Reason: prism.GapInterpreterFailed, Message: "The script or webhook that interprets these has given no answer."},
	&ScriptFailed:      {Reason: prism.GapInterpreterFailed, Message: "Nothing is planned for these while their script fails."},
	&EvaluationFailed:  {Reason: prism.GapNotUnderstood, Message: "Prism failed on these."},
	&QuotaMayRefuse:    {Reason: prism.GapSettingUnknown, Message: "It is not known whether Karmada enforces these, which are exceeded."},
	&UnknownField:      {Reason: prism.GapNotUnderstood, Message: "These depend on a field of a later Karmada."},
}

// GapsOf returns the gaps that an object's findings tell of. Ignoring a finding does not close its gap.
func GapsOf(object prism.ObjectReference, findings []prism.Finding) (gaps []prism.Gap) {
	for _, f := range findings {
		for reason, gap := range gapsBehind {
			if reason.Code == f.Reason && !slices.ContainsFunc(gaps, func(other prism.Gap) bool { return other.Message == gap.Message }) {
				gap.Remedy = reason.Fix
				gaps = append(gaps, gap.On(object))
			}
		}
	}
	return gaps
}
