// Package engine is the pure function at Prism's heart: from the control
// plane's state to what happens to one object, why, and which writes are due.
// It has no client, clock or lock. Each stage is a package below this one.
package engine

import (
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Engine evaluates objects.
type Engine struct {
	Settings    karmada.Settings
	Mode        plan.Mode
	Interpreter Interpreter
	// Records are where the reconcile loop says which writes it holds back.
	Records plan.Records
	// Validate returns the error with which a version of Karmada would refuse a stored policy. It is needed only to
	// look ahead to a next version.
	Validate func(karmada.Version, *model.Policy) error
	// Contests, if set, lets results share what follows from many rival policies. It changes no answer.
	Contests *show.Contests

	// Renders, if set, picks the objects that get manifests and Works. The others are only placed.
	Renders func(store.Subject) bool
	// Substitute, if set, returns the override that is rendered in the place of one.
	Substitute func(*model.Policy) *model.Policy
}

// Interpreter is Karmada's resource interpreter, as the engine needs it.
type Interpreter = interpret.Interpreter

func (e *Engine) interpreter() Interpreter {
	return interpret.OnVersion(e.Interpreter, e.Settings.Version)
}

// Summarize builds the PolicyMatch of a policy from the results that have a
// Relation to it, in any order, and the count of any that show.Sample has left out.
// It returns nil if there is no such policy. hasHealth is false where no member reports.
func (e *Engine) Summarize(r *store.Reader, key model.Key, results []*Result, furtherLost int32, hasHealth bool) *prism.PolicyMatch {
	policy := r.Policy(key)
	if policy == nil {
		return nil
	}
	needSelected(r, e.Settings.Skips, policy)
	related := relatedTo(key, results)
	findings := advice.OnPolicy(r, advice.PolicyInput{
		Settings: e.Settings, Mode: e.Mode, Policy: policy, Related: related, Validate: e.Validate,
	})
	summary := show.PolicyMatch(r, policy, show.PolicyInput{
		Skips: e.Settings.Skips, Related: related, FurtherLost: furtherLost, Advice: findings, HasHealth: hasHealth,
		IgnoresSkips: advice.Ignores(&policy.Meta, finding.Skipped),
	})
	summary.Status.Findings = advice.Silence(r, &policy.Meta, summary.Status.Findings)
	return summaryWithGaps(r, policy, summary, results)
}

func relatedTo(policy model.Key, results []*Result) []show.Related {
	related := make([]show.Related, 0, len(results))
	for _, result := range results {
		for _, all := range [][]show.Relation{result.Relations.Own, ptr.Deref(result.Relations.Rivals, show.Rivals{}).Relations} {
			relations := show.To(policy, all)
			for i := range relations {
				related = append(related, show.Related{Key: &result.Key, View: result.View, Relation: &relations[i]})
			}
		}
	}
	return related
}
