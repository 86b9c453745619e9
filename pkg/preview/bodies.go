package preview

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/simulate"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// Fetcher returns templates whole. It leaves out those that are gone.
type Fetcher func(ctx context.Context, keys []state.Key) ([]*state.Template, error)

// fill puts the templates into a fork, so that the live store need not hold what only a preview asks for.
func (fetch Fetcher) fill(ctx context.Context, fork *views.Views, keys ...state.Key) error {
	fetched, err := fetch(ctx, keys)
	if err != nil {
		return cmp.Or(ctx.Err(), error(apierrors.NewServiceUnavailable("Prism cannot fetch the content of the objects: "+err.Error())))
	}
	fork.Update(func(store *state.Store) {
		for _, t := range fetched {
			store.Put(t)
		}
	})
	return nil
}

// converge goes on for as long as the change comes to need further bodies. It fetches none that the caller may not see.
func (fetch Fetcher) converge(
	ctx context.Context, fork *views.Views, s *simulate.Simulation, visible func(state.Key) bool,
) (map[state.Key]bool, error) {
	asked := sets.New[state.Key]()
	for {
		unconverged, err := s.Converge(ctx)
		var awaited []state.Key
		for key, result := range s.Evaluated() {
			if result != nil && result.AwaitsBody && !asked.Has(key) && visible(key) {
				awaited = append(awaited, key)
			}
		}
		if err != nil || len(awaited) == 0 {
			return unconverged, err
		}
		asked.Insert(awaited...)
		if err := fetch.fill(ctx, fork, awaited...); err != nil {
			return nil, err
		}
		fork.Evaluate()
	}
}

// whole returns a live object with its body, or nil if it has gone since.
func (q *request) whole(live state.Object) (state.Object, error) {
	t, isTemplate := live.(*state.Template)
	if !isTemplate || t.HasBody() {
		return live, nil
	}
	if err := q.fill(t.Key); err != nil {
		return nil, err
	}
	q.views.Read(func(r *state.Reader) { t = r.Template(t.Key) })
	if !t.HasBody() {
		return nil, nil
	}
	return t, nil
}
