package parity_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/parity/stock"
	"github.com/karmada-prism/prism/test/parity/world"
)

// Each step is played twice from the state that Karmada last settled in: once
// with Karmada's controllers, and once with the writes that Prism plans.
func TestPrismAgreesWithKarmada(t *testing.T) {
	seen := map[string]int{}
	check(t, 2000, stockWorlds, func(t *rapid.T, w world.World) {
		karmada := newPlane(t, w, prism.ModeObserve)
		controllers := stock.Start(karmada.server)
		race := func(c comparison) {
			c.t, c.seen, c.karmada = t, seen, karmada
			c.before, c.twin = karmada.server.Fork(), karmada.inFullMode()
			karmada.settle(controllers.Round)
			c.rendered = stock.Render(karmada.server)
			c.checkViews()
			c.twin.settle(func() { c.twin.fullRound(c.likeKarmada) })
			c.checkWrites()
		}
		race(comparison{step: "the start"})
		for i, step := range w.History {
			c := comparison{step: fmt.Sprintf("step %d, %s", i+1, step), edited: step.Key(), retrying: controllers.Retrying()}
			karmada.play(step)
			race(c)
		}
	})
	t.Log(seen)
	if given["rapid.checks"] || given["rapid.seed"] {
		return
	}
	for _, outcome := range []string{"Skipped", "Stale", "Unmatched", "Blocked", "Failed", "Suspended", "Drifted", "Pending", "Propagated", "stale claim", "frozen Work"} {
		if seen[outcome] == 0 {
			t.Errorf("no world came to %q, so the suite proves nothing about it", outcome)
		}
	}
}
