package preview

import (
	"cmp"
	"context"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Between returns the differences between two states of one control plane, as a preview has them. It simulates
// nothing, so it also shows what no change of an object explains, such as a failover.
func Between(ctx context.Context, before, after *memo.Views, limits Limits) (prism.PropagationPreviewStatus, error) {
	q := newRequest(ctx, Options{OnControlPlane: true, Limits: limits}, nil)
	q.views, q.switches = before, true
	c := q.compare(before, after)
	c.evaluated, c.preserved = map[model.Key]*engine.Result{}, map[model.Key]bool{}
	for _, result := range slices.Concat(before.Results(), after.Results()) {
		c.evaluated[result.Key] = after.Result(result.Key)
	}
	before.Read(func(r *store.Reader) {
		for object := range r.All() {
			if w, isWork := object.(*model.Work); isWork {
				c.preserved[w.Key] = w.Preserve
			}
		}
	})
	effects, err := c.effects(ctx, nil, nil)
	if err != nil {
		return prism.PropagationPreviewStatus{}, err
	}
	for _, e := range effects {
		if e.After != nil {
			e.After.Predicted = e.after.status.Predicted
		}
	}
	q.noteUnseen(before, after)
	status, err := c.answer(ctx, effects)
	status.Summary.Mode = cmp.Or(after.Engine().Mode.Name, prism.ModeObserve)
	verdict.OnPreview(&status, nil, q.gaps...)
	return status, err
}
