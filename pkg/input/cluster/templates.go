package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// servedKind is a kind that discovery has offered.
type servedKind struct {
	kind model.Kind
	// feed is nil for a kind that is never propagated.
	feed *feed
	// stop returns once the feed delivers no more.
	stop func()
}

// follow starts on a new kind, or moves a known one to another version. The
// objects of the old version stay until one update replaces them all.
func (s *Source) follow(ctx context.Context, kind model.Kind) {
	old := s.kinds[kind.GroupKind]
	k := &servedKind{kind: kind, stop: func() {}}
	s.kinds[kind.GroupKind] = k
	s.fetchable.Store(kind.GroupKind, kind)
	// Kinds that only a flag skips are still watched: they may be dependencies.
	skipped := !karmada.Watched(kind.WithVersion(kind.Version))
	if old == nil || skipped {
		s.update(func(store *store.Store) { store.SetKind(kind) })
	}
	if skipped {
		return
	}
	k.feed = s.fileByCRD(s.templateFeed(kind))
	if old != nil && old.feed != nil {
		old.stop()
		for key := range old.feed.known {
			k.feed.known[key] = ""
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	k.stop = func() {
		cancel()
		<-done
	}
	s.running.Go(func() {
		defer close(done)
		// Only the policies and bindings tell which bodies to keep.
		if s.NeedsBody != nil && model.Bulky(kind.GroupKind) {
			s.awaitInputs(ctx)
		}
		k.feed.run(ctx)
	})
}

func (s *Source) drop(k *servedKind) {
	k.stop()
	delete(s.kinds, k.kind.GroupKind)
	s.fetchable.Delete(k.kind.GroupKind)
	s.update(func(store *store.Store) { store.RemoveKind(k.kind.GroupKind) })
	if k.feed != nil {
		for key := range k.feed.known {
			s.interpreter.Forget(key)
		}
	}
}

func (s *Source) templateFeed(kind model.Kind) *feed {
	shapesDiscovery := kind.Group == "apiextensions.k8s.io" || kind.Group == "apiregistration.k8s.io"
	synced := kind
	synced.Synced = true
	// A feed never runs two callbacks at once.
	var unknown, missed bool
	f := s.newFeed(kind, func(c change) {
		unknown, missed = false, false
		s.update(func(store *store.Store) {
			s.dropOutdatedCalls(store, c.put)
			s.rereadChangedKinds(store, c.put)
			c.apply(store)
			if c.listed {
				store.SetKind(synced)
			}
		})
		for _, key := range c.gone {
			s.interpreter.Forget(key)
		}
		if shapesDiscovery && len(c.put)+len(c.gone) > 0 {
			s.nudge()
		}
	})
	f.needsBody = s.NeedsBody
	f.onFailure = func(err error, lasting time.Duration) {
		if apierrors.IsNotFound(err) && !missed {
			missed = true
			s.nudge()
		}
		// When the whole server is away, Fresh says so and the last answers stand.
		sinceOutage := time.Since(time.Unix(0, s.lastOutage.Load()))
		if !unknown && min(lasting, sinceOutage) >= s.unknownAfter {
			unknown = true
			s.update(func(store *store.Store) { store.SetKind(kind) })
		}
	}
	return f
}

// dropOutdatedCalls tells the interpreter of each template that changes in more than its status.
func (s *Source) dropOutdatedCalls(store *store.Store, put []model.Object) {
	reader := store.Reader()
	for _, object := range put {
		updated, isTemplate := object.(*model.Template)
		old, wasTemplate := reader.Get(object.Metadata().Key).(*model.Template)
		if isTemplate && wasTemplate && old.Content != updated.Content {
			s.interpreter.Changed(updated)
		}
	}
}
