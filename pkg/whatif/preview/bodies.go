package preview

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Fetcher returns templates whole. It leaves out those that are gone.
type Fetcher func(ctx context.Context, keys []model.Key) ([]*model.Template, error)

// fetchedAtOnce is how many bodies can come in before the budget is checked.
const fetchedAtOnce = 100

// fill puts the templates into a fork, so that the server's store need not hold what only a preview asks for.
func (q *request) fill(fork *memo.Views, keys ...model.Key) error {
	for some := range slices.Chunk(keys, fetchedAtOnce) {
		fetched, err := q.Fetch(q.ctx, some)
		if err != nil {
			return cmp.Or(q.ctx.Err(), error(apierrors.NewServiceUnavailable("Prism cannot fetch the content of the objects: "+err.Error())))
		}
		for _, t := range fetched {
			q.budget.spend(len(t.JSON))
			fork.Update(func(s *store.Store) { s.Put(t) })
		}
		if err := q.ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// converge goes on for as long as the change comes to need further bodies. It fetches none that the caller may
// not see. An object without a body is in no cluster, so it has nothing to lose, but it can break a rule.
func (q *request) converge(s *controllers.Simulation) (unsettled map[model.Key]bool, err error) {
	asked := sets.New[model.Key]()
	for {
		unsettled, err = s.Converge(q.ctx)
		awaited := sets.New[model.Key]()
		for key, result := range s.Evaluated() {
			needed := result != nil && result.AwaitsBody && (!q.LossesOnly || q.mayBreakRule(result))
			if needed && !asked.Has(key) && q.visible(key) {
				awaited.Insert(key)
			}
		}
		if err != nil || len(awaited) == 0 {
			return unsettled, err
		}
		asked = asked.Union(awaited)
		if err := q.fill(s.Views(), sorted(awaited)...); err != nil {
			return nil, err
		}
		s.Views().Evaluate()
	}
}

// whole returns a stored object with its body, or nil if it has gone since.
func (q *request) whole(stored model.Object) (model.Object, error) {
	t, isTemplate := stored.(*model.Template)
	if !isTemplate || t.HasBody() {
		return stored, nil
	}
	if err := q.fill(q.views, t.Key); err != nil {
		return nil, err
	}
	q.views.Read(func(r *store.Reader) { t = r.Template(t.Key) })
	if !t.HasBody() {
		return nil, nil
	}
	return t, nil
}

// UnreadError is the error of a preview on a partial store, if the change makes objects depend on more.
type UnreadError struct{ Ranges []store.Range }

func (*UnreadError) Error() string { return "the change reaches objects that have not been read" }

// unreadIn returns the error for what the results need, and v has not tried to read.
func unreadIn(v *memo.Views, results map[model.Key]*engine.Result) error {
	var unread []store.Range
	v.Read(func(r *store.Reader) {
		for _, result := range results {
			for _, gap := range ptr.Deref(result, engine.Result{}).Gaps {
				r.Need(gap.Range)
			}
		}
		for _, gap := range r.Gaps() {
			if gap.Cause == "" {
				unread = append(unread, gap.Range)
			}
		}
	})
	if len(unread) == 0 {
		return nil
	}
	return &UnreadError{unread}
}
