package engine

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/store"
)

// placementRule returns the result for a PlacementRule. It is nil for any other object, and for a rule that
// a policy names, which Karmada then propagates like any custom object.
func (e *Engine) placementRule(r *store.Reader, subject store.Subject) *Result {
	t := subject.Template
	if t == nil || t.Rule == nil || len(subject.Bindings)+len(match.Choose(r, e.Settings, &t.Meta, nil).Fits) > 0 {
		return nil
	}
	findings := advice.Silence(r, &t.Meta, rules.OnRule(r, t))
	result := resultOf(subject, show.ControlPlane(subject, &match.Choice{}, rules.Effects(r, t), findings))
	result.Gaps, result.ObserveOnly = r.Gaps(), e.Mode.Name == prism.ModeObserve
	return result
}

// Findings returns those of the view. The result may be nil.
func (r *Result) Findings() []prism.Finding {
	if r == nil || r.View == nil {
		return nil
	}
	return r.View.Status.Findings
}
