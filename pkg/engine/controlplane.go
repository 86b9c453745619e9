package engine

import (
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/store"
)

// controlPlaneObject returns the result for one of Karmada's own objects, which no policy propagates. For any other it is nil.
func (e *Engine) controlPlaneObject(r *store.Reader, subject store.Subject) *Result {
	findings := advice.OnTaintPolicy(r, e.Settings, subject.Template)
	if len(findings) == 0 {
		return nil
	}
	return resultOf(subject, show.NotPropagated(subject, advice.Silence(r, subject.Meta(), findings)))
}
