package parity_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

func TestPrismAgreesWithKarmada(t *testing.T) {
	worlds := map[string]int{}
	play := func(t *rapid.T, w world.World) {
		for outcome := range playTwice(t, w) {
			worlds[outcome]++
		}
	}
	check(t, 2000, stockWorlds, play)
	if testing.Short() || given["rapid.checks"] || given["rapid.seed"] {
		return
	}
	for _, rare := range rareWorlds() {
		check(t, 1, rapid.Just(rare), play)
	}
	t.Log(worlds)
	for _, outcome := range []string{
		"manifests", "Orphaned", "Skipped", "Stale", "Unmatched", "Blocked", "Failed", "Suspended", "Drifted", "Pending", "Propagated",
	} {
		if worlds[outcome] == 0 {
			t.Errorf("no world came to %q, so the suite proves nothing about it", outcome)
		}
	}
	for g, most := range mostWorlds {
		if count := worlds[string(g)]; count == 0 || count > most {
			t.Errorf("the gap %q came up in %d worlds, want 1 to %d", g, count, most)
		}
	}
}

// playTwice plays each step twice from the state that Karmada last settled in: once with Karmada's controllers, and
// once with Prism's full mode. It returns the states and gaps that came up.
func playTwice(t *rapid.T, w world.World) map[string]bool {
	seen := map[string]bool{}
	karmada := newPlane(t, w, prism.ModeObserve)
	controllers := stock.Start(karmada.server)
	race := func(c comparison) {
		c.t, c.seen, c.karmada = t, seen, karmada
		c.before, c.twin = karmada.server.Fork(), karmada.inFullMode()
		karmada.settle(controllers.Round)
		c.rendered = stock.Rendered(karmada.server)
		c.checkViews()
		c.twin.settle(c.twin.fullRound)
		c.prompted = karmada.fork()
		c.controllers = controllers.Fork(c.prompted.server)
		c.closeGaps()
		c.checkWrites()
	}
	race(comparison{step: "the start"})
	for i, step := range w.History {
		c := comparison{step: fmt.Sprintf("step %d, %s", i+1, step), edited: step.Key(), retrying: controllers.Retrying()}
		karmada.play(step)
		race(c)
	}
	return seen
}
