package history

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/model"
)

// aftermath is how long a step of Karmada's that Prism did not foresee is still put down to the last cause.
const aftermath = 10 * time.Second

// trail is what an object's last episode leaves to the next.
type trail struct {
	at        time.Time
	causes    causes
	unwatched *prism.Unwatched
	// entry is the name of the one that has their effects so far, if any has.
	entry string
	// owed is set if the Works have yet to follow the causes, and open if anything else may.
	owed, open bool
	// rolling is set if the members have yet to say how the change went.
	rolling bool
	repeats []*repeat
}

func (t *trail) unfinished() bool { return t.owed || t.open || t.rolling }

// blame is what an effect is put down to.
type blame struct {
	causes    causes
	unwatched *prism.Unwatched
	// continues is set if these are the causes of the last episode.
	continues bool
}

// moved reports whether an effect changed what any member is sent.
func moved(effect *prism.Effect) bool {
	return len(effect.Rewritten) > 0 || !reflect.DeepEqual(clustersOf(effect.Before), clustersOf(effect.After))
}

func onlyHealth(effect *prism.Effect) bool {
	before, after := effect.Before, effect.After
	return before != nil && after != nil && !moved(effect) && before.State == after.State && before.Health != after.Health
}

// attribute picks the best of the explanations that there are.
func (r *Recorder) attribute(e *episode, effect *prism.Effect, t *trail, now time.Time) blame {
	own := r.ownCauses(e, effect, now)
	if c := r.origins[origin{namespaceEdit, e.key}]; c != nil && c.Time.After(t.at) && e.began.Sub(c.Time.Time) < aftermath {
		own = own.with(c)
	}
	possible := e.possible.only(func(c *cause) bool { return !c.anonymous })
	if onlyHealth(effect) {
		// Karmada taints a cluster along with the condition that is the cause.
		bears := func(c *cause) bool { return !c.mayOnlyMove() }
		own, possible = own.only(bears), possible.only(bears)
	}
	if len(own) == 0 {
		if own = undone(e); e.unwatched != nil {
			own = own.with(possible...)
		}
	}
	if len(own) == 0 && e.unwatched == nil {
		// A Cluster's edit may change no view until the scheduler acts on it.
		own = r.clusterEdits(effect).only(func(c *cause) bool { return c.Time.After(t.at) })
	}
	if len(own) > 0 || e.unwatched != nil {
		if t.owed && moved(effect) {
			own = own.with(t.causes...)
		}
		return blame{causes: own, unwatched: e.unwatched}
	}

	byMembers := !moved(effect) && len(e.writes) == 0 && e.reported.Len() > 0
	follows := t.owed || t.open || e.began.Sub(t.at) < aftermath
	if byMembers {
		follows = t.rolling
	}
	switch {
	case follows && (len(t.causes) > 0 || t.unwatched != nil):
		return blame{causes: t.causes, unwatched: t.unwatched, continues: true}
	case byMembers:
		return blame{causes: reportsOf(sets.List(e.reported), now)}
	case len(possible) > 0:
		return blame{causes: possible}
	}
	if own = r.clusterEdits(effect); len(own) == 0 && len(e.writes) > 0 {
		own = causes{newCause(e.written, prism.OperationUpdated, "", now)}
		own[0].Manager = prism.ManagedBy
	}
	return blame{causes: own}
}

// clusterEdits are the last edits of the clusters in which an effect changed something.
func (r *Recorder) clusterEdits(effect *prism.Effect) (edits causes) {
	for _, c := range slices.Concat(clustersOf(effect.Before), clustersOf(effect.After)) {
		if last := r.origins[origin{clusterEdit, model.ClusterKey(c.Name)}]; last != nil && differsIn(effect.Before, effect.After, c.Name) {
			edits = edits.with(last)
		}
	}
	return edits
}

// ownCauses are the likely edits, and those that Karmada's steps lead back to.
func (r *Recorder) ownCauses(e *episode, effect *prism.Effect, now time.Time) causes {
	found := r.directCauses(e, now).with(e.possible.only(func(c *cause) bool {
		return c.isOfCluster() && differsIn(effect.Before, effect.After, c.key.Name)
	})...)
	for _, rejected := range statusOf(e.result).RejectedClusters {
		for _, cluster := range rejected.Clusters {
			// The scheduler may drop a tainted cluster only when something else has it look again.
			if rejected.Reason == place.ReasonTaint && differsIn(effect.Before, effect.After, cluster) {
				found = found.with(r.origins.taintOf(cluster, now))
			}
		}
	}
	for key := range e.parents {
		var inherited causes
		if parent := r.episodes[key]; parent != nil {
			inherited = r.directCauses(parent, now)
		}
		if t := r.trails[key]; len(inherited) == 0 && t != nil && (t.owed || t.open || e.began.Sub(t.at) < aftermath) {
			inherited = t.causes
		}
		found = found.with(inherited.only(func(c *cause) bool { return c.isShownWith(e.key) })...)
	}
	return found
}

// directCauses are those that an episode has whatever its effect.
func (r *Recorder) directCauses(e *episode, now time.Time) (found causes) {
	for _, c := range e.likely {
		found = found.with(r.origins.deeper(c))
	}
	for _, cluster := range e.tainted {
		found = found.with(r.origins.taintOf(cluster, now))
	}
	if c := r.origins[origin{rebalancer, e.key}]; c != nil && e.rebalanced {
		found = found.with(c)
	}
	return found.with(reportsOf(e.failed, now)...)
}

// undone returns the deletions of a binding, or else of Works, that the object should still have.
func undone(e *episode) causes {
	if e.result == nil || e.result.Desired == nil {
		return nil
	}
	if ofBinding := e.possible.only(func(c *cause) bool { return c.key == e.result.Desired.Key }); len(ofBinding) > 0 {
		return ofBinding
	}
	return e.possible.only(func(c *cause) bool { return c.isOfWork() && wanted(e.result, c.key) })
}

func wanted(result *engine.Result, work model.Key) bool {
	for _, c := range result.Copies {
		if c.Variant != nil && names.GenerateExecutionSpaceName(c.Cluster) == work.Namespace {
			return true
		}
	}
	return false
}

// reportsOf gives the objects whose episodes end together the same causes, and so one entry.
func reportsOf(clusters []string, now time.Time) (reports causes) {
	for _, name := range clusters {
		reports = reports.with(newCause(model.ClusterKey(name).Reference(), prism.OperationReported, "", now))
	}
	return reports
}

// leave brings a trail up to date with an episode that has ended.
func (t *trail) leave(e *episode, effect *prism.Effect, b blame, entry string, now time.Time) {
	edits := b.causes.only(func(c *cause) bool { return !c.isReport() || moved(effect) })
	switch {
	case b.continues:
		t.entry = cmp.Or(entry, t.entry)
	case entry == "" && len(e.likely) == 0 && e.unwatched == nil:
		return // Nothing came of it, and nothing will.
	case t.owed && !moved(effect):
		// The Works are behind both what came before and this.
		if len(edits) > 0 {
			t.causes, t.entry = t.causes.with(edits...).newest(maxCauses), ""
		}
	default:
		t.causes, t.unwatched, t.entry = edits.newest(maxCauses), b.unwatched, entry
	}
	if t.at = now; e.outdated {
		return
	}
	s := statusOf(e.result)
	lazy := !moved(effect) && e.result != nil && e.result.Policy.Lazy() &&
		slices.ContainsFunc(t.causes, func(c *cause) bool { return c.key == e.result.Policy.Key })
	evicting := slices.ContainsFunc(s.Clusters, func(c prism.TargetCluster) bool { return c.Work == prism.WorkEvicting })
	t.owed = lazy || s.Predicted || s.State == prism.StateDrifted
	t.open = evicting || busy(e.result) || s.State == prism.StateStale
	t.rolling = s.Health == prism.HealthProgressing
}
