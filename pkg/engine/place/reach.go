package place

import (
	"context"
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/scheduler/framework"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/spreadconstraint"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/tainttoleration"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Reach is all that the scheduler could ever do with a binding, as long as nobody edits its placement or a
// Cluster's labels and fields. Taints, readiness, APIs and capacity change by themselves, so it goes by none of them.
type Reach struct {
	binding *model.Binding
	version karmada.Version
	terms   []reachableTerm
}

// reachableTerm is an affinity that the scheduler may come to use, with its overflow groups.
type reachableTerm struct {
	groups []affinityGroup
	// when is the occasion on which it does. It is empty for the one in use.
	when string
}

type affinityGroup struct {
	field, name string
	clusters    []*model.Cluster
}

// Way is one in which the scheduler could come to use a cluster.
type Way struct {
	// Field is the affinity that admits the cluster, and When a clause that gives the occasion.
	Field, When string
	// InUse is set if the affinity is part of the term in use.
	InUse bool
}

// ReachOf takes a binding that has a placement.
func ReachOf(r *store.Reader, version karmada.Version, b *model.Binding) Reach {
	reach, placement := Reach{binding: b, version: version}, b.Spec.Placement
	group := func(affinity *policyv1alpha1.ClusterAffinity, name, field string) affinityGroup {
		return affinityGroup{field, name, slices.DeleteFunc(slices.Clone(r.Clusters()), func(c *model.Cluster) bool {
			return c.Terminating || !version.Selects(affinity, c.Object) ||
				!reach.passes(&spreadconstraint.SpreadConstraint{}, c)
		})}
	}
	if len(placement.ClusterAffinities) == 0 {
		only := group(placement.ClusterAffinity, "", "spec.placement.clusterAffinity")
		reach.terms = []reachableTerm{{groups: []affinityGroup{only}}}
	}
	inUse := max(0, termIndex(placement, b.Status.SchedulerObservedAffinityName))
	for i := range placement.ClusterAffinities {
		source, field := &placement.ClusterAffinities[i], fmt.Sprintf("spec.placement.clusterAffinities[%d]", i)
		term := reachableTerm{groups: []affinityGroup{group(&source.ClusterAffinity, source.AffinityName, field)}}
		for j := 0; b.Spec.IsWorkload() && j < len(source.OverflowAffinities); j++ {
			overflow, at := &source.OverflowAffinities[j], fmt.Sprintf("%s.overflowAffinities[%d]", field, j)
			term.groups = append(term.groups, group(&overflow.ClusterAffinity, overflow.AffinityName, at))
		}
		switch {
		case i == inUse:
			reach.terms = slices.Insert(reach.terms, 0, term)
		case i > inUse:
			term.when = fmt.Sprintf("when the scheduler falls back to the term %q", source.AffinityName)
			reach.terms = append(reach.terms, term)
		case !version.Behavior().RescheduleKeepsTerm:
			term.when = fmt.Sprintf("when a rebalance goes back to the term %q", source.AffinityName)
			reach.terms = append(reach.terms, term)
		}
	}
	return reach
}

// With returns the reach that the binding has with another number of replicas.
func (x Reach) With(replicas int32) Reach {
	scaled := *x.binding
	scaled.Spec.Replicas, x.binding = replicas, &scaled
	return x
}

func (x Reach) passes(plugin framework.FilterPlugin, c *model.Cluster) bool {
	return plugin.Filter(context.Background(), &x.binding.Spec, &x.binding.Status, c.Object).IsSuccess()
}

// WaysTo returns one for each affinity that admits a cluster, that of the term in use first.
func (x Reach) WaysTo(c *model.Cluster) (ways []Way) {
	for _, term := range x.terms {
		for i, group := range term.groups {
			if !slices.Contains(group.clusters, c) {
				continue
			}
			weighted, _ := x.byWeight(term.clusters())
			way := Way{group.field, "at a failover or a rebalance", term.when == ""}
			switch {
			case i > 0:
				way.When = fmt.Sprintf("when replicas overflow to the group %q", group.name)
			case term.when != "":
				way.When = term.when
			case len(weighted) > 0 && !slices.Contains(weighted, c):
				way.When = "once no cluster with a weight is left, as the scheduler then divides equally"
			case !x.passes(&tainttoleration.TaintToleration{}, c):
				way.When = "once a taint is lifted, which is all that keeps it out"
			case len(x.binding.Spec.Clusters) == 0:
				way.When = "once it is scheduled"
			}
			ways = append(ways, way)
		}
	}
	return ways
}

func (t reachableTerm) clusters() (all []*model.Cluster) {
	for _, group := range t.groups {
		for _, c := range group.clusters {
			if len(t.groups) == 1 || !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

// byWeight splits clusters into those that have a static weight, and those that get replicas only without them.
func (x Reach) byWeight(clusters []*model.Cluster) (weighted, others []*model.Cluster) {
	for _, c := range clusters {
		if x.weightOf(c) > 0 {
			weighted = append(weighted, c)
		} else {
			others = append(others, c)
		}
	}
	return weighted, others
}

// weightOf is 0 unless a list of static weights is in force, and has the cluster.
func (x Reach) weightOf(c *model.Cluster) int64 {
	spec := &x.binding.Spec
	if !assignsReplicas(spec) || !weighsStatically(spec.Placement) {
		return 0
	}
	return staticWeight(x.version, spec.Placement, c.Object)
}
