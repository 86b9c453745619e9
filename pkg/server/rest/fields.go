package rest

import (
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/report"
	"github.com/karmada-prism/prism/pkg/engine/show"
)

// bindingFields select the objects behind the counts of policies, clusters and reports, by the same tests.
var bindingFields = map[string]func(binding, string) bool{
	"status.state":  func(b binding, value string) bool { return string(b.view.Status.State) == value },
	"status.health": func(b binding, value string) bool { return string(b.view.Status.Health) == value },
	"problem":       func(b binding, id string) bool { return slices.Contains(report.ProblemsOf(b.view), id) },

	"cluster": binding.isIn,
	"onlyIn": func(b binding, cluster string) bool {
		return b.isIn(cluster) && show.HoldersOf(b.view, b.lostTouchWith).NoneBut(cluster)
	},
	"clusterHealth": func(b binding, value string) bool {
		name, health, _ := strings.Cut(value, ":")
		return slices.ContainsFunc(b.view.Status.Clusters, func(c prism.TargetCluster) bool { return c.Name == name && string(c.Health) == health })
	},

	"matchedPolicy": byRelation(func(r *show.Relation, _ *prism.EffectiveBindingStatus) bool { return r.Selected }),
	"heldBy":        byRelation(func(r *show.Relation, _ *prism.EffectiveBindingStatus) bool { return r.Held }),
	"lostBy":        byRelation((*show.Relation).Lost),
	"skippedUnder":  byRelation((*show.Relation).Skipped),
	"failedUnder":   byRelation((*show.Relation).Failed),
}

func (b binding) isIn(cluster string) bool {
	return slices.ContainsFunc(b.view.Status.Clusters, func(c prism.TargetCluster) bool { return c.Name == cluster })
}

// lostTouchWith reads an outage from the view itself, as a watch tests a view only when that changes.
func (b binding) lostTouchWith(cluster string) bool {
	// A Namespace that Karmada syncs by itself has no health, and so no finding.
	unheard := func(c prism.TargetCluster) bool {
		return c.Name == cluster && c.Work == prism.WorkUnknown && c.Health == ""
	}
	return slices.ContainsFunc(b.view.Status.Clusters, unheard) || slices.ContainsFunc(b.view.Status.Findings, func(f prism.Finding) bool {
		return f.Reason == finding.ClusterNotReady.Code && f.Details.Object.Name == cluster
	})
}

// byRelation returns a field whose value is the name of a PolicyMatch.
func byRelation(counts func(*show.Relation, *prism.EffectiveBindingStatus) bool) func(binding, string) bool {
	return func(b binding, value string) bool {
		kind, name, _ := strings.Cut(value, ":")
		for r := range b.relations.All() {
			if r.Policy.Name == name && strings.EqualFold(r.Policy.Kind, kind) && counts(r, &b.view.Status) {
				return true
			}
		}
		return false
	}
}
