package server

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// bodyKeeper fetches the bodies that results have come to need. Each kind is fetched apart, as its server may hang.
type bodyKeeper struct {
	views *memo.Views
	fetch func(context.Context, []model.Key) ([]*model.Template, error)
	wake  chan struct{}

	mu      sync.Mutex
	awaited map[schema.GroupKind]sets.Set[model.Key]
	// busy holds the kinds that are being fetched.
	busy sets.Set[schema.GroupKind]
}

func newBodyKeeper(v *memo.Views, fetch func(context.Context, []model.Key) ([]*model.Template, error)) *bodyKeeper {
	return &bodyKeeper{
		views: v, fetch: fetch, wake: make(chan struct{}, 1),
		awaited: map[schema.GroupKind]sets.Set[model.Key]{}, busy: sets.New[schema.GroupKind](),
	}
}

// keepBodies has a source drop the bodies that nothing needs. It must be called before either runs.
func keepBodies(v *memo.Views, source *cluster.Source) *bodyKeeper {
	k := newBodyKeeper(v, source.Fetch)
	source.NeedsBody = func(t *model.Meta) (needed bool) {
		v.Read(func(r *store.Reader) { needed = v.Engine().NeedsBody(r, t) })
		return needed
	}
	v.Subscribe(func(c memo.Change) {
		if c.New != nil && c.New.AwaitsBody {
			k.await(c.Key)
		}
	})
	return k
}

func (k *bodyKeeper) await(keys ...model.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, key := range keys {
		if k.awaited[key.GroupKind()] == nil {
			k.awaited[key.GroupKind()] = sets.New[model.Key]()
		}
		k.awaited[key.GroupKind()].Insert(key)
	}
	k.wakeUp()
}

func (k *bodyKeeper) wakeUp() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// take returns what is awaited of each kind that was not busy, and now is.
func (k *bodyKeeper) take() map[schema.GroupKind][]model.Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	taken := map[schema.GroupKind][]model.Key{}
	for kind, keys := range k.awaited {
		if !k.busy.Has(kind) {
			k.busy.Insert(kind)
			taken[kind] = keys.UnsortedList()
			delete(k.awaited, kind)
		}
	}
	return taken
}

func (k *bodyKeeper) release(kind schema.GroupKind) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.busy.Delete(kind)
	k.wakeUp()
}

// run fetches until ctx ends.
func (k *bodyKeeper) run(ctx context.Context) {
	var fetching sync.WaitGroup
	defer fetching.Wait()
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
		}
		for kind, keys := range k.take() {
			fetching.Go(func() {
				defer k.release(kind)
				k.fill(ctx, keys)
			})
		}
	}
}

// fill gives templates their bodies. One that has changed meanwhile comes whole through its watch.
func (k *bodyKeeper) fill(ctx context.Context, keys []model.Key) {
	fetched, err := k.fetch(ctx, keys)
	if err != nil && ctx.Err() == nil {
		failed := sets.New(keys...)
		for _, t := range fetched {
			failed.Delete(t.Key)
		}
		klog.ErrorS(err, "Cannot fetch the content of objects; retrying", "objects", failed.Len())
		time.AfterFunc(2*time.Second, func() { k.await(failed.UnsortedList()...) })
	}
	k.views.Update(func(s *store.Store) {
		for _, t := range fetched {
			s.Fill(t)
		}
	})
}
