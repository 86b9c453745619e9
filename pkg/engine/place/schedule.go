package place

import (
	"context"
	"errors"
	"fmt"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler/core"
	"github.com/karmada-io/karmada/pkg/scheduler/core/spreadconstraint"
	"github.com/karmada-io/karmada/pkg/scheduler/framework"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins/clusterlocality"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/client-go/tools/cache"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var errNoFit = errors.New("no cluster fits the placement")

// attempt is one pass of the scheduler, with one clusterAffinities term if the
// placement has any.
type attempt struct {
	reader  *store.Reader
	version karmada.Version
	spec    *workv1alpha2.ResourceBindingSpec
	status  workv1alpha2.ResourceBindingStatus
	peers   cache.Indexer
	// uncounted is set if the binding's replicas never ran, so that they are not in the Clusters' figures.
	uncounted bool
	// failed are the attempts with other terms, in order.
	failed []*attempt

	// The outcome of run. scores are of the clusters that pass the filters, and selected is what the spread constraints kept.
	scores   framework.ClusterScoreList
	selected []spreadconstraint.ClusterDetailInfo
	targets  model.Shares
	err      error
}

// observe returns the attempt that the scheduler would start with, not yet run.
func observe(r *store.Reader, settings karmada.Settings, b *model.Binding) *attempt {
	a := &attempt{reader: r, version: settings.Version, spec: &b.Spec, status: b.Status, peers: peersOf(r, settings, &b.Spec)}
	a.uncounted = b.UID == model.SimulatedUID(b.Key)
	if terms := b.Spec.Placement.ClusterAffinities; len(terms) > 0 {
		a.status.SchedulerObservedAffinityName = terms[a.term()].AffinityName
	}
	return a
}

func (a *attempt) term() int {
	return max(0, termIndex(a.spec.Placement, a.status.SchedulerObservedAffinityName))
}

// schedule tries the clusterAffinities terms from the one in use onwards, or all of them for a
// requested reschedule. It returns the first attempt that succeeds, or else the first one.
func schedule(r *store.Reader, settings karmada.Settings, b *model.Binding) *attempt {
	first := observe(r, settings, b)
	terms := b.Spec.Placement.ClusterAffinities
	requested := util.RescheduleRequired(b.Spec.RescheduleTriggeredAt, b.Status.LastScheduledTime)
	if len(terms) > 0 && requested && !settings.Version.Behavior().RescheduleKeepsTerm {
		first.status.SchedulerObservedAffinityName = terms[0].AffinityName
	}
	untried := *first
	first.run()
	tried := []*attempt{first}
	for i := first.term() + 1; first.err != nil && i < len(terms); i++ {
		next := untried
		next.status.SchedulerObservedAffinityName = terms[i].AffinityName
		next.run()
		if next.err == nil {
			next.failed = tried
			return &next
		}
		tried = append(tried, &next)
	}
	first.failed = tried[1:]
	return first
}

// run schedules. On any error but errNoFit, Karmada keeps the old clusters.
func (a *attempt) run() {
	a.targets = a.spec.Clusters
	defer func() {
		if cause := recover(); cause != nil {
			a.err = panicked(cause)
		}
	}()
	clusters := a.reader.Clusters()
	a.scores = nil
	for _, c := range clusters {
		if _, fits := a.filter(c.Object); fits {
			score, _ := (&clusterlocality.ClusterLocality{}).Score(context.Background(), a.spec, c.Object)
			a.scores = append(a.scores, framework.ClusterScore{Cluster: c.Object, Score: score})
		}
	}
	if len(a.scores) == 0 {
		a.targets, a.err = nil, fmt.Errorf("%w: 0/%d clusters are available", errNoFit, len(clusters))
		return
	}
	if a.needsCapacity() {
		for _, score := range a.scores {
			a.reader.Capacity(score.Cluster.Name)
		}
	}
	spec := a.forCore()
	a.selected, a.err = core.SelectClusters(a.scores, spec.Placement, spec, &a.status, nil)
	if a.err != nil {
		a.err = fmt.Errorf("the spreadConstraints cannot be met: %w", a.err)
		return
	}
	targets, err := core.AssignReplicas(a.selected, spec, &a.status)
	if err != nil {
		a.err = fmt.Errorf("the replicas cannot be assigned: %w", err)
		return
	}
	if a.version.Behavior().OmitsComponentShares {
		for i := range targets {
			targets[i].Components = nil
		}
	}
	a.targets = model.Shares(targets).Sorted()
}

// forCore returns a copy of the spec, as the core writes default weights into it.
func (a *attempt) forCore() *workv1alpha2.ResourceBindingSpec {
	spec := a.spec.DeepCopy()
	a.excludeFromWeights(spec)
	// A fresh schedule adds a cluster's replicas back to its room.
	if a.uncounted && util.RescheduleRequired(spec.RescheduleTriggeredAt, a.status.LastScheduledTime) {
		for i := range spec.Clusters {
			spec.Clusters[i].Replicas = 0
		}
	}
	return spec
}

// excludeFromWeights has the core, which is that of the linked version, weigh clusters as this version does.
func (a *attempt) excludeFromWeights(spec *workv1alpha2.ResourceBindingSpec) {
	strategy := spec.Placement.ReplicaScheduling
	if strategy == nil || strategy.WeightPreference == nil || !a.version.Behavior().ZoneInNeedsEveryZone {
		return
	}
	for i := range strategy.WeightPreference.StaticWeightList {
		target := &strategy.WeightPreference.StaticWeightList[i].TargetCluster
		for _, c := range a.reader.Clusters() {
			if !a.version.Selects(target, c.Object) {
				target.ExcludeClusters = append(target.ExcludeClusters, c.Name)
			}
		}
	}
}

func (a *attempt) needsCapacity() bool {
	if a.spec.Replicas == 0 && len(a.spec.Components) == 0 {
		return false
	}
	return a.spreads() || a.overflows() || !alwaysRescheduled(a.spec) && !weighsStatically(a.spec.Placement)
}

// spreads reports whether spread constraints choose among the clusters that
// fit. Static weights switch them off.
func (a *attempt) spreads() bool {
	return len(a.spec.Placement.SpreadConstraints) > 0 && !DividesStatically(a.spec.Placement)
}

// DividesStatically reports whether a placement divides replicas by equal weights, or by a list of them.
func DividesStatically(placement *policyv1alpha1.Placement) bool {
	s := placement.ReplicaScheduling
	return weighsStatically(placement) && (s.WeightPreference == nil || len(s.WeightPreference.StaticWeightList) > 0)
}

func weighsStatically(placement *policyv1alpha1.Placement) bool {
	s := placement.ReplicaScheduling
	return s != nil && s.ReplicaSchedulingType == policyv1alpha1.ReplicaSchedulingTypeDivided &&
		s.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceWeighted &&
		(s.WeightPreference == nil || s.WeightPreference.DynamicWeight == "")
}

func (a *attempt) overflows() bool {
	terms := a.spec.Placement.ClusterAffinities
	return len(terms) > 0 && a.spec.IsWorkload() && terms[a.term()].OverflowAffinities != nil
}
