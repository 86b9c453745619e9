package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// idleRules finds the PlacementRules that select nothing in any environment. One rule serves many, and need not
// concern each.
type idleRules struct {
	findings []Finding
	busy     sets.Set[model.Key]
}

// take moves those findings out of the report on one environment.
func (r *idleRules) take(report *Report, documents map[model.Key]*files.Document) {
	idle := sets.New[model.Key]()
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool {
		if f.Reason != finding.RuleSelectsNothing.Code {
			return false
		}
		idle.Insert(model.KeyFor(f.Resource))
		if !slices.ContainsFunc(r.findings, func(other Finding) bool { return other.Message == f.Message }) {
			r.findings = append(r.findings, f)
		}
		return true
	})
	for key := range documents {
		if key.GroupKind() == model.RuleKind && !idle.Has(key) {
			r.busy.Insert(key)
		}
	}
}

func (r *idleRules) everywhere() []Finding {
	return slices.DeleteFunc(r.findings, func(f Finding) bool { return r.busy.Has(model.KeyFor(f.Resource)) })
}
