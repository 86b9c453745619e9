package plans

import (
	"fmt"
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// wayBack plans the return of some objects, as they were at the start, from a state in which nothing bars it
// any more. Its moves count from before, which that state came of.
func (p *planner) wayBack(
	before, open *memo.Views,
	objects []*engine.Result,
	rebalancerName string,
) (phase prism.PlanPhase, err error) {
	var rebalanced []*engine.Result
	var restoring []prism.PlanCommand
	former := map[model.Key]*model.Binding{}
	for _, result := range objects {
		s, b := shiftOf(result, open), result.Binding
		if s.after == nil || s.after.Binding == nil || !s.moves() {
			continue
		}
		var fresh *place.Working
		open.Read(func(r *store.Reader) { fresh = place.Afresh(r, p.engine.Settings, s.after.Binding) })
		// A rebalancer holds whatever changes meanwhile, so it is the way where it is sure to give the same.
		if !fresh.ByCapacity && fresh.Term() == b.Status.SchedulerObservedAffinityName && fresh.Clusters.Equal(b.Spec.Clusters) {
			rebalanced = append(rebalanced, result)
		} else {
			restoring, former[b.Key] = append(restoring, restore(b, s.after.Binding)...), b
		}
	}
	home, err := p.play(open, func(s *controllers.Simulation) {
		s.Rebalance(bindingsOf(rebalanced))
		s.EditBindings(slices.SortedFunc(maps.Keys(former), model.Key.Compare), func(b *model.Binding) {
			was := former[b.Key]
			b.Spec.Clusters, b.Status.SchedulerObservedAffinityName = was.Spec.Clusters, was.Status.SchedulerObservedAffinityName
		})
	})
	if err != nil {
		return phase, err
	}
	for _, result := range objects {
		if s := shiftOf(result, home); s.moves() {
			phase.Stuck = append(phase.Stuck, unmoved(result, fmt.Sprintf("It ends in %s, and was in %s.", s.to, s.from)))
		}
	}
	phase.Moves = p.movesBetween(before, home, nil)
	phase.Steps = withCommands([]prism.PlanStep{
		{Title: "Schedule afresh what does not come back by itself", Commands: rebalancer(rebalancerName, rebalanced)},
		{Title: "Restore the splits that a fresh schedule may not give", Commands: restoring},
		{Title: "Wait until all is healthy", Commands: waitUntil("healthy", p.awaited(objects, home))},
	})
	return phase, nil
}
