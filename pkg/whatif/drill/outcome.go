package drill

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/rules"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

const maxObjects = 200

var worstFirst = []prism.Fate{prism.FateNowhere, prism.FateStranded, prism.FateReduced, prism.FateMoved}

// outcome compares the control plane after a loss with the one before.
func (d *drill) outcome(after *memo.Views, lost sets.Set[string]) prism.DrillOutcome {
	var outcome prism.DrillOutcome
	alive := sets.New[string]()
	for _, cluster := range d.clusters {
		if !lost.Has(cluster.Name) && !health.Down(cluster) {
			alive.Insert(cluster.Name)
			outcome.Survivors = append(outcome.Survivors, d.survivor(after, cluster.Name))
		}
	}
	counts := map[prism.Fate]int32{}
	for _, result := range d.results {
		object := prism.DrillObject{Before: sharesOf(result)}
		if d.unknown[result.Key] != nil || !anyIn(object.Before, lost) {
			continue
		}
		object.Resource, object.After = result.View.Spec.Resource, sharesOf(after.Result(result.Key))
		working := alive
		if broken := d.broken[result.Key]; len(broken) > 0 {
			working = alive.Clone().Delete(broken...)
		}
		object.Fate = fateOf(&object, lost, working)
		object.OnlyCopy, object.DataLost = !anyIn(object.Before, working), losesData(result, lost)
		counts[object.Fate]++
		d.noteQuota(after, result)
		d.assumed = append(d.assumed, result.Assumptions()...)
		outcome.OnlyCopies += oneIf(object.OnlyCopy)
		outcome.DataLost += oneIf(object.DataLost)
		outcome.Objects = append(outcome.Objects, object)
	}
	outcome.Nowhere, outcome.Stranded = counts[prism.FateNowhere], counts[prism.FateStranded]
	outcome.Reduced, outcome.Moved = counts[prism.FateReduced], counts[prism.FateMoved]
	slices.SortStableFunc(outcome.Objects, func(a, b prism.DrillObject) int {
		return cmp.Or(
			cmp.Compare(slices.Index(worstFirst, a.Fate), slices.Index(worstFirst, b.Fate)),
			cmp.Compare(oneIf(b.DataLost), oneIf(a.DataLost)),
			cmp.Compare(oneIf(b.Before[0].Replicas != nil), oneIf(a.Before[0].Replicas != nil)),
		)
	})
	outcome.Objects = outcome.Objects[:min(len(outcome.Objects), maxObjects)]
	d.addViolations(&outcome, after)
	outcome.Survives = outcome.Nowhere+outcome.DataLost+outcome.RulesBroken == 0 &&
		!slices.ContainsFunc(outcome.Survivors, overflows)
	return outcome
}

// addViolations looks at every object, as the scheduler may also move one that was not in a lost cluster.
func (d *drill) addViolations(outcome *prism.DrillOutcome, after *memo.Views) {
	for _, result := range d.results {
		if d.unknown[result.Key] != nil {
			continue
		}
		violations := rules.NewViolations(result.Findings(), after.Result(result.Key).Findings())
		outcome.RulesBroken += oneIf(len(violations) > 0)
		room := maxObjects - len(outcome.Violations)
		outcome.Violations = append(outcome.Violations, violations[:min(len(violations), room)]...)
	}
}

// brokenCopies needs the original views, as a fork has no health. It leaves out an object
// that works nowhere, since no loss makes that worse.
func brokenCopies(v *memo.Views) map[model.Key][]string {
	found := map[model.Key][]string{}
	for _, result := range v.Results() {
		if result.View == nil {
			continue
		}
		var broken []string
		for _, c := range result.View.Status.Clusters {
			if (c.Health == prism.HealthUnhealthy || c.Work == prism.WorkApplyFailed) && ptr.Deref(c.ReadyReplicas, 0) == 0 {
				broken = append(broken, c.Name)
			}
		}
		if len(broken) > 0 && len(broken) < len(result.View.Status.Clusters) {
			found[result.Key] = broken
		}
	}
	return found
}

func overflows(survivor prism.DrillSurvivor) bool {
	return slices.ContainsFunc(survivor.Resources, func(r prism.DrillResource) bool { return r.Overflows })
}

func oneIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// sharesOf returns where an object runs. A Namespace that is only copied everywhere has no binding, and counts for nothing.
func sharesOf(result *engine.Result) (shares []prism.Share) {
	if result == nil || result.View == nil || result.Binding == nil {
		return nil
	}
	for i, c := range result.View.Status.Clusters {
		replicas := cmp.Or(c.ManifestReplicas, c.Replicas)
		leaving := c.Work == prism.WorkRemoving || c.Work == prism.WorkEvicting
		// What cannot be rendered now still runs as it last was.
		neverSent := c.Work == prism.WorkRenderFailed && result.Copies[i].Work == nil
		if !leaving && !neverSent && ptr.Deref(replicas, 1) > 0 {
			shares = append(shares, prism.Share{Cluster: c.Name, Replicas: replicas})
		}
	}
	return shares
}

func anyIn(shares []prism.Share, clusters sets.Set[string]) bool { return sizeIn(shares, clusters) > 0 }

// sizeIn counts the replicas in some clusters, or the copies of what has none.
func sizeIn(shares []prism.Share, clusters sets.Set[string]) (size int32) {
	for _, share := range shares {
		if clusters.Has(share.Cluster) {
			size += ptr.Deref(share.Replicas, 1)
		}
	}
	return size
}

func fateOf(object *prism.DrillObject, lost, alive sets.Set[string]) prism.Fate {
	switch {
	case !anyIn(object.After, alive):
		return prism.FateNowhere
	case anyIn(object.After, lost):
		return prism.FateStranded
	case sizeIn(object.After, alive) > sizeIn(object.Before, alive):
		return prism.FateMoved
	}
	return prism.FateReduced
}

// losesData reads the manifests as well as the template, as an override can add a volume.
func losesData(result *engine.Result, lost sets.Set[string]) bool {
	loses := func(manifest []byte) bool {
		return guard.DataLoss(result.Key.GroupKind(), manifest, guard.WhenClusterLost) != ""
	}
	for i, c := range result.View.Status.Clusters {
		if work := result.Copies[i].Work; lost.Has(c.Name) && work != nil && loses(work.Manifest.JSON()) {
			return true
		}
	}
	return result.Template != nil && loses(result.Template.JSON)
}

func (d *drill) survivor(after *memo.Views, name string) prism.DrillSurvivor {
	survivor := prism.DrillSurvivor{Name: name}
	loads := controllers.Loads(d.before, after, name)
	if len(loads) == 0 {
		d.unmeasured = append(d.unmeasured, name)
	}
	for _, l := range loads {
		if l.Before+l.After == 0 && l.Resource != corev1.ResourceCPU {
			continue
		}
		percent := func(amount int64) int32 {
			return int32(min(math.Ceil(100*float64(amount)/float64(max(l.Allocatable, 1))), 9999))
		}
		survivor.Resources = append(survivor.Resources, prism.DrillResource{
			Name: string(l.Resource), Before: l.Format(l.Before), After: l.Format(l.After), Allocatable: l.Format(l.Allocatable),
			PercentBefore: percent(l.Before), PercentAfter: percent(l.After), Overflows: l.Overflows(),
		})
	}
	return survivor
}
