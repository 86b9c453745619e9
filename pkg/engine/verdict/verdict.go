// Package verdict is where every gate ends: in pass, fail or could not tell.
package verdict

import (
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// maxObjects is how many objects a gap lists.
const maxObjects = 20

// Of returns the verdict on an answer. A failure that was seen stands, whatever was not.
func Of(failed bool, gaps []prism.Gap) prism.Verdict {
	switch {
	case failed:
		return prism.VerdictFail
	case len(gaps) > 0:
		return prism.VerdictUnknown
	}
	return prism.VerdictPass
}

// Merge returns the gaps with one for each cause, in the order in which they first come.
func Merge(lists ...[]prism.Gap) (merged []prism.Gap) {
	type cause struct {
		reason  prism.GapReason
		message string
	}
	type bearing struct {
		cause
		object prism.ObjectReference
	}
	at, counted := map[cause]int{}, map[bearing]bool{}
	for _, gap := range slices.Concat(lists...) {
		c := cause{gap.Reason, gap.Message}
		if _, listed := at[c]; !listed {
			at[c], merged = len(merged), append(merged, gap.On())
		}
		into := &merged[at[c]]
		into.FurtherObjects += gap.FurtherObjects
		for _, object := range gap.Objects {
			switch {
			case counted[bearing{c, object}]:
			case len(into.Objects) < maxObjects:
				into.Objects = append(into.Objects, object)
			default:
				into.FurtherObjects++
			}
			counted[bearing{c, object}] = true
		}
	}
	return merged
}

// Describe returns a gap's message with the first of its objects, as one sentence.
func Describe(gap prism.Gap) string {
	if len(gap.Objects) == 0 {
		return gap.Message
	}
	var names []string
	for _, object := range gap.Objects {
		names = append(names, model.KeyFor(object).String())
	}
	return strings.TrimSuffix(gap.Message, ".") + ": " + words.FewOf(names, len(names)+int(gap.FurtherObjects)) + "."
}

// ButRules returns the gaps less those of PlacementRules, which place nothing.
func ButRules(gaps []prism.Gap) []prism.Gap {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap prism.Gap) bool { return gap.Reason == prism.GapRulesUnjudged })
}

// OnOutcome returns the gaps of a view that bear on where its object goes, and with what content. Where a
// view is decided although something could not be listed, only advice rests on that.
func OnOutcome(status *prism.EffectiveBindingStatus) []prism.Gap {
	if status.State == prism.StateUnknown {
		return ButRules(status.Gaps)
	}
	return slices.DeleteFunc(ButRules(status.Gaps), func(gap prism.Gap) bool {
		return gap.Reason == prism.GapNotVisible && len(gap.Objects) > 0
	})
}

// OnPreview gives a preview some further gaps, its verdict and its words. With no risks to fail on, any effect but
// bookkeeping fails.
func OnPreview(status *prism.PropagationPreviewStatus, failOn []prism.RiskType, further ...prism.Gap) {
	failed := len(failOn) == 0 && HasChanges(status) ||
		slices.ContainsFunc(status.Summary.Risks, func(risk prism.RiskCount) bool { return slices.Contains(failOn, risk.Type) })
	status.Gaps, status.Warnings = add(status.Gaps, status.Warnings, further)
	status.Verdict, status.Incomplete = Of(failed, status.Gaps), len(status.Gaps) > 0
	status.Headline = Headline(status)
	for i, risk := range status.Summary.Risks {
		status.Summary.Risks[i].Message = RiskTotal(risk)
	}
}

// OnDrill gives a drill some further gaps, and it and each outcome their verdicts.
func OnDrill(status *prism.DrillStatus, withEviction bool, further ...prism.Gap) {
	failed := slices.ContainsFunc(status.Scenarios, func(s prism.DrillScenario) bool { return !s.Outcome(withEviction).Survives })
	status.Gaps, status.Warnings = add(status.Gaps, status.Warnings, further)
	status.Verdict, status.Incomplete = Of(failed, status.Gaps), len(status.Gaps) > 0
	for i := range status.Scenarios {
		for _, outcome := range []*prism.DrillOutcome{&status.Scenarios[i].AsConfigured, status.Scenarios[i].WithEviction} {
			if outcome != nil {
				outcome.Verdict, outcome.Summary = Of(!outcome.Survives, status.Gaps), summaryOf(outcome)
			}
		}
	}
}

// add returns the gaps with further ones, and the warnings with a line for each of those.
func add(gaps []prism.Gap, warnings []string, further []prism.Gap) ([]prism.Gap, []string) {
	warnings, gaps = OtherWarnings(warnings, gaps), Merge(gaps, further)
	for _, gap := range gaps {
		warnings = append(warnings, Describe(gap))
	}
	return gaps, warnings
}

// OtherWarnings returns those that do not describe a gap.
func OtherWarnings(warnings []string, gaps []prism.Gap) []string {
	return slices.DeleteFunc(slices.Clone(warnings), func(warning string) bool {
		return slices.ContainsFunc(gaps, func(gap prism.Gap) bool { return Describe(gap) == warning })
	})
}

// OnOutcomes is OnOutcome for a list, which has some gaps of its own.
func OnOutcomes(ofList []prism.Gap, views []prism.EffectiveBinding) []prism.Gap {
	var gaps []prism.Gap
	for i := range views {
		gaps = append(gaps, OnOutcome(&views[i].Status)...)
	}
	return Merge(ButRules(ofList), gaps)
}
