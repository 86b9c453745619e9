package rules

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func (j *judge) minimum(rule *model.Template, field string, unit place.Unit, minimum *int32) finding.List {
	if minimum == nil || !j.countable(rule) {
		return nil
	}
	n, assigned := int(*minimum), j.assigned()
	counted := slices.DeleteFunc(slices.Clone(assigned), func(c *model.Cluster) bool {
		return health.Down(c) || j.idleIn(c.Name)
	})
	has := sets.List(unit.Among(counted))
	if len(has) >= n {
		return j.narrowing(rule, field, unit, n)
	}
	if slices.ContainsFunc(j.routes, (*route).unsettled) {
		return nil
	}
	var first *route
	if len(j.routes) > 0 {
		first = j.routes[0]
	}
	where := "no " + string(unit)
	if len(has) > 0 {
		where = fmt.Sprintf("%s (%s)", count(len(has), unit), words.Some(has))
	}
	return finding.List{j.facts(finding.RuleViolated, rule, field, first).In(namesOf(counted)...).Says(
		"{related} is in %s, and {object} asks for %d: %s.", where, n, j.whyTooFew(first, assigned, unit, n))}
}

// countable is false for an object that is on its way in or out, and for one that only a wildcard would have
// exist in members: many that share a workload's labels or namespace are not meant to leave the control plane.
func (j *judge) countable(rule *model.Template) bool {
	t, d := j.Subject.Template, j.Decision
	unbound := slices.ContainsFunc(j.Subject.Works, sendsUnbound)
	switch {
	case j.reader.AssumesClusters(), d.Outcome == bind.Unknown, d.Outcome == bind.Waits && !d.Usable:
		return false
	case t == nil:
		return unbound
	}
	namesKind := func(s model.Selector) bool { return !model.IsAny(s.Kind) && s.Matches(&t.Meta) }
	return !t.Terminating && (len(j.routes) > 0 || unbound || j.shared != nil || works.Synced(j.Settings, t) ||
		runsPods(t) || slices.ContainsFunc(rule.Rule.Selectors, namesKind))
}

func sendsUnbound(w *model.Work) bool { return !w.Terminating && w.Standalone() }

func runsPods(t *model.Template) bool {
	return t.Group == "batch" || t.Group == "apps" && t.Kind != "ControllerRevision"
}

// assigned returns the clusters that the object is meant to be in, which leaves out those that it is leaving.
func (j *judge) assigned() []*model.Cluster {
	synced := works.Synced(j.Settings, j.Subject.Template)
	return slices.DeleteFunc(slices.Clone(j.reader.Clusters()), func(c *model.Cluster) bool {
		routes := func(rt *route) bool { return rt.clusters.Has(c.Name) }
		sends := func(w *model.Work) bool { return w.Cluster == c.Name && sendsUnbound(w) }
		return !synced && !j.shared.sendsTo(c.Name) && !slices.ContainsFunc(j.routes, routes) &&
			!slices.ContainsFunc(j.Subject.Works, sends)
	})
}

// idleIn reports whether the object is a workload that has no replicas in one of its clusters.
func (j *judge) idleIn(cluster string) bool {
	for _, c := range j.Copies {
		if v := c.Variant; c.Cluster == cluster && v != nil && v.Err == nil && len(v.Steps) > 0 {
			if replicas := gjson.GetBytes(v.Manifest(render.Identity{}).JSON(), "spec.replicas"); replicas.Exists() {
				return replicas.Raw == "0"
			}
		}
	}
	b, i := j.Decision.ToRender(), j.Schedule.Clusters.Index(cluster)
	if i >= 0 && b.Spec.Replicas > 0 && len(b.Spec.Components) <= 1 {
		return j.Schedule.Clusters[i].Replicas == 0
	}
	// An override may give it some, which only its manifests would show.
	return j.scaledToZero() && (!j.Unrendered || len(j.Choice.Overrides) == 0)
}

func (j *judge) scaledToZero() bool {
	b := j.Decision.ToRender()
	if b != nil && b.Spec.ReplicaRequirements != nil && len(b.Spec.Components) == 0 {
		return b.Spec.Replicas == 0
	}
	t := j.Subject.Template
	return t != nil && t.Group == "apps" && gjson.GetBytes(t.JSON, "spec.replicas").Raw == "0"
}

// whyTooFew returns a cause and its fix. first is nil if the object has no route.
func (j *judge) whyTooFew(first *route, assigned []*model.Cluster, unit place.Unit, n int) string {
	those := func(are func(*model.Cluster) bool) string {
		return words.Some(namesOf(slices.DeleteFunc(slices.Clone(assigned), func(c *model.Cluster) bool { return !are(c) })))
	}
	down, idle := those(health.Down), those(func(c *model.Cluster) bool { return j.idleIn(c.Name) })
	bare := those(func(c *model.Cluster) bool { return unit == place.Regions && c.Object.Spec.Region == "" })
	enough := len(unit.Among(assigned)) >= n
	switch {
	case first != nil && j.scaledToZero():
		return "it has no replicas. Scale it up, or list it in the rule's spec.except"
	case enough && down != "":
		return "it is assigned to enough, but " + down + " is not ready. Mend that, or have the object evicted from there"
	case enough:
		return "it has no replicas in " + idle + ". Take out the override that sets them to 0"
	case bare != "":
		return "there is no spec.region on " + bare + ". Set it on the Cluster"
	case j.shared != nil:
		return j.shared.by.String() + " sends it to no more. Add a cluster to its spec.consumerClusters"
	case first == nil && len(assigned) > 0:
		return "only Works without a binding send it anywhere. Add a Work for another " + string(unit) + ", or join one"
	case first == nil:
		return "no policy selects it. Select it with one, or list it in the rule's spec.except"
	case first.reach == nil || first.parent == nil && (j.Schedule.Failed || j.Schedule.Waiting):
		return first.placed() + " is not being scheduled. See " + first.its() + " other findings"
	}
	follows := first.follows()
	if narrowing := first.reach.Narrows(unit, n); narrowing != nil && narrowing.InUse {
		return follows + narrowing.Why + ". " + first.change(narrowing.Field, narrowing.Fix)
	}
	return follows + "the placement allows more than the scheduler has used. See " + first.its() +
		" rejected clusters; once they can take it, a WorkloadRebalancer spreads it again"
}

func (rt *route) follows() string {
	if rt.parent == nil {
		return ""
	}
	return "it follows " + rt.placed() + ", and "
}

// narrowing reports how an object that is in enough units could come to be in too few. It is in the clusters of
// all its routes, so one that is safe will do, and so will several that never give up a cluster.
func (j *judge) narrowing(rule *model.Template, field string, unit place.Unit, n int) finding.List {
	if works.Synced(j.Settings, j.Subject.Template) || j.shared != nil {
		return nil
	}
	var findings finding.List
	kept := sets.New[string]()
	for _, rt := range j.routes {
		if rt.reach == nil || len(rt.clusters) == 0 {
			continue
		}
		narrowing, when := rt.reach.Narrows(unit, n), ""
		if narrowing == nil && rt.awaited != nil {
			narrowing, when = rt.awaited.Narrows(unit, n), ", "+onceApplied
		}
		lowest := j.floorOf(rt.binding)
		shrunk := rt.reach.With(lowest.replicas)
		if lowest.field != "" && lowest.replicas == 0 && rt.parent == nil {
			return finding.List{j.facts(finding.RuleAtRisk, rule, field, nil).Says(
				"{related} will have no replicas when %s sets them to 0, and {object} asks for %s. "+
					"Raise that, or list it in the rule's spec.except.", lowest.field, count(n, unit))}
		}
		if narrowing == nil && lowest.field != "" {
			narrowing, when = shrunk.Narrows(unit, n), fmt.Sprintf(", as %s lets it scale down", lowest.field)
		}
		if rt.awaited == nil {
			kept = kept.Union(shrunk.Keeps(unit))
		}
		if narrowing == nil || len(kept) >= n {
			return nil
		}
		if findings == nil {
			findings = finding.List{j.facts(finding.RuleAtRisk, rule, field, rt).Says(
				"{related} could end in fewer than the %s that {object} asks for%s: %s%s. %s.",
				count(n, unit), when, rt.follows(), narrowing.Why, rt.change(narrowing.Field, narrowing.Fix))}
		}
	}
	return findings
}

func count(n int, unit place.Unit) string {
	if n == 1 {
		return "1 " + string(unit)
	}
	return fmt.Sprintf("%d %ss", n, unit)
}

func namesOf(clusters []*model.Cluster) (names []string) {
	for _, c := range clusters {
		names = append(names, c.Name)
	}
	return names
}
