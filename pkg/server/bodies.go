package server

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/live"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// bodyKeeper fetches the bodies that results have come to need.
type bodyKeeper struct {
	views  *views.Views
	source *live.Source
	wake   chan struct{}

	mu      sync.Mutex
	awaited sets.Set[state.Key]
}

// keepBodies has a source drop the bodies that nothing needs. It must be called before either runs.
func keepBodies(v *views.Views, source *live.Source) *bodyKeeper {
	k := &bodyKeeper{views: v, source: source, wake: make(chan struct{}, 1), awaited: sets.New[state.Key]()}
	source.NeedsBody = func(t *state.Meta) (needed bool) {
		v.Read(func(r *state.Reader) { needed = v.Engine().NeedsBody(r, t) })
		return needed
	}
	v.Subscribe(func(c views.Change) {
		if c.New != nil && c.New.AwaitsBody {
			k.await(c.Key)
		}
	})
	return k
}

func (k *bodyKeeper) await(keys ...state.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.awaited.Insert(keys...)
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

func (k *bodyKeeper) take() []state.Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer clear(k.awaited)
	return k.awaited.UnsortedList()
}

// run fetches until ctx ends. An object that has changed meanwhile comes whole through its watch.
func (k *bodyKeeper) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.wake:
		}
		keys := k.take()
		fetched, err := k.source.Fetch(ctx, keys)
		if err != nil && ctx.Err() == nil {
			failed := sets.New(keys...)
			for _, t := range fetched {
				failed.Delete(t.Key)
			}
			klog.ErrorS(err, "Cannot fetch the content of objects; retrying", "objects", failed.Len())
			time.AfterFunc(2*time.Second, func() { k.await(failed.UnsortedList()...) })
		}
		k.views.Update(func(store *state.Store) {
			for _, t := range fetched {
				store.Fill(t)
			}
		})
	}
}
