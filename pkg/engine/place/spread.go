package place

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// counted are the fields by which the scheduler spreads. It only asks that a cluster has the others.
var counted = []policyv1alpha1.SpreadFieldValue{policyv1alpha1.SpreadByFieldRegion, policyv1alpha1.SpreadByFieldCluster}

// constraint returns the spread constraint on a field and its index, which is -1 if there is none.
func (a *attempt) constraint(by policyv1alpha1.SpreadFieldValue) (int, policyv1alpha1.SpreadConstraint) {
	for i, c := range a.spec.Placement.SpreadConstraints {
		if c.SpreadByField == by {
			return i, c
		}
	}
	return -1, policyv1alpha1.SpreadConstraint{}
}

// groupsOf counts the regions of some clusters, or the clusters themselves.
func groupsOf(clusters []*clusterv1alpha1.Cluster, by policyv1alpha1.SpreadFieldValue) int {
	if by == policyv1alpha1.SpreadByFieldCluster {
		return len(clusters)
	}
	regions := sets.New[string]()
	for _, c := range clusters {
		regions.Insert(c.Spec.Region)
	}
	return regions.Len()
}

func countOf(groups int, by policyv1alpha1.SpreadFieldValue) string {
	if groups == 1 {
		return "1 " + string(by)
	}
	return fmt.Sprintf("%d %ss", groups, by)
}

// mendConstraints is for spread constraints that no clusters could meet. It is empty for others.
func (a *attempt) mendConstraints() string {
	if !a.spreads() {
		return ""
	}
	for _, by := range counted {
		if i, c := a.constraint(by); i >= 0 && c.MaxGroups == 0 {
			return a.setMaxGroups()
		} else if i >= 0 {
			return ""
		}
	}
	return "The scheduler spreads only by cluster and by region. In placement.spreadConstraints, " +
		"write spreadByField: cluster in place of spreadByLabel, and give it a maxGroups."
}

// setMaxGroups is empty if each counted constraint has one.
func (a *attempt) setMaxGroups() string {
	var fields []string
	for _, by := range counted {
		if i, c := a.constraint(by); i >= 0 && c.MaxGroups == 0 {
			fields = append(fields, fmt.Sprintf("placement.spreadConstraints[%d].maxGroups to %d or more", i,
				max(1, c.MinGroups)))
		}
	}
	if len(fields) == 0 {
		return ""
	}
	return "An unset maxGroups is 0, not unlimited. Set " + strings.Join(fields, ", and ") + "."
}

// lowerMinGroups is for clusters that are too few for the spread constraints. It is empty if they are enough.
func (a *attempt) lowerMinGroups(fitting []*clusterv1alpha1.Cluster) string {
	if !a.spreads() {
		return ""
	}
	var have, fields []string
	for _, by := range counted {
		if i, c := a.constraint(by); groupsOf(fitting, by) < c.MinGroups {
			have = append(have, countOf(groupsOf(fitting, by), by))
			fields = append(fields, fmt.Sprintf("placement.spreadConstraints[%d].minGroups to %d", i,
				groupsOf(fitting, by)))
		}
	}
	if len(fields) > 0 {
		fix := fmt.Sprintf("What fits is only %s. Lower %s", strings.Join(have, " and "),
			strings.Join(fields, ", and "))
		if other := a.admitCluster(); other != "" {
			return fix + ", or let more clusters fit. " + other
		}
		return fix + "."
	}
	i, regions := a.constraint(policyv1alpha1.SpreadByFieldRegion)
	j, clusters := a.constraint(policyv1alpha1.SpreadByFieldCluster)
	if most := mostClustersIn(regions.MaxGroups, fitting); i >= 0 && most < clusters.MinGroups {
		return fmt.Sprintf("At most %d of the clusters that fit are in %s. Lower "+
			"placement.spreadConstraints[%d].minGroups to %[1]d, or raise "+
			"placement.spreadConstraints[%[4]d].maxGroups.", most,
			countOf(regions.MaxGroups, regions.SpreadByField), j, i)
	}
	return ""
}

// mostClustersIn returns how many clusters the largest regions have.
func mostClustersIn(regions int, clusters []*clusterv1alpha1.Cluster) (most int) {
	byRegion := map[string]int{}
	for _, c := range clusters {
		byRegion[c.Spec.Region]++
	}
	sizes := slices.Sorted(maps.Values(byRegion))
	for _, size := range sizes[max(0, len(sizes)-regions):] {
		most += size
	}
	return most
}

// unmetSpread reports a schedule with fewer regions or clusters than the spread constraints ask for. The scheduler
// holds only the clusters that it picks to them, and may then give some of those no replica.
func unmetSpread(r *store.Reader, in Input, targets model.Shares) finding.List {
	a := &attempt{spec: &in.Desired.Spec}
	if !a.spreads() || len(targets) == 0 {
		return nil
	}
	var used []*clusterv1alpha1.Cluster
	for _, target := range targets {
		c := r.Cluster(target.Name)
		if c == nil {
			return nil
		}
		used = append(used, c.Object)
	}
	var counts []string
	for _, by := range counted {
		if _, c := a.constraint(by); groupsOf(used, by) < c.MinGroups {
			counts = append(counts, fmt.Sprintf("%s of %d", countOf(groupsOf(used, by), by), c.MinGroups))
		}
	}
	if len(counts) == 0 {
		return nil
	}
	return finding.List{finding.SpreadNotMet.On(in.Subject.Meta()).In(clusterNames(targets)...).Says(
		"{object} is only in {clusters}: %s that its spreadConstraints ask for. %s",
		strings.Join(counts, " and "), observe(r, in.Settings, in.Desired).widenSpread(used))}
}

// widenSpread says why the clusters in use are too few, and how to have more.
func (a *attempt) widenSpread(used []*clusterv1alpha1.Cluster) string {
	fitting := a.fitting()
	if fix := cmp.Or(a.lowerMinGroups(fitting), a.setMaxGroups()); fix != "" {
		return fix
	}
	if alwaysRescheduled(a.spec) {
		return "The clusters have changed since it was scheduled. A WorkloadRebalancer has it scheduled again."
	}
	why := "The scheduler picks enough clusters, but then divides the replicas by free capacity, which can leave " +
		"one none."
	preference := a.spec.Placement.ReplicaScheduling.ReplicaDivisionPreference
	if preference == policyv1alpha1.ReplicaDivisionPreferenceAggregated {
		why = "The scheduler picks enough clusters, but Aggregated then packs the replicas into the fewest of them."
	}
	if a.overflows() {
		return why + " With overflowAffinities no weights can be fixed: take those out, or the spreadConstraints."
	}
	chosen := a.enoughOf(used, a.withNodesForOne(fitting))
	if chosen == nil {
		return "Too few of the clusters that fit have the nodes for even one replica. Add nodes and then use a " +
			"WorkloadRebalancer, or lower minGroups in placement.spreadConstraints."
	}
	var also string
	if affinity, field := a.affinity(); affinity != nil && len(affinity.ClusterNames) > len(chosen) {
		also = fmt.Sprintf(", keep only those clusters in %s.clusterNames", field)
	}
	if int(a.spec.Replicas) < len(chosen) {
		also += fmt.Sprintf(", give the object at least %d replicas", len(chosen))
	}
	return fmt.Sprintf("%s Only fixed weights assure each a share: set placement.replicaScheduling to "+
		"{replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {staticWeightList: "+
		"[{targetCluster: {clusterNames: [%s]}, weight: 1}]}}%s, and take out placement.spreadConstraints, which "+
		"those ignore. They ignore capacity too, and move every workload of the policy to those clusters.",
		why, strings.Join(chosen, ", "), also)
}

// withNodesForOne leaves out the clusters that could not hold a single replica.
func (a *attempt) withNodesForOne(clusters []*clusterv1alpha1.Cluster) []*clusterv1alpha1.Cluster {
	return slices.DeleteFunc(clusters, func(c *clusterv1alpha1.Cluster) bool {
		needs := a.spec.ReplicaRequirements
		return needs != nil && len(Lacks(a.reader, c.Name, needs.ResourceRequest)) > 0
	})
}

// enoughOf returns the clusters in use, and as many others as the spread constraints need, or else nil.
func (a *attempt) enoughOf(used, others []*clusterv1alpha1.Cluster) []string {
	clusters := slices.Concat(used, others)
	_, byRegion := a.constraint(policyv1alpha1.SpreadByFieldRegion)
	_, byCluster := a.constraint(policyv1alpha1.SpreadByFieldCluster)
	chosen, regions := sets.New(namesOf(used)...), sets.New[string]()
	for _, c := range clusters {
		if regions.Len() < byRegion.MinGroups && !regions.Has(c.Spec.Region) {
			regions.Insert(c.Spec.Region)
			chosen.Insert(c.Name)
		}
	}
	for _, c := range clusters {
		if chosen.Len() < byCluster.MinGroups {
			chosen.Insert(c.Name)
		}
	}
	if regions.Len() < byRegion.MinGroups || chosen.Len() < byCluster.MinGroups {
		return nil
	}
	return sets.List(chosen)
}
