package preview

import (
	"cmp"
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// newViolations takes results that may be nil.
func newViolations(before, after *engine.Result) []prism.Finding {
	return rules.NewViolations(before.Findings(), after.Findings())
}

// withBrokenRules adds a risk for each rule that the object comes to violate. e is nil if nothing else befalls it.
func (c *comparison) withBrokenRules(e *effect, before, after *engine.Result) *effect {
	violations := newViolations(before, after)
	if len(violations) == 0 {
		return e
	}
	if e == nil {
		key := after.Key
		e = &effect{key: key, before: sideOf(c.before.views, key, before), after: sideOf(c.after.views, key, after)}
		e.Resource, e.Before, e.After = after.View.Spec.Resource, e.before.placement(), e.after.placement()
	}
	for _, f := range violations {
		risk := prism.Risk{Type: prism.RiskBreaksRule, Message: fmt.Sprintf("It breaks %s.", model.KeyFor(f.Details.Object))}
		if !slices.Contains(e.Risks, risk) {
			e.Risks = append(e.Risks, risk)
		}
		if !slices.ContainsFunc(e.FindingsIntroduced, func(other prism.Finding) bool { return other.Message == f.Message }) {
			e.FindingsIntroduced = slices.Insert(e.FindingsIntroduced, 0, f)
		}
	}
	e.Bookkeeping = false
	slices.SortStableFunc(e.Risks, func(a, b prism.Risk) int {
		return cmp.Compare(slices.Index(worstFirst, a.Type), slices.Index(worstFirst, b.Type))
	})
	return e
}

// hidesRule reports whether a key is that of a rule whose own view is left out. That tells whether it selects any
// object at all, in whatever namespace.
func (q *request) hidesRule(key model.Key) bool {
	return key.GroupKind() == model.RuleKind && (!q.changed[key] && !q.switches || !q.seesViews(""))
}

// mayBreakRule picks, among the objects that await their bodies, those that a count of losses cannot do without:
// those that a rule selects, and the custom ones, which may take such an object along.
func (q *request) mayBreakRule(result *engine.Result) bool {
	selected := rules.Selecting(q.rules, store.Subject{Key: result.Key, Template: result.Template})
	return len(selected) > 0 || len(q.rules) > 0 && model.IsCustom(result.Key.GroupKind())
}

// mayBreakRuleByScaling picks the objects of which only the manifests say whether they keep a rule.
func (q *request) mayBreakRuleByScaling(subject store.Subject) bool {
	counts := func(rule *model.Template) bool { return rule.Rule.HasMinimum() }
	return q.changes(karmada.KindOverridePolicy, karmada.KindClusterOverridePolicy) &&
		slices.ContainsFunc(rules.Selecting(q.rules, subject), counts)
}
