package plans

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/karmada-io/karmada/pkg/util/helper"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// A NoExecute taint would be shorter, but it needs switches that are off by default, also evicts what has
// nowhere to go, and deletes an old copy after a time whether or not the new one runs. So a drain cordons
// the cluster, and gives each binding the eviction task that Karmada would, held until the plan ends it.

// drain is the plan for one cluster.
type drain struct {
	*planner
	cluster *model.Cluster
	// evicted are the objects that the plan evicts, and carried the dependencies that leave with them.
	evicted, carried []*engine.Result
	// underWay have a task from an earlier plan, whose steps were not all taken.
	// finishing is the same if all of those can be finished, and otherwise empty.
	underWay, finishing []*engine.Result
	// refusals are the scheduler's during the evictions. Once a task ends, it may be content with the old cluster again.
	refusals map[model.Key]string
}

func (p *planner) drain(name string, status *prism.PlacementPlanStatus) error {
	d := &drain{planner: p, cluster: clusterIn(p.start, name), refusals: map[model.Key]string{}}
	if d.cluster == nil {
		return p.noSuchCluster(name)
	}
	cordoned, err := p.play(p.start, d.setTaints(cordonedTaints(d.cluster)))
	if err != nil {
		return err
	}
	forward := &status.Forward
	candidates := d.sortOut(cordoned, forward)
	d.judgeUnderWay(forward)
	t := trial{from: cordoned, actions: d.evictions, pointless: needsNoMove, objection: d.objection}
	drained, evicted, stuck, err := p.withoutHarm(t, candidates)
	if err != nil {
		return err
	}
	d.evicted, forward.Stuck = evicted, append(forward.Stuck, stuck...)
	d.noteOthers(cordoned, drained, forward)
	forward.Moves, forward.Steps = p.movesBetween(p.start, drained, d.waitsForReplacements), d.steps(drained)
	d.noteTolerations(forward.Moves)
	if status.CallsOff = len(d.underWay) > 0; status.CallsOff {
		status.Back, err = d.callingOff()
	} else {
		status.Back, err = d.back(drained)
	}
	return err
}

func (p *planner) noSuchCluster(name string) error {
	var names []string
	p.start.Read(func(r *store.Reader) {
		for _, c := range r.Clusters() {
			names = append(names, c.Name)
		}
	})
	return apierrors.NewBadRequest(fmt.Sprintf("there is no cluster named %q%s", name, words.Suggest(name, slices.Values(names))))
}

// sortOut returns the objects that the scheduler has put in the cluster, and that could be evicted.
func (d *drain) sortOut(cordoned *memo.Views, phase *prism.PlanPhase) (candidates []*engine.Result) {
	for _, result := range cordoned.Results() {
		b := result.Binding
		switch {
		case result.View == nil, b == nil && result.Policy == nil && !result.Undecided():
		case b != nil && d.ownTask(b) >= 0:
			d.underWay = append(d.underWay, result)
		case b != nil && len(sharesOf(result)) > 0 && !sharesOf(result).Has(d.cluster.Name):
		case !d.follows(result), b == nil, !b.Spec.TargetContains(d.cluster.Name), b.Spec.Placement == nil, hasFinished(result):
		case len(b.Spec.GracefulEvictionTasks) > 0:
			phase.Stuck = append(phase.Stuck, unmoved(result, "Another eviction of it is under way. Plan again once that has ended."))
		default:
			candidates = append(candidates, result)
		}
	}
	return candidates
}

func hasFinished(result *engine.Result) bool {
	return isJob(result) && !slices.ContainsFunc(result.Copies, func(c works.Copy) bool {
		return c.Work == nil || !c.Work.Exchange.Report.Complete && !c.Work.Exchange.Report.Failed
	})
}

// needsNoMove is true of an object without replicas that no other cluster would get in this one's place. It
// does no harm where it is, and what stays may need it.
func needsNoMove(s shift) bool {
	b := s.before.Binding
	return !b.Spec.IsWorkload() && s.after != nil && s.after.Binding != nil &&
		beyond(s.after.Binding.Spec.Clusters, b.Spec.Clusters) == nil
}

func (d *drain) objection(s shift) string {
	b, name := s.before.Binding, d.cluster.Name
	ailing := d.ailing(s.before.Key)
	isWell := !slices.Contains(ailing, name)
	switch {
	case d.refusals[s.before.Key] != "":
		return "No other cluster would take it: " + d.refusals[s.before.Key] + "."
	case s.after != nil && s.after.Binding != nil && s.after.Binding.Spec.TargetContains(name):
		return "The scheduler would keep it there: its placement tolerates the cordon, or the scheduler does not act on it."
	case len(s.to) == 0, b.Divides() && util.GetSumOfReplicas(s.to) < util.GetSumOfReplicas(s.from):
		return "The scheduler would not place it elsewhere."
	case isWell && !slices.ContainsFunc(s.to, func(t workv1alpha2.TargetCluster) bool { return !slices.Contains(ailing, t.Name) }):
		return "This is its only copy that is known to work."
	case isWell && len(s.gaining()) > 0 && !d.awaitable(s.before.Key, s.to):
		return "It is not healthy in " + words.Some(ailing) + ", so no wait could confirm its replacements."
	case isWell && stateOf(s.after) != prism.StatePropagated:
		return cmp.Or(d.harmTo(s), "It is "+string(stateOf(s.after))+", so no wait for it would end. See kubectl prism explain.")
	case b.Preserves():
		return "It has preserveResourcesOnDeletion, so its pods would go on running there, out of Karmada's hands."
	}
	return ""
}

// noteOthers finds the dependencies that leave with their parents, and lists all that stays without being stuck.
func (d *drain) noteOthers(cordoned, drained *memo.Views, phase *prism.PlanPhase) {
	told := sets.New(bindingsOf(slices.Concat(d.evicted, d.underWay))...)
	stuck := sets.New[prism.ObjectReference]()
	for _, object := range phase.Stuck {
		stuck.Insert(object.Resource)
	}
	for _, s := range shiftsBetween(cordoned, drained) {
		switch name := d.cluster.Name; {
		case !s.from.Has(name), stateOf(s.before) == prism.StateUnknown:
		case told.Has(s.before.Binding.Key), stuck.Has(s.before.View.Spec.Resource):
		case !s.to.Has(name):
			d.carried = append(d.carried, s.before)
		case hasFinished(s.before):
			phase.Staying = append(phase.Staying, unmoved(s.before, "It has finished."))
		case len(s.to) == 1:
			phase.Staying = append(phase.Staying, unmoved(s.before, "It has no replicas to move, and this is its only copy."))
		default:
			phase.Staying = append(phase.Staying, unmoved(s.before, "It has no replicas to move, and other clusters have it too."))
		}
	}
}

func (d *drain) waitsForReplacements(s shift, cluster string) bool {
	return cluster == d.cluster.Name && !purgesFirst(s.before.Binding) && d.awaitable(s.before.Key, s.to)
}

// evictions plays what steps does.
func (d *drain) evictions(objects []*engine.Result) []action {
	return []action{
		func(s *controllers.Simulation) {
			s.EditBindings(bindingsOf(objects), func(b *model.Binding) {
				b.Spec.GracefulEvictionTasks = append(b.Spec.GracefulEvictionTasks, d.task(b))
				if dividesReplicas(&b.Spec) {
					b.Spec.RemoveCluster(d.cluster.Name)
				}
			})
		},
		func(s *controllers.Simulation) {
			for _, result := range objects {
				d.refusals[result.Key] = refusalOf(s.Views().Result(result.Key))
			}
		},
		d.endTasks(slices.Concat(objects, d.finishing)),
	}
}

func (d *drain) endTasks(objects []*engine.Result) action {
	return func(s *controllers.Simulation) {
		s.EditBindings(bindingsOf(objects), func(b *model.Binding) {
			b.Spec.GracefulEvictionTasks = slices.DeleteFunc(b.Spec.GracefulEvictionTasks, d.isOwn)
		})
	}
}

func (d *drain) steps(drained *memo.Views) []prism.PlanStep {
	placed, carried := d.byRole(d.finishing)
	name, placed, carried := d.cluster.Name, inStartingOrder(append(placed, d.evicted...)), append(carried, d.carried...)
	awaited := waitUntil("healthy", d.awaited(placed, drained))
	steps := []prism.PlanStep{
		{Title: "Cordon " + name + ", so that nothing new goes there", Commands: cordon(d.cluster)},
		{Title: "Keep the dependencies there for as long as their workloads run", Commands: each(d.carried, d.hold)},
		{Title: "Start the replacements", Commands: each(inStartingOrder(d.evicted), d.evict)},
		{Title: "Wait until they are healthy", Commands: awaited},
		{Title: "Remove the old copies", Commands: each(slices.Concat(reversed(placed), carried), d.release)},
	}
	if !health.Down(d.cluster) {
		steps = append(steps, prism.PlanStep{Title: "Wait until they are gone", Commands: awaited})
	}
	return withCommands(steps)
}

// inStartingOrder puts workloads after what they may need.
func inStartingOrder(objects []*engine.Result) []*engine.Result {
	isWorkload := func(result *engine.Result) bool { return result.Binding.Spec.IsWorkload() }
	return slices.Concat(
		slices.DeleteFunc(slices.Clone(objects), isWorkload),
		slices.DeleteFunc(slices.Clone(objects), func(result *engine.Result) bool { return !isWorkload(result) }))
}

func reversed(objects []*engine.Result) []*engine.Result {
	objects = slices.Clone(objects)
	slices.Reverse(objects)
	return objects
}

// back brings home what the drain moved.
func (d *drain) back(drained *memo.Views) (phase prism.PlanPhase, err error) {
	open, err := d.play(drained, d.reopen())
	if err != nil {
		return phase, err
	}
	phase, err = d.wayBack(drained, open, d.evicted, "undrain-"+d.cluster.Name)
	phase.Steps = append(reopening(d.cluster, 0), phase.Steps...)
	return phase, err
}

// noteTolerations adds a risk to the moves of what the cordon does not keep out.
func (d *drain) noteTolerations(moves []prism.Move) {
	for i := range moves {
		b := d.start.Result(model.KeyFor(moves[i].Resource)).Binding
		if b == nil || b.Spec.Placement == nil || !b.Spec.TargetContains(d.cluster.Name) {
			continue
		}
		if tolerated, _ := helper.GetMatchingTolerations(
			[]corev1.Taint{cordonTaint},
			b.Spec.Placement.ClusterTolerations,
		); tolerated {
			moves[i].Risks = append(moves[i].Risks, prism.Risk{Type: prism.RiskMayReturn, Cluster: d.cluster.Name,
				Message: "Its placement tolerates the cordon, so replicas may go there again when it is next scheduled."})
		}
	}
}
