package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// runningFeed is the feed of a kind of templates.
type runningFeed struct {
	*feed
	// stop returns once the feed delivers no more.
	stop func()
}

// follow starts on a new kind, or moves a known one to another version. The
// objects of the old version stay until one update replaces them all.
func (s *Source) follow(ctx context.Context, kind model.Kind) {
	_, known := s.kinds[kind.GroupKind]
	s.kinds[kind.GroupKind] = kind
	s.fetchable.Store(kind.GroupKind, kind)
	if !known || !watched(kind) {
		s.update(func(st *store.Store) { st.SetKind(kind) })
	}
	if !watched(kind) {
		return
	}
	f := s.fileByCRD(s.templateFeed(kind))
	if old, running := s.templates[kind.GroupKind]; running {
		old.stop()
		for key := range old.known {
			f.known[key] = ""
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	s.templates[kind.GroupKind] = runningFeed{f, func() {
		cancel()
		<-done
	}}
	s.running.Go(func() {
		defer close(done)
		// Only the policies and bindings tell which bodies to keep.
		if s.NeedsBody != nil && model.Bulky(kind.GroupKind) {
			s.awaitInputs(ctx)
		}
		f.run(ctx)
	})
}

func (s *Source) drop(kind schema.GroupKind) {
	var objects map[model.Key]string
	if old, running := s.templates[kind]; running {
		old.stop()
		objects = old.known
	}
	delete(s.templates, kind)
	delete(s.kinds, kind)
	s.fetchable.Delete(kind)
	s.update(func(st *store.Store) { st.RemoveKind(kind) })
	for key := range objects {
		s.interpreter.Forget(key)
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
		s.update(func(st *store.Store) {
			s.dropOutdatedCalls(st, c.put)
			s.rereadChangedKinds(st, c.put)
			c.apply(st)
			if c.listed {
				st.SetKind(synced)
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
			s.update(func(st *store.Store) { st.SetKind(kind) })
		}
	}
	return f
}

// dropOutdatedCalls tells the interpreter of each template that changes in more than its status.
func (s *Source) dropOutdatedCalls(st *store.Store, put []model.Object) {
	reader := st.Reader()
	for _, object := range put {
		updated, isTemplate := object.(*model.Template)
		old, wasTemplate := reader.Get(object.Metadata().Key).(*model.Template)
		if isTemplate && wasTemplate && old.Content != updated.Content {
			s.interpreter.Changed(updated)
		}
	}
}
