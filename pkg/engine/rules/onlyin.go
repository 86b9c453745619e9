package rules

import (
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// maxRoutes bounds those that are named for one cluster. A Secret may have hundreds of parents.
const maxRoutes = 3

const goesTo = "{related} goes to {clusters}, which {object} forbids: "

// split returns the clusters that a rule allows, and those that it forbids. A rule is Prism's, so it reads the
// same on every version of Karmada. Of clusters that are known by name alone, only a list of names can tell.
func split(r *store.Reader, onlyIn *policyv1alpha1.ClusterAffinity) (allowed []string, forbidden []*model.Cluster) {
	if r.AssumesClusters() && (onlyIn.LabelSelector != nil || onlyIn.FieldSelector != nil) {
		return nil, nil
	}
	for _, c := range r.Clusters() {
		if karmada.Linked.Selects(onlyIn, c.Object) {
			allowed = append(allowed, c.Name)
		} else {
			forbidden = append(forbidden, c)
		}
	}
	return allowed, forbidden
}

func (j *judge) onlyIn(rule *model.Template) finding.List {
	if rule.Rule.OnlyIn == nil {
		return nil
	}
	allowed, forbidden := split(j.reader, rule.Rule.OnlyIn)
	limit := "select only clusters that the rule allows, of which there is none yet"
	if len(allowed) > 0 {
		limit = "select only clusters that the rule allows: " + words.Some(allowed)
	}
	var found finding.ByCluster
	for _, c := range forbidden {
		sending := slices.DeleteFunc(slices.Clone(j.routes), func(rt *route) bool { return !rt.clusters.Has(c.Name) })
		for _, rt := range sending[:min(len(sending), maxRoutes)] {
			found.Add(c.Name, j.facts(finding.RuleViolated, rule, onlyInField, rt), goesTo+"%s.", rt.howItGoes(c, limit))
		}
		j.addUnbound(&found, j.facts(finding.RuleViolated, rule, onlyInField, nil), c.Name, len(sending) > 0)
		if len(sending) == 0 && j.shared.sendsTo(c.Name) {
			j.addShared(&found, rule, c.Name, limit)
		}
		j.addRisks(&found, rule, c, forbidden, limit)
	}
	return found.List()
}

// howItGoes says why a route has a cluster, and what ends that.
func (rt *route) howItGoes(c *model.Cluster, limit string) string {
	how, alternative := "its placement sends it there", ""
	if rt.parent != nil {
		how, alternative = rt.placed()+" takes it along", ". Or give those clusters another object to depend on"
	}
	var way place.Way
	if ways := waysTo(rt.reach, c); len(ways) > 0 {
		way = ways[0]
	}
	switch {
	case rt.policy == nil:
	case rt.awaited != nil && len(waysTo(rt.awaited, c)) == 0:
		how = fmt.Sprintf("%s, which %s no longer does", how, rt.policy.Key)
		if !rt.policy.Lazy() {
			return fmt.Sprintf("%s. If that lasts, %s other findings say what holds the policy back", how, rt.its())
		}
		return fmt.Sprintf("%s. That policy is Lazy, so edit %s to have it applied", how, rt.placed())
	case !way.InUse:
		return fmt.Sprintf("%s, by a schedule that %s would no longer give. The scheduler does not look again by itself, "+
			"so list %s in a WorkloadRebalancer", how, rt.policy.Key, rt.placed())
	}
	return how + ". " + rt.change(way.Field, limit) + alternative
}

func waysTo(reach *place.Reach, c *model.Cluster) []place.Way {
	if reach == nil {
		return nil
	}
	return reach.WaysTo(c)
}

// addUnbound reports what puts the object in a cluster, or keeps it there, beside its routes.
func (j *judge) addUnbound(found *finding.ByCluster, facts finding.Facts, cluster string, routed bool) {
	const withContent = "which deletes all that the Namespace holds there"
	if works.Synced(j.Settings, j.Subject.Template) {
		found.Add(cluster, facts, goesTo+"Karmada's namespace controller creates it in every member. Label it %s=true, "+
			"select it with a policy, and delete its Works for those clusters, "+withContent+".",
			policyv1alpha1.NamespaceSkipAutoPropagationLabel)
		return
	}
	for _, w := range j.Subject.Works {
		switch b := j.Decision.Current; {
		case w.Cluster != cluster || routed:
		case w.Standalone() && j.Subject.Key.IsNamespace():
			found.Add(cluster, facts, goesTo+"its Work %s has no binding. Delete that Work, "+withContent+".", w.Name)
		case w.Standalone():
			found.Add(cluster, facts, goesTo+"the Work %s has no binding, and sends it there. "+
				"Delete that Work, or whatever makes it.", w.Name)
		case j.Unrendered || w.BindingID() == "":
		case b != nil && works.Evicting(b, cluster):
			found.Add(cluster, facts, "{related} is still in {clusters}, which {object} forbids: a graceful eviction keeps "+
				"it there until its other copies are healthy. To end that now, empty spec.gracefulEvictionTasks of %s.", b.Key)
		default:
			kept := ""
			if w.Preserve {
				kept = " It preserves the object, so delete that in the member too."
			}
			found.Add(cluster, facts, "{related} is still in {clusters}, which {object} forbids: its Work %s has not gone. "+
				"If that lasts, delete the Work, and see that the cluster is ready.%s", w.Name, kept)
		}
	}
}

func (j *judge) addShared(found *finding.ByCluster, rule *model.Template, cluster, limit string) {
	const fix = "In spec.providerClusters and spec.consumerClusters of {related2}, %s."
	if j.Settings.Gates.Enabled(karmada.MultiClusterService) {
		found.Add(cluster, j.facts(finding.RuleViolated, rule, onlyInField, nil).With(j.shared.by),
			goesTo+"{related2} sends it there. "+fix, limit)
		return
	}
	found.Add(cluster, j.facts(finding.RuleAtRisk, rule, onlyInField, nil).With(j.shared.by),
		"{related} goes to {clusters}, which {object} forbids, if the feature gate %s is on, which Prism was not told. "+
			fix, karmada.MultiClusterService, limit)
}

// addRisks reports the ways to a forbidden cluster. It leaves out an affinity by which the rule is violated already.
func (j *judge) addRisks(
	found *finding.ByCluster, rule *model.Template, c *model.Cluster, forbidden []*model.Cluster, limit string,
) {
	named := 0
	for _, rt := range j.routes {
		ways, awaited := waysTo(rt.reach, c), waysTo(rt.awaited, c)
		if len(ways)+len(awaited) == 0 {
			continue
		}
		violated := slices.ContainsFunc(forbidden, func(other *model.Cluster) bool { return rt.clusters.Has(other.Name) })
		ways = slices.DeleteFunc(ways, func(way place.Way) bool { return violated && way.InUse })
		if len(ways) == 0 && len(awaited) > 0 && !violated {
			ways = []place.Way{{Field: awaited[0].Field, When: onceApplied}}
		}
		if len(ways) == 0 {
			continue
		}
		if named++; named > maxRoutes {
			return
		}
		follows := ""
		if rt.parent != nil {
			follows = " follow " + rt.placed() + ", and"
		}
		for _, way := range ways {
			found.Add(c.Name, j.facts(finding.RuleAtRisk, rule, onlyInField, rt),
				"{related} could%s go to {clusters}, which {object} forbids, %s. %s.",
				follows, way.When, rt.change(way.Field, limit))
		}
	}
}

const onceApplied = "once Karmada applies the present placement of the policy, as it may on a restart"
