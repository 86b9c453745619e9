package report

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
)

const maxBreaches = 100

// ruleStates are worst first.
var ruleStates = []prism.RuleState{
	prism.RuleViolated, prism.RuleInvalid, prism.RuleAtRisk, prism.RuleUnknown, prism.RuleDoubtful, prism.RuleHolds,
}

// IsRule reports whether an object is a PlacementRule.
func IsRule(object prism.ObjectReference) bool {
	return model.KeyFor(object).GroupKind() == model.RuleKind
}

// Breaches returns the findings that each rule has on objects, worst first, and the gaps that may hide others.
func (v *Views) Breaches() (map[prism.ObjectReference][]prism.ObjectFinding, []prism.Gap) {
	breaches := map[prism.ObjectReference][]prism.ObjectFinding{}
	for i := range v.Bindings {
		object := v.Bindings[i].Spec.Resource
		for _, f := range v.Bindings[i].Status.Findings {
			if f.Details != nil && f.Details.Object != object && IsRule(f.Details.Object) {
				breaches[f.Details.Object] = append(breaches[f.Details.Object], prism.ObjectFinding{Resource: object, Finding: f})
			}
		}
	}
	for _, list := range breaches {
		slices.SortStableFunc(list, func(a, b prism.ObjectFinding) int { return worstFirst(a.Finding, b.Finding) })
	}
	return breaches, verdict.Merge(v.Gaps, verdict.OnOutcomes(nil, v.Bindings))
}

// Rules returns the report of that name, which fails if a rule is violated or malformed.
func (v *Views) Rules() prism.PropagationReportStatus {
	breaches, gaps := v.Breaches()
	var rules []prism.RuleReport
	for i := range v.Bindings {
		if view := &v.Bindings[i]; IsRule(view.Spec.Resource) {
			rules = append(rules, prism.RuleReport{Rule: view.Spec.Resource, Effects: view.Status.Effects, Findings: view.Status.Findings})
			gaps = verdict.Merge(gaps, view.Status.Gaps)
		}
	}
	for rule := range breaches {
		if !slices.ContainsFunc(rules, func(r prism.RuleReport) bool { return r.Rule == rule }) {
			rules = append(rules, prism.RuleReport{Rule: rule})
		}
	}
	failed := false
	for i := range rules {
		rule := &rules[i]
		all := breaches[rule.Rule]
		rule.Violating, rule.AtRisk = objectsWith(finding.RuleViolated, all), objectsWith(finding.RuleAtRisk, all)
		rule.Breaches, rule.FurtherBreaches = atMost(maxBreaches, all)
		rule.State = stateOf(rule, gaps)
		failed = failed || rule.State == prism.RuleViolated || rule.State == prism.RuleInvalid
	}
	slices.SortFunc(rules, func(a, b prism.RuleReport) int {
		return cmp.Or(slices.Index(ruleStates, a.State)-slices.Index(ruleStates, b.State), cmp.Compare(a.Rule.Name, b.Rule.Name))
	})
	return prism.PropagationReportStatus{Verdict: verdict.Of(failed, gaps), Gaps: gaps, Objects: int32(len(v.Bindings)), Rules: rules}
}

func objectsWith(reason finding.Reason, breaches []prism.ObjectFinding) int32 {
	objects := sets.New[prism.ObjectReference]()
	for _, b := range breaches {
		if b.Finding.Reason == reason.Code && !b.Finding.Ignored {
			objects.Insert(b.Resource)
		}
	}
	return int32(objects.Len())
}

func stateOf(rule *prism.RuleReport, gaps []prism.Gap) prism.RuleState {
	switch {
	case rule.Violating > 0:
		return prism.RuleViolated
	case slices.ContainsFunc(rule.Findings, func(f prism.Finding) bool { return f.Reason == finding.RuleInvalid.Code && !f.Ignored }):
		return prism.RuleInvalid
	case rule.AtRisk > 0:
		return prism.RuleAtRisk
	case len(gaps) > 0:
		return prism.RuleUnknown
	case len(rule.Findings)+len(rule.Breaches) > 0:
		return prism.RuleDoubtful
	}
	return prism.RuleHolds
}
