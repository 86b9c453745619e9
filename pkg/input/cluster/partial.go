package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// maxNarrowRanges is how many ranges of one kind are followed before wider ones take less effort.
const maxNarrowRanges = 32

// ErrNotKarmada is the error of an API server that has no propagation policies.
var ErrNotKarmada = errors.New("it is not a Karmada API server")

// Partial feeds a partial store. It follows only the ranges that it has been asked to read.
type Partial struct {
	// source lends its clients and its ways to deliver, and never runs.
	source *Source
	// ctx ends all following.
	ctx    context.Context
	listed atomic.Int64

	discovering  sync.Mutex
	discoveredAt time.Time

	mu sync.Mutex
	// kinds change under both locks.
	kinds     map[schema.GroupKind]model.Kind
	followers map[store.Range]*follower
	objects   map[model.Key]sharedObject
}

// NewPartial discovers an API server's kinds, and reads no object yet. update is as for New.
func NewPartial(ctx context.Context, config *rest.Config, update func(func(*store.Store))) (*Partial, error) {
	source, err := New(config, update)
	if err != nil {
		return nil, fmt.Errorf("connecting to the Karmada API server: %w", err)
	}
	context.AfterFunc(ctx, source.interpreter.Stop)
	p := &Partial{
		source: source, ctx: ctx, discoveredAt: time.Now(),
		kinds: map[schema.GroupKind]model.Kind{}, followers: map[store.Range]*follower{},
		objects: map[model.Key]sharedObject{},
	}
	if err := p.discover(); err != nil {
		return nil, fmt.Errorf("discovering the kinds of %s: %w", config.Host, err)
	}
	if _, served := p.kinds[store.InputRange(karmada.KindPropagationPolicy, "").GroupKind()]; !served {
		return nil, ErrNotKarmada
	}
	return p, nil
}

// Interpreter returns the interpreter that follows store.InterpreterRanges, once those are read.
func (p *Partial) Interpreter() *interpreter.Async { return p.source.interpreter }

// Kinds returns the kinds that Karmada could propagate. It looks again if the last look is old.
func (p *Partial) Kinds() (kinds []model.Kind) {
	p.discovering.Lock()
	defer p.discovering.Unlock()
	if time.Since(p.discoveredAt) > discoveryInterval {
		_ = p.discover() // The known kinds stand, and Fresh tells of an outage.
		p.discoveredAt = time.Now()
	}
	for _, kind := range p.kinds {
		if kind.Synced = watched(kind); kind.Synced {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// discover does not confirm that a kind is gone, as a Source does: that takes rights which a user may lack.
func (p *Partial) discover() error {
	lose := func(kind model.Kind) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.drop(kind.GroupKind)
	}
	return p.source.discover(p.kinds, p.add, lose)
}

// add takes a kind that is new, or has moved to another version. Its ranges are followed once they are read.
func (p *Partial) add(kind model.Kind) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, known := p.kinds[kind.GroupKind]; known {
		p.drop(kind.GroupKind)
	}
	p.kinds[kind.GroupKind] = kind
	kind.Synced = watched(kind)
	p.source.update(func(s *store.Store) { s.SetKind(kind) })
}

// drop forgets a kind that is gone, or has moved to another version.
func (p *Partial) drop(kind schema.GroupKind) {
	delete(p.kinds, kind)
	for r, f := range p.followers {
		if r.GroupKind() == kind {
			f.stop()
			f.finish()
			delete(p.followers, r)
			p.source.update(func(s *store.Store) { s.ForgetRange(r) })
		}
	}
	for key := range p.objects {
		if key.GroupKind() == kind {
			delete(p.objects, key)
		}
	}
	p.source.update(func(s *store.Store) { s.RemoveKind(kind) })
}

// Read returns once update has been given each range, or the cause for which it cannot be read. It
// fails if one of Karmada's own kinds cannot be read for another cause than the user's rights.
func (p *Partial) Read(ctx context.Context, ranges []store.Range) error {
	for {
		awaited, err := p.follow(ranges)
		if err != nil || len(awaited) == 0 {
			return err
		}
		for _, f := range awaited {
			select {
			case <-f.done:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// follow starts on the ranges that no follower covers, and returns the followers that are still at their first list.
func (p *Partial) follow(ranges []store.Range) (awaited []*follower, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wanted := map[schema.GroupKind]sets.Set[store.Range]{}
	for _, r := range ranges {
		kind := r.GroupKind()
		_, served := p.kinds[kind]
		_, isInput := karmada.InputKindOf(kind)
		switch f := p.followerOf(r); {
		case f == nil && (served || isInput || kind == model.SyncKind):
			if wanted[kind] == nil {
				wanted[kind] = sets.New[store.Range]()
			}
			wanted[kind].Insert(r)
		case f == nil:
		case !f.finished:
			awaited = append(awaited, f)
		case f.err != nil && isInput && causeOf(f.err) != store.Forbidden:
			return nil, fmt.Errorf("cannot list %s: %w", f.feed.kind.Resource, f.err)
		}
	}
	for kind, narrow := range wanted {
		for r := range p.widen(kind, narrow) {
			awaited = append(awaited, p.start(r))
		}
	}
	return awaited, nil
}

// followerOf returns one that covers a range, or else one whose failure stands for that range too.
func (p *Partial) followerOf(r store.Range) (failed *follower) {
	for _, wider := range r.Wider() {
		switch f := p.followers[wider]; {
		case f == nil:
		case f.err == nil:
			return f
		case wider.Namespace == r.Namespace:
			failed = f
		}
	}
	return failed
}

// widen trades many objects for their namespaces, and many namespaces for all.
func (p *Partial) widen(kind schema.GroupKind, wanted sets.Set[store.Range]) sets.Set[store.Range] {
	objects, namespaces := 0, 0
	for r := range p.followers {
		switch {
		case r == store.RangeOf(kind, r.Namespace):
			namespaces++
		case r.GroupKind() == kind:
			objects++
		}
	}
	if objects+namespaces+len(wanted) <= maxNarrowRanges {
		return wanted
	}
	wider, all := sets.New[store.Range](), store.RangeOf(kind, "")
	for r := range wanted {
		wider.Insert(store.RangeOf(kind, r.Namespace))
	}
	if namespaces+len(wider) > maxNarrowRanges && p.followers[all] == nil {
		return sets.New(all)
	}
	return wider
}

// Progress returns how many lists are under way, and how many objects have been listed.
func (p *Partial) Progress() (lists int, objects int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.followers {
		if !f.finished {
			lists++
		}
	}
	return lists, p.listed.Load()
}

// Fresh reports whether all that has been read is following the API server now.
func (p *Partial) Fresh() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range p.followers {
		if f.outdated() {
			return false
		}
	}
	return true
}
