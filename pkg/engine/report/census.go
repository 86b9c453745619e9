package report

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// states are in the order of how much they ask of someone.
var states = []prism.State{
	prism.StateFailed, prism.StateBlocked, prism.StateUnknown, prism.StateOrphaned, prism.StateStale, prism.StateDrifted,
	prism.StateSuspended, prism.StatePending, prism.StatePropagated, prism.StateControlPlane, prism.StateUnmatched, prism.StateSkipped,
}

// census counts objects by state and by health, worst first.
func census(views []prism.EffectiveBinding) (byState []prism.StateCount, byHealth []prism.HealthCount) {
	inState, inHealth := map[prism.State]int32{}, map[prism.Health]int32{}
	for i := range views {
		inState[views[i].Status.State]++
		inHealth[views[i].Status.Health]++
	}
	delete(inHealth, "")
	for state, objects := range inState {
		byState = append(byState, prism.StateCount{State: state, Objects: objects})
	}
	for health, objects := range inHealth {
		byHealth = append(byHealth, prism.HealthCount{Health: health, Objects: objects})
	}
	slices.SortFunc(byState, func(a, b prism.StateCount) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	slices.SortFunc(byHealth, func(a, b prism.HealthCount) int { return b.Health.Rank() - a.Health.Rank() })
	return byState, byHealth
}
