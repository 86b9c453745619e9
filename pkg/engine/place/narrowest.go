package place

import (
	"fmt"
	"maps"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
)

// Unit is what is counted of a schedule: its clusters, or their regions.
type Unit policyv1alpha1.SpreadFieldValue

// Values of Unit.
const (
	Clusters = Unit(policyv1alpha1.SpreadByFieldCluster)
	Regions  = Unit(policyv1alpha1.SpreadByFieldRegion)
)

// of is empty for a cluster that counts for nothing.
func (u Unit) of(c *model.Cluster) string {
	if u == Regions {
		return c.Object.Spec.Region
	}
	return c.Name
}

// Among returns the units that some clusters make up.
func (u Unit) Among(clusters []*model.Cluster) sets.Set[string] {
	units := sets.New[string]()
	for _, c := range clusters {
		units.Insert(u.of(c))
	}
	return units.Delete("")
}

// Narrowing is a way in which the scheduler could use too few clusters or regions.
type Narrowing struct {
	// Why is a clause, and Fix one that says what to do in Field.
	Field, Why, Fix string
	// InUse is set if it takes no change of the term.
	InUse bool
}

// Narrows returns how the scheduler could assign the binding to fewer than n units, or nil. It does not count
// the loss of so many clusters that the term in use has fewer than n left, as no schedule would then do. With static
// weights, that is said of the clusters that have one, for as long as any is left.
func (x Reach) Narrows(unit Unit, n int) *Narrowing {
	for _, term := range x.terms {
		if narrowing := x.narrowsIn(term, unit, n); narrowing != nil {
			if narrowing.InUse = term.when == ""; !narrowing.InUse {
				narrowing.Why = term.when + ", " + narrowing.Why
			}
			return narrowing
		}
	}
	return nil
}

// Keeps returns the units that the binding is assigned to whatever happens, until they are lost.
func (x Reach) Keeps(unit Unit) sets.Set[string] {
	clusters := x.terms[0].clusters()
	if weighted, _ := x.byWeight(clusters); len(weighted) > 0 {
		clusters = weighted
	}
	units := unit.Among(clusters)
	if len(x.terms) > 1 || len(units) == 0 || x.Narrows(unit, len(units)) != nil {
		return nil
	}
	return units
}

func (x Reach) narrowsIn(term reachableTerm, unit Unit, n int) *Narrowing {
	spec, all := &x.binding.Spec, term.clusters()
	byCluster, byRegion := x.spreadBy(Clusters), x.spreadBy(Regions)
	if len(all) < max(1, byCluster.MinGroups) || len(Regions.Among(all)) < byRegion.MinGroups {
		return nil // The scheduler never succeeds with this term.
	}
	if has := len(unit.Among(all)); has < n {
		why := fmt.Sprintf("the affinity has only %d", has)
		return narrows(term.groups[0].field, why, "select at least %d %ss", n, unit)
	}
	if !x.picksEnough(all, unit, n) {
		return narrows("spec.placement.spreadConstraints", "the spread constraints let the scheduler pick fewer",
			"have one with spreadByField: %s, minGroups: %d and at least as many maxGroups", unit, n)
	}
	const strategy = "spec.placement.replicaScheduling"
	switch {
	case !assignsReplicas(spec), len(term.groups) == 1 && alwaysRescheduled(spec):
		return nil
	case n == 1 && !slices.ContainsFunc(all, func(c *model.Cluster) bool { return unit.of(c) == "" }):
		return nil
	case len(term.groups) > 1 || !weighsStatically(spec.Placement):
		why := "the replicas go by free capacity, so a failover or a rebalance can put all of them in one cluster"
		if byCluster.MinGroups > 1 || byRegion.MinGroups > 1 {
			why += ", as spread constraints only pick the candidates"
		}
		if len(term.groups) > 1 {
			return narrows(term.groups[0].field, why, "take out overflowAffinities, and use static weights or Duplicated")
		}
		return narrows(strategy, why, "use static weights or Duplicated")
	}
	weighted, others := x.byWeight(all)
	if len(weighted) > 0 && len(unit.Among(weighted)) < n {
		return narrows(strategy, "too few clusters have a weight", "give a weight to at least %d %ss", n, unit)
	}
	needed := max(x.replicasToSpan(weighted, unit, n), x.replicasToSpan(others, unit, n))
	if int64(spec.Replicas) >= needed {
		return nil
	}
	why := fmt.Sprintf("with replicas: %d, a cluster's share can round to none", spec.Replicas)
	if len(spec.Placement.SpreadConstraints) > 0 && DividesStatically(spec.Placement) {
		why += ", and with static weights the scheduler ignores spreadConstraints"
	}
	return narrows(strategy, why, "use Duplicated, or else run at least %d replicas", needed)
}

func narrows(field, why, fix string, args ...any) *Narrowing {
	return &Narrowing{Field: field, Why: why, Fix: fmt.Sprintf(fix, args...)}
}

// spreadBy returns the constraint that the scheduler heeds for a unit. Its SpreadByField is empty if there is none.
func (x Reach) spreadBy(unit Unit) policyv1alpha1.SpreadConstraint {
	placement := x.binding.Spec.Placement
	for _, c := range placement.SpreadConstraints {
		if Unit(c.SpreadByField) == unit && !DividesStatically(placement) {
			return c
		}
	}
	return policyv1alpha1.SpreadConstraint{}
}

// picksEnough reports whether the spread constraints pick n units from any of these clusters that have as many.
// By cluster, the scheduler picks maxGroups clusters. By region, it picks as few regions as meet both minGroups,
// one cluster of each, and then further ones of those regions up to the maxGroups of clusters.
func (x Reach) picksEnough(all []*model.Cluster, unit Unit, n int) bool {
	byCluster, byRegion := x.spreadBy(Clusters), x.spreadBy(Regions)
	tooFew := mostIn(n-1, unit, all, func(*model.Cluster) int64 { return 1 })
	switch {
	case byRegion.SpreadByField == "":
		return byCluster.SpreadByField == "" || int64(byCluster.MaxGroups) > tooFew
	case byRegion.MinGroups >= n:
		return true
	case unit == Regions:
		return int64(byCluster.MinGroups) > tooFew
	}
	return byCluster.MaxGroups >= n && (byCluster.MinGroups >= n || len(Regions.Among(all)) <= byRegion.MinGroups)
}

// replicasToSpan returns how many it takes for static weights to reach n units, whichever of the clusters are left.
// At worst, those of n-1 units are left with one other, which waits for its first replica.
func (x Reach) replicasToSpan(pool []*model.Cluster, unit Unit, n int) (replicas int64) {
	if len(unit.Among(pool)) < n {
		return 0
	}
	weights := map[*model.Cluster]int64{}
	for _, c := range pool {
		weights[c] = max(1, x.weightOf(c))
	}
	for _, last := range pool {
		// Karmada divides by Webster's method: a cluster's next replica ranks by its weight over 1, 3, 5 and so on.
		// A tie goes to the one with fewer, and then by a name, which is taken to go against the last.
		ahead := func(c *model.Cluster) int64 {
			if unit.of(c) == unit.of(last) || weights[c] < weights[last] {
				return 0
			}
			return max(1, ((weights[c]-1)/weights[last]+1)/2)
		}
		if unit.of(last) != "" {
			replicas = max(replicas, mostIn(n-1, unit, pool, ahead)+1)
		}
	}
	return replicas
}

// mostIn returns the greatest sum that the clusters of n units have, together with those that count for none.
func mostIn(n int, unit Unit, clusters []*model.Cluster, value func(*model.Cluster) int64) int64 {
	sums := map[string]int64{}
	for _, c := range clusters {
		sums[unit.of(c)] += value(c)
	}
	most := sums[""]
	delete(sums, "")
	for _, sum := range slices.Sorted(maps.Values(sums))[max(0, len(sums)-n):] {
		most += sum
	}
	return most
}
