package place

import (
	"cmp"
	"slices"
	"sync"

	"github.com/karmada-io/karmada/pkg/scheduler/core/spreadconstraint"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Reasons for which a cluster is left out.
const (
	ReasonAffinity         = "Affinity"
	ReasonTaint            = "Taint"
	ReasonMissingAPI       = "MissingAPI"
	ReasonSpreadConstraint = "SpreadConstraint"
	ReasonResources        = "Resources"
	ReasonWeight           = "Weight"
	ReasonEviction         = "Eviction"
	ReasonWorkloadAffinity = "WorkloadAffinity"
	ReasonTerminating      = "Terminating"
	ReasonNotRescheduled   = "NotRescheduled"
)

type verdict struct{ reason, message string }

// rejected groups the clusters outside targets. leftOver explains those that
// pass every filter.
func (a *attempt) rejected(targets model.Shares, leftOver func(*model.Cluster) verdict) []prism.RejectedClusters {
	var groups []prism.RejectedClusters
	for _, c := range a.reader.Clusters() {
		if targets.Has(c.Name) {
			continue
		}
		v, fits := a.filter(c.Object)
		if fits {
			v = leftOver(c)
		}
		i := slices.IndexFunc(groups, func(g prism.RejectedClusters) bool { return v == verdict{g.Reason, g.Message} })
		if i < 0 {
			i, groups = len(groups), append(groups, prism.RejectedClusters{Reason: v.reason, Message: v.message})
		}
		groups[i].Clusters = append(groups[i].Clusters, c.Name)
	}
	slices.SortFunc(groups, func(a, b prism.RejectedClusters) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Message, b.Message))
	})
	return groups
}

func unmoved(*model.Cluster) verdict {
	return verdict{ReasonNotRescheduled, "The cluster fits now, but the scheduler has not placed the object again. A WorkloadRebalancer makes it do so."}
}

func refused(*model.Cluster) verdict {
	return verdict{ReasonResources, "The cluster fits the placement, but the scheduler refuses the object."}
}

// unchosen explains a cluster that fits, but got nothing from run.
func (a *attempt) unchosen(c *model.Cluster) verdict {
	selected := slices.ContainsFunc(a.selected, func(d spreadconstraint.ClusterDetailInfo) bool { return d.Name == c.Name })
	switch {
	case a.err != nil && !selected:
		return verdict{ReasonSpreadConstraint, "The clusters that fit cannot meet the placement's spreadConstraints."}
	case a.err != nil:
		return verdict{ReasonResources, "The clusters that fit cannot take all the replicas."}
	case !selected:
		return spreadOut
	}
	return a.noShare(c)
}

var spreadOut = verdict{ReasonSpreadConstraint, "The scheduler picked other clusters for the placement's spreadConstraints."}

func (a *attempt) noShare(c *model.Cluster) verdict {
	switch {
	case a.spec.Replicas == 0:
		return verdict{ReasonWeight, "The workload has no replicas, and Karmada does not propagate an empty workload."}
	case a.onlyOverflowsTo(c):
		return verdict{ReasonAffinity, "The cluster is in an overflow group, which takes only the replicas that the earlier groups have no room for."}
	case weighsStatically(a.spec.Placement) && a.unweighted(c.Object):
		return verdict{ReasonWeight, "The cluster has no weight in staticWeightList."}
	case weighsStatically(a.spec.Placement):
		return verdict{ReasonWeight, "The cluster's share of the replicas rounds to none."}
	}
	return verdict{ReasonResources, "Replicas are divided by free capacity and then stay where they are; none went to the cluster."}
}

// onlyOverflowsTo takes a cluster that the affinity in use selects.
func (a *attempt) onlyOverflowsTo(c *model.Cluster) bool {
	return a.overflows() && !a.version.Selects(&a.spec.Placement.ClusterAffinities[a.term()].ClusterAffinity, c.Object)
}

// passedOver explains the clusters that fit but are not in the real schedule.
// It never consults capacity, which changes all the time and is not what the
// scheduler saw.
func (a *attempt) passedOver() func(*model.Cluster) verdict {
	rerun := sync.OnceFunc(a.run)
	return func(c *model.Cluster) verdict {
		switch {
		case a.spec.IsWorkload() && a.spec.Replicas == 0 && len(a.spec.Components) == 0:
			return a.noShare(c)
		case a.spreads() && !alwaysRescheduled(a.spec):
			return verdict{ReasonSpreadConstraint, "The scheduler picks clusters for the spreadConstraints, and divides the replicas " +
				"among those. None went to the cluster."}
		case a.spreads():
			return spreadOut
		case a.needsCapacity():
			return a.noShare(c)
		}
		rerun()
		if a.targets.Has(c.Name) {
			return unmoved(c)
		}
		return a.noShare(c)
	}
}
