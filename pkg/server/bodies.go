package server

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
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
	// kinds hands out no kind again while it is being fetched.
	kinds *workqueue.Typed[schema.GroupKind]

	mu      sync.Mutex
	awaited map[schema.GroupKind]sets.Set[model.Key]
}

func newBodyKeeper(v *memo.Views, fetch func(context.Context, []model.Key) ([]*model.Template, error)) *bodyKeeper {
	return &bodyKeeper{
		views: v, fetch: fetch, kinds: workqueue.NewTyped[schema.GroupKind](),
		awaited: map[schema.GroupKind]sets.Set[model.Key]{},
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
		k.kinds.Add(key.GroupKind())
	}
}

func (k *bodyKeeper) take(kind schema.GroupKind) []model.Key {
	k.mu.Lock()
	defer k.mu.Unlock()
	defer delete(k.awaited, kind)
	return k.awaited[kind].UnsortedList()
}

// run fetches until ctx ends.
func (k *bodyKeeper) run(ctx context.Context) {
	context.AfterFunc(ctx, k.kinds.ShutDown)
	var fetching sync.WaitGroup
	defer fetching.Wait()
	for kind, shutdown := k.kinds.Get(); !shutdown; kind, shutdown = k.kinds.Get() {
		fetching.Go(func() {
			defer k.kinds.Done(kind)
			if keys := k.take(kind); len(keys) > 0 {
				k.fill(ctx, keys)
			}
		})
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
