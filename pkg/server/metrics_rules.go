package server

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-base/metrics"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
)

// ruleGauge counts the objects that each PlacementRule finds fault with.
type ruleGauge struct {
	vector *metrics.GaugeVec
	counts map[ruleFault]int
	// exists holds the rules that keep their series at zero. Those of the others go, lest they pile up.
	exists sets.Set[string]
}

type ruleFault struct{ rule, reason string }

var ruleReasons = []string{finding.RuleViolated.Code, finding.RuleAtRisk.Code}

func newRuleGauge(register func(...metrics.Registerable)) *ruleGauge {
	vector := metrics.NewGaugeVec(&metrics.GaugeOpts{
		Name: "karmada_prism_rule_objects", Help: "Objects that violate a PlacementRule, or put it at risk.",
	}, []string{"rule", "reason"})
	register(vector)
	g := &ruleGauge{vector, map[ruleFault]int{}, sets.New("")}
	g.export("") // An alert asks for the gauge, with or without a rule.
	return g
}

func (g *ruleGauge) countObject(c memo.Change) {
	if viewOf(c.Old) == viewOf(c.New) {
		return
	}
	if c.Key.GroupKind() == model.RuleKind {
		if g.exists.Insert(c.Key.Name); c.New == nil {
			g.exists.Delete(c.Key.Name)
		}
		g.export(c.Key.Name)
	}
	before, after := faultsIn(c.Old.Findings()), faultsIn(c.New.Findings())
	for fault := range before.SymmetricDifference(after) {
		if after.Has(fault) {
			g.counts[fault]++
		} else {
			g.counts[fault]--
		}
		g.export(fault.rule)
	}
}

func (g *ruleGauge) export(rule string) {
	for _, reason := range ruleReasons {
		if fault := (ruleFault{rule, reason}); g.counts[fault] > 0 || g.exists.Has(rule) {
			g.vector.WithLabelValues(rule, reason).Set(float64(g.counts[fault]))
		} else {
			delete(g.counts, fault)
			g.vector.DeleteLabelValues(rule, reason)
		}
	}
}

func faultsIn(findings []prism.Finding) sets.Set[ruleFault] {
	faults := sets.New[ruleFault]()
	for _, f := range findings {
		if slices.Contains(ruleReasons, f.Reason) && !f.Ignored {
			faults.Insert(ruleFault{f.Details.Object.Name, f.Reason})
		}
	}
	return faults
}
