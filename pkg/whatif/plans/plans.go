// Package plans works out how to drain a cluster or to rebalance objects. It plays the very steps that it
// returns on a copy of the control plane, and leaves out the objects that they would harm.
package plans

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/redact"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Run plans on v, which it leaves as it is. The interpreter, if any, replaces that of v's engine. gaps bear on every answer.
func Run(
	ctx context.Context, v *memo.Views, spec prism.PlacementPlanSpec, interpreter engine.Interpreter, gaps []prism.Gap,
) (status prism.PlacementPlanStatus, err error) {
	if (spec.Drain == "") == (spec.Rebalance == nil) {
		return status, apierrors.NewBadRequest("set one of spec.drain and spec.rebalance")
	}
	p := &planner{ctx: ctx, reported: v, engine: *v.Engine(), gaps: gaps, unsettled: map[model.Key]bool{}}
	p.engine.Interpreter = cmp.Or(interpreter, p.engine.Interpreter)
	if p.start, err = p.play(v); err != nil {
		return status, err
	}
	p.undecided = controllers.UndecidedIn(p.start)
	scope := engine.Scope{Selectors: engine.AllPolicies}
	if spec.Drain != "" {
		err = p.drain(spec.Drain, &status)
	} else {
		scope.Namespace = spec.Rebalance.Namespace
		status.Forward, status.Back, err = p.rebalance(spec.Rebalance)
	}
	status.Gaps = verdict.Merge(p.gaps, p.start.Unseen(scope))
	status.Verdict = verdict.Of(
		len(status.Forward.Stuck) > 0 || slices.ContainsFunc(status.Forward.Moves, doesNotFit),
		status.Gaps,
	)
	status.Assumptions = p.assumptions()
	Describe(&status, nil)
	return status, err
}

// Allowed refuses a caller who may not get all the bindings in question, as the steps quote them.
func Allowed(spec prism.PlacementPlanSpec, may redact.Access) error {
	namespace := ptr.Deref(spec.Rebalance, prism.RebalanceScope{}).Namespace
	namespaced := model.Key{Group: workv1alpha2.GroupName, Kind: karmada.KindResourceBinding, Namespace: namespace}
	if may.Allows(namespaced) && may.Allows(model.BindingKey(namespace, "")) {
		return nil
	}
	return apierrors.NewForbidden(prism.Resource("placementplans"), "",
		errors.New("a plan's steps quote ResourceBindings and ClusterResourceBindings, and you may not get all those that it covers"))
}

type planner struct {
	ctx    context.Context
	engine engine.Engine
	// reported has what members report. start is the same control plane once it has settled.
	reported, start *memo.Views
	undecided       controllers.Undecided
	unsettled       map[model.Key]bool
	gaps            []prism.Gap
	// assumed holds the defaults that moved objects rest on, and unmeasured the clusters that gain and report no capacity.
	assumed, unmeasured []string
	gains               bool
}

// action is what one step does to a simulation.
type action = func(*controllers.Simulation)

// play returns a copy of a state after some actions, each of which has settled before the next.
func (p *planner) play(from *memo.Views, actions ...action) (*memo.Views, error) {
	s := controllers.Fork(from, p.engine)
	for _, act := range append(actions, func(*controllers.Simulation) {}) {
		act(s)
		unsettled, err := s.Converge(p.ctx)
		if err != nil {
			return nil, err
		}
		maps.Copy(p.unsettled, unsettled)
	}
	return s.Views(), nil
}

// follows reports whether Prism can tell what becomes of an object. If not, it notes the gap.
func (p *planner) follows(result *engine.Result) bool {
	gaps := verdict.OnOutcome(&result.View.Status)
	switch {
	case p.unsettled[result.Key]:
		gaps = []prism.Gap{controllers.Unsettled.On(result.View.Spec.Resource)}
	case p.undecided.Unplaced[result.Key]:
		gaps = p.undecided.Gaps(result)
	case len(gaps) == 0:
		p.gaps = append(p.gaps, p.undecided.Gaps(result)...)
	}
	p.gaps = append(p.gaps, gaps...)
	return len(gaps) == 0
}

func (p *planner) assumptions() []string {
	assumed := slices.Compact(slices.Sorted(slices.Values(p.assumed)))
	if p.gains {
		assumed = append(assumed, "Room is by each Cluster's totals as they are now, with no estimator to place each pod, "+
			"so a split that follows free room may differ.")
	}
	if unmeasured := slices.Compact(slices.Sorted(slices.Values(p.unmeasured))); len(unmeasured) > 0 {
		assumed = append(assumed, "There is room in "+words.Few(unmeasured)+", of which no capacity is known.")
	}
	return assumed
}

func clusterIn(v *memo.Views, name string) (cluster *model.Cluster) {
	v.Read(func(r *store.Reader) { cluster = r.Cluster(name) })
	return cluster
}

// bindingsOf returns the keys of the bindings of some results.
func bindingsOf(results []*engine.Result) (keys []model.Key) {
	for _, result := range results {
		keys = append(keys, result.Binding.Key)
	}
	return keys
}

func unmoved(result *engine.Result, why string) prism.Unmoved {
	return prism.Unmoved{Resource: result.View.Spec.Resource, Message: why}
}
