package plans

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// trial is a way to move objects, and what speaks against it for each.
type trial struct {
	from *memo.Views
	// actions returns the steps that move some objects.
	actions func([]*engine.Result) []action
	// pointless reports whether an object is better left out, with nothing to say.
	pointless func(shift) bool
	// objection returns a further reason for which an object cannot move.
	objection func(shift) string
}

// withoutHarm plays a trial until every object that it still moves comes through unharmed. One that drops
// out can hold back others, such as the ConfigMap that it needs.
func (p *planner) withoutHarm(
	t trial,
	objects []*engine.Result,
) (after *memo.Views, moving []*engine.Result, stuck []prism.Unmoved, err error) {
	for moving = slices.Clone(objects); ; {
		if after, err = p.play(t.from, t.actions(moving)...); err != nil {
			return nil, nil, nil, err
		}
		count := len(moving)
		moving = slices.DeleteFunc(moving, func(result *engine.Result) bool { return t.pointless(shiftOf(result, after)) })
		if len(moving) < count {
			continue
		}
		harms := p.harms(t, after, moving)
		moving = slices.DeleteFunc(moving, func(result *engine.Result) bool {
			if why := harms[result.Key]; why != "" {
				stuck = append(stuck, unmoved(result, why))
			}
			return harms[result.Key] != ""
		})
		if len(moving) == count {
			return after, moving, stuck, nil
		}
	}
}

// harms returns why each of the moving objects should not, be it for its own sake or another's.
func (p *planner) harms(t trial, after *memo.Views, moving []*engine.Result) map[model.Key]string {
	harms, isMoving := map[model.Key]string{}, sets.New[model.Key]()
	for _, result := range moving {
		isMoving.Insert(result.Key)
		s := shiftOf(result, after)
		harms[result.Key] = cmp.Or(t.objection(s), p.harmTo(s))
	}
	for _, s := range shiftsBetween(t.from, after) {
		if isMoving.Has(s.before.Key) {
			continue
		}
		blame := func(causes []prism.ObjectReference, why string) {
			for _, cause := range causes {
				if key := model.KeyFor(cause); isMoving.Has(key) && why != "" && harms[key] == "" {
					harms[key] = fmt.Sprintf("%s would suffer. %s", s.before.Key, why)
				}
			}
		}
		if s.moves() {
			blame(s.before.View.Status.RequiredBy, p.harmTo(s))
		}
		for _, f := range slices.DeleteFunc(s.introduced(), isBearable) {
			blame(f.Details.Related, f.Message)
		}
	}
	return harms
}

func isBearable(f prism.Finding) bool {
	return f.Severity != prism.SeverityError && !finding.OneOf(finding.DependencyNotPropagated)(f)
}

// harmTo says what a move would do to the object itself. It is empty if that is no harm.
func (p *planner) harmTo(s shift) string {
	if p.unsettled[s.before.Key] || stateOf(s.after) == prism.StateUnknown {
		return "Prism cannot tell what would become of it."
	}
	if unbearable := slices.DeleteFunc(s.introduced(), isBearable); len(unbearable) > 0 {
		return "It would get the finding " + unbearable[0].Reason + ": " + unbearable[0].Message
	}
	for _, c := range s.after.View.Status.Clusters {
		switch {
		case !slices.Contains(s.gaining(), c.Name):
		case health.Down(clusterIn(p.start, c.Name)):
			return "It would go to " + c.Name + ", which is not ready."
		case c.Work != prism.WorkApplied && c.Work != prism.WorkRendered:
			return fmt.Sprintf("It would go to %s, where its Work would be %s.", c.Name, c.Work)
		}
	}
	if running(s.before) > 0 && running(s.after) == 0 && len(s.to) > 0 {
		return "It would run nowhere, as an override sets its replicas to 0 in the clusters that it would be in."
	}
	if isJob(s.before) && s.moves() {
		return "A Job that moves starts again from the beginning. Let it finish."
	}
	return s.dataLoss()
}

// dataLoss reads the manifests, as an override can add a volume.
func (s shift) dataLoss() string {
	kind := s.before.Key.GroupKind()
	for _, c := range s.before.Copies {
		if c.Work == nil || !slices.Contains(s.losing(), c.Cluster) {
			continue
		}
		when, manifest := guard.WhenDeleted, c.Work.Manifest.JSON()
		if s.to.Has(c.Cluster) {
			when = guard.WhenScaled
		}
		if lost := guard.DataLoss(kind, manifest, when); lost != "" && (when == guard.WhenScaled || !c.Work.Preserve) {
			return fmt.Sprintf("%s would lose %s.", c.Cluster, lost)
		}
		ownsClaims := guard.DataLoss(kind, manifest, guard.WhenClusterLost) != ""
		// A claim of the same name in another cluster has another volume.
		mountsClaim := gjson.GetBytes(manifest, "spec.template.spec.volumes.#(persistentVolumeClaim)").Exists()
		isNew := func(cluster string) bool { return !s.from.Has(cluster) }
		if ownsClaims && len(s.gaining()) > 0 || mountsClaim && slices.ContainsFunc(s.gaining(), isNew) {
			return fmt.Sprintf("It would start in %s without its data, as Karmada moves none.", words.Some(s.gaining()))
		}
	}
	return ""
}

// ailing returns the clusters in which an object is unhealthy now, not heard from, or suspended.
func (p *planner) ailing(key model.Key) (clusters []string) {
	result := p.reported.Result(key)
	if result == nil || result.View == nil {
		return nil
	}
	for _, c := range result.View.Status.Clusters {
		leaving := c.Work == prism.WorkEvicting || c.Work == prism.WorkRemoving
		suspended := result.Binding != nil && result.Binding.Suspends(c.Name)
		if !leaving && (c.Health == prism.HealthUnhealthy || suspended || health.Down(clusterIn(p.start, c.Name))) {
			clusters = append(clusters, c.Name)
		}
	}
	return clusters
}

// awaitable reports whether an object can be expected to be healthy in some clusters.
func (p *planner) awaitable(key model.Key, shares model.Shares) bool {
	return !slices.ContainsFunc(p.ailing(key), shares.Has)
}

// awaited returns the objects that a step can wait for in a state.
func (p *planner) awaited(objects []*engine.Result, state *memo.Views) []*engine.Result {
	return slices.DeleteFunc(slices.Clone(objects), func(result *engine.Result) bool {
		then := state.Result(result.Key)
		return stateOf(then) != prism.StatePropagated || !p.awaitable(result.Key, sharesOf(then))
	})
}

func isJob(result *engine.Result) bool {
	return result.Key.Group == "batch" && result.Key.Kind == util.JobKind
}

// stateOf takes a result that may be nil.
func stateOf(result *engine.Result) prism.State {
	if result == nil || result.View == nil {
		return prism.StateUnknown
	}
	return result.View.Status.State
}
