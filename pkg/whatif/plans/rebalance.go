package plans

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

func (p *planner) rebalance(scope *prism.RebalanceScope) (forward, back prism.PlanPhase, err error) {
	candidates, err := p.inScope(scope)
	if err != nil {
		return forward, back, err
	}
	t := trial{
		from: p.start,
		actions: func(objects []*engine.Result) []action {
			return []action{func(s *controllers.Simulation) { s.Rebalance(bindingsOf(objects)) }}
		},
		pointless: func(s shift) bool { return !s.moves() && (refusalOf(s.after) == "" || refusalOf(s.before) != "") },
		objection: func(s shift) string {
			if refusalOf(s.after) != "" {
				return "A fresh schedule would fail: " + refusalOf(s.after) + "."
			}
			return ""
		},
	}
	after, moving, stuck, err := p.withoutHarm(t, candidates)
	if err != nil {
		return forward, back, err
	}
	forward = prism.PlanPhase{Moves: p.movesBetween(p.start, after, nil), Stuck: stuck, Steps: withCommands([]prism.PlanStep{
		{Title: "Schedule them afresh", Commands: rebalancer("rebalance", moving)},
		{Title: "Wait until they are healthy", Commands: waitUntil("healthy", p.awaited(moving, after))},
	})}
	back, err = p.wayBack(after, after, moving, "rebalance")
	return forward, back, err
}

// inScope returns the objects that the scheduler places. One that is named must be such.
func (p *planner) inScope(scope *prism.RebalanceScope) (objects []*engine.Result, err error) {
	named := sets.New[model.Key]()
	for _, reference := range scope.Objects {
		key := model.KeyFor(reference)
		switch result := p.start.Result(key); {
		case result == nil || result.View == nil:
			return nil, apierrors.NewBadRequest(fmt.Sprintf("%s was not found", key))
		case !isPlaced(result) && p.follows(result):
			return nil, apierrors.NewBadRequest(fmt.Sprintf("no policy places %s, so the scheduler does not either", key))
		}
		named.Insert(key)
	}
	for _, result := range p.start.Results() {
		wanted := (scope.Namespace == "" || scope.Namespace == result.Key.Namespace) && (len(named) == 0 || named.Has(result.Key))
		if wanted && result.View != nil && (isPlaced(result) || result.Undecided()) && p.follows(result) && !hasFinished(result) {
			objects = append(objects, result)
		}
	}
	return objects, nil
}

func isPlaced(result *engine.Result) bool {
	return result.Binding != nil && result.Binding.Spec.Placement != nil && !result.Binding.Terminating
}
