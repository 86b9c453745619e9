package place

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// staticWeight returns the highest that a placement's staticWeightList gives a cluster.
func staticWeight(
	version karmada.Version,
	placement *policyv1alpha1.Placement,
	cluster *clusterv1alpha1.Cluster,
) (weight int64) {
	preference := ptr.Deref(placement.ReplicaScheduling.WeightPreference, policyv1alpha1.ClusterPreferences{})
	for i := range preference.StaticWeightList {
		if entry := &preference.StaticWeightList[i]; version.Selects(&entry.TargetCluster, cluster) {
			weight = max(weight, entry.Weight)
		}
	}
	return weight
}

func (a *attempt) staticWeight(cluster *clusterv1alpha1.Cluster) int64 {
	return staticWeight(a.version, a.spec.Placement, cluster)
}

// unweighted reports whether a cluster has no weight while one with replicas has. If none has, all count alike.
func (a *attempt) unweighted(cluster *clusterv1alpha1.Cluster) bool {
	isWeighted := func(share workv1alpha2.TargetCluster) bool {
		other := a.reader.Cluster(share.Name)
		return other != nil && a.staticWeight(other.Object) > 0
	}
	return a.staticWeight(cluster) == 0 && slices.ContainsFunc(slices.Concat(a.targets, a.spec.Clusters), isWeighted)
}

// division is some replicas, and the weights by which the core dealt them out.
type division struct {
	replicas int32
	weights  map[string]int64
	total    int64
	// equal is set if no cluster has a static weight, so that each counts as 1.
	equal bool
}

// divisions returns the one that each selected cluster took part in, after a fresh run that succeeded.
// Each overflow group has its own.
func (a *attempt) divisions() map[string]*division {
	if !assignsReplicas(a.spec) || alwaysRescheduled(a.spec) {
		return nil
	}
	groups := map[int32][]detail{}
	for _, d := range a.selected {
		groups[d.OverflowOrder] = append(groups[d.OverflowOrder], d)
	}
	byCluster := map[string]*division{}
	for _, group := range groups {
		d := a.divisionAmong(group)
		for name := range d.weights {
			byCluster[name] = d
		}
	}
	return byCluster
}

func (a *attempt) divisionAmong(group []detail) *division {
	static, d := weighsStatically(a.spec.Placement), &division{weights: map[string]int64{}}
	d.equal = static && !slices.ContainsFunc(group, func(c detail) bool { return a.staticWeight(c.Cluster) > 0 })
	for _, c := range group {
		switch {
		case d.equal:
			d.weights[c.Name] = 1
		case static:
			d.weights[c.Name] = a.staticWeight(c.Cluster)
		case a.targets.Has(c.Name) || !a.aggregates():
			d.weights[c.Name] = c.AvailableReplicas
		}
		d.total += d.weights[c.Name]
		d.replicas += a.targets.Replicas(c.Name)
	}
	return d
}

func (a *attempt) aggregates() bool {
	return a.spec.Placement.ReplicaScheduling.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceAggregated
}

// exactShare has two decimals, and more only where those would pass for a whole number.
func (d *division) exactShare(cluster string) string {
	share := new(big.Rat).Mul(big.NewRat(d.weights[cluster], max(d.total, 1)), big.NewRat(int64(d.replicas), 1))
	if share.IsInt() {
		return share.FloatString(0)
	}
	for decimals := 2; ; decimals++ {
		if text := strings.TrimRight(share.FloatString(decimals), "0"); !strings.HasSuffix(text, ".") {
			return text
		}
	}
}

// rounding says how a cluster's weight comes to the replicas that the core gave it.
func (d *division) rounding(cluster string, targets model.Shares) string {
	got, weight := targets.Replicas(cluster), d.weights[cluster]
	text := fmt.Sprintf("Its weight is %d of %d, so its share is %s of %d", weight, d.total, d.exactShare(cluster), d.replicas)
	switch exact := float64(weight) * float64(d.replicas) / float64(d.total); {
	case got == 0:
		text += ", which rounds to none"
	case float64(got) > exact:
		text += fmt.Sprintf(", rounded up to %d", got)
	case float64(got) < exact:
		text += fmt.Sprintf(", rounded down to %d", got)
	}
	for other, otherWeight := range d.weights {
		if otherWeight == weight && targets.Replicas(other) != got {
			return text + ". The object's UID breaks the tie between equal weights."
		}
	}
	return text + "."
}
