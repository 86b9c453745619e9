package parity_test

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

// Views are read after random events of a history, so also half-way through
// what the controllers do.
func TestMemoizedViewsEqualScratch(t *testing.T) {
	check(t, 200, extendedWorlds, func(t *rapid.T, w world.World) {
		p := newPlane(t, w, prism.ModeAssist)
		compare := func() {
			p.views.Flush()
			var scratch *store.Store
			p.views.Update(func(s *store.Store) { scratch = s.Clone() })
			p.views.Flush()
			assertSameViews(t, "scratch", memo.New(p.views.Engine(), scratch), "memoized", p.views)
		}
		p.server.Watch(func(_, _ *stock.Stored) {
			if rapid.IntRange(0, 3).Draw(t, "read") == 3 {
				compare()
			}
		})
		round := p.assisted()
		p.settle(round)
		for _, step := range w.History {
			p.views.Flush()
			p.play(step)
			compare()
			compareAfterAReport(t, p.views.Fork(p.views.Engine()))
			p.settle(round)
		}
		compare()
	})
}

// compareAfterAReport has one cluster report that it is full.
func compareAfterAReport(t *rapid.T, v *memo.Views) {
	var scratch *store.Store
	v.Update(func(s *store.Store) {
		if clusters := s.Reader().Clusters(); len(clusters) > 0 {
			full := *rapid.SampledFrom(clusters).Draw(t, "reporter")
			if full.Object = full.Object.DeepCopy(); full.Object.Status.ResourceSummary != nil {
				full.Object.Status.ResourceSummary.Allocated = full.Object.Status.ResourceSummary.Allocatable
			}
			s.Put(&full)
		}
		scratch = s.Clone()
	})
	v.Flush()
	assertSameViews(t, "scratch", memo.New(v.Engine(), scratch), "after a report", v)
}

func TestViewsIgnoreInputOrder(t *testing.T) {
	check(t, 200, extendedWorlds, func(t *rapid.T, w world.World) {
		p := newPlane(t, w, prism.ModeAssist)
		round := p.assisted()
		// The last step is left undigested, so that there are writes to plan.
		for _, step := range w.History {
			p.settle(round)
			p.play(step)
		}
		sorted, shuffled := newStore(), memo.New(p.views.Engine(), newStore())
		for _, stored := range p.server.List() {
			sorted.Put(p.decode(stored))
		}
		for _, stored := range rapid.Permutation(p.server.List()).Draw(t, "order") {
			shuffled.Update(func(s *store.Store) { s.Put(p.decode(stored)) })
			if rapid.Bool().Draw(t, "read") {
				shuffled.Flush()
			}
		}
		assertSameViews(t, "sorted", memo.New(p.views.Engine(), sorted), "shuffled", shuffled)
	})
}

// Neither side may undo the other's writes, and a restart of Prism, which
// forgets the order of events, must find nothing to do.
func TestAssistSettlesBesideKarmada(t *testing.T) {
	check(t, 300, extendedWorlds, func(t *rapid.T, w world.World) {
		p := newPlane(t, w, prism.ModeAssist)
		round := p.assisted()
		p.settle(round)
		for _, step := range w.History {
			p.play(step)
			p.settle(round)
		}
		for _, result := range p.restarted().Results() {
			if writes := p.allowed(result); len(writes) > 0 {
				t.Fatalf("after a restart, %s has %+v", result.Key, writes[0].Action())
			}
		}
	})
}

// restarted returns the views of a Prism that has just listed the objects.
func (p *plane) restarted() *memo.Views {
	s := store.New()
	for _, stored := range p.server.List() {
		s.Put(p.decode(stored))
	}
	for _, kind := range world.Kinds {
		s.SetKind(kind)
	}
	return memo.New(p.views.Engine(), s)
}

func assertSameViews(t *rapid.T, wantName string, want *memo.Views, gotName string, got *memo.Views) {
	if diff := diffJSON(stock.Encode(shown(want)), stock.Encode(shown(got))); diff != "" {
		t.Logf("-%s +%s:\n%s", wantName, gotName, diff)
		t.Fatal("the views differ")
	}
}

// shown is all that a client can read.
func shown(v *memo.Views) map[string]any {
	all := map[string]any{}
	for _, result := range v.Results() {
		if result.View != nil {
			all[result.Key.String()] = result.View
		}
		for _, c := range result.Copies {
			all[describe(result.Key, "manifest for %s", c.Cluster)] = string(result.Manifest(c.Cluster))
		}
	}
	for _, match := range v.Matches() {
		all[match.Namespace+"/"+match.Name] = match
	}
	return all
}

func diffJSON(want, got []byte) string {
	if bytes.Equal(want, got) {
		return ""
	}
	return cmp.Diff(parse(want), parse(got))
}
