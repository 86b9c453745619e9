package engine

import (
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// NeedsBody reports whether any result depends on more than a template's metadata.
func (e *Engine) NeedsBody(r *store.Reader, t *model.Meta) bool {
	isRecord := t.Kind == "ConfigMap" && t.Namespace == e.Records.Namespace
	if isRecord || t.Claim() != nil || len(r.BindingsOf(t.Key))+len(r.BindingsNaming(t))+len(r.WorksOf(t.Key)) > 0 {
		return true
	}
	choice := match.Choose(r, e.Settings, t, nil)
	return choice.Skipped == "" && len(choice.Fits) > 0
}

// awaitBody returns the result for a template whose body is needed and absent. It has no writes.
func (e *Engine) awaitBody(r *store.Reader, subject store.Subject) *Result {
	choice := match.Match(r, e.Settings, subject)
	result := resultOf(subject, show.AwaitingBody(subject, &choice, e.Contests))
	result.Binding, result.Policy, result.Unlisted, result.AwaitsBody = subject.Binding(), choice.Holder(), true, true
	return result
}
