package plans

import (
	"fmt"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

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
func (p *planner) wayBack(before, open *memo.Views, objects []*engine.Result, rebalancerName string) (phase prism.PlanPhase, err error) {
	var rebalanced, restored []*engine.Result
	former := map[model.Key]model.Shares{}
	for _, result := range objects {
		s := shiftOf(result, open)
		if s.after == nil || s.after.Binding == nil || !s.moves() {
			continue
		}
		var fresh *place.Working
		open.Read(func(r *store.Reader) { fresh = place.Afresh(r, p.engine.Settings, s.after.Binding) })
		// Only a fresh schedule changes the term. It is also the plainer way, where it is sure to give the same split.
		term := result.Binding.Status.SchedulerObservedAffinityName
		switch {
		case s.after.Binding.Status.SchedulerObservedAffinityName != term:
			if fresh.Term() == term {
				rebalanced = append(rebalanced, result)
			}
		case !fresh.ByCapacity && fresh.Clusters.Equal(result.Binding.Spec.Clusters):
			rebalanced = append(rebalanced, result)
		default:
			restored, former[result.Binding.Key] = append(restored, result), result.Binding.Spec.Clusters
		}
	}
	home, err := p.play(open, func(s *controllers.Simulation) {
		s.Rebalance(bindingsOf(rebalanced))
		s.EditBindings(bindingsOf(restored), func(key model.Key, spec *workv1alpha2.ResourceBindingSpec) { spec.Clusters = former[key] })
	})
	if err != nil {
		return phase, err
	}
	for _, result := range objects {
		if s := shiftOf(result, home); s.moves() {
			phase.Stuck = append(phase.Stuck, unmoved(result, notReturned(s)))
		}
	}
	phase.Moves = p.movesBetween(before, home, nil)
	phase.Steps = withCommands([]prism.PlanStep{
		{Title: "Schedule afresh what does not come back by itself", Commands: rebalancer(rebalancerName, rebalanced)},
		{Title: "Restore the splits that a fresh schedule may not give", Commands: each(restored, restore)},
		{Title: "Wait until all is healthy", Commands: waitFor(p.awaited(objects, home))},
	})
	return phase, nil
}

func notReturned(s shift) string {
	why := fmt.Sprintf("It ends in %s, and was in %s.", s.to, s.from)
	if term := s.before.Binding.Status.SchedulerObservedAffinityName; s.after != nil && s.after.Binding != nil &&
		s.after.Binding.Status.SchedulerObservedAffinityName != term {
		why += fmt.Sprintf(" This Karmada would not go back to the clusterAffinities term %q without an edit of the policy.", term)
	}
	return why
}
