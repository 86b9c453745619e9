package engine

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/store"
)

// controlPlaneObject returns the result for one of Karmada's own objects, which no policy propagates. It is nil
// for any other, and for one that a script has made a dependency.
func (e *Engine) controlPlaneObject(r *store.Reader, subject store.Subject) *Result {
	t := subject.Template
	if t == nil || !karmada.IsControlPlaneKind(t.GroupKind()) || len(subject.Bindings) > 0 {
		return nil
	}
	choice := match.Match(r, e.Settings, subject)
	effects, findings := advice.OnControlPlane(r, e.Settings, t)
	if len(choice.Fits) > 0 {
		findings = append(findings, finding.Skipped.On(t).Says("Karmada skips {object}: %s.", choice.Skipped))
	}
	result := resultOf(subject, show.ControlPlane(subject, &choice, effects, advice.Silence(r, &t.Meta, findings)))
	result.Gaps, result.ObserveOnly = r.Gaps(), e.Mode.Name == prism.ModeObserve
	return result
}
