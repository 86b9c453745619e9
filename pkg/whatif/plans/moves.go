package plans

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/karmada"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// shift is one object in two settled states. after may be nil.
type shift struct {
	before, after *engine.Result
	from, to      model.Shares
}

func shiftOf(before *engine.Result, after *memo.Views) shift {
	next := after.Result(before.Key)
	return shift{before: before, after: next, from: sharesOf(before), to: sharesOf(next)}
}

// sharesOf returns where an object's binding sends it, for its own sake or its parents', and where a plan holds an old copy.
func sharesOf(result *engine.Result) model.Shares {
	if result == nil || result.View == nil || result.Binding == nil || result.Binding.Terminating {
		return nil
	}
	b := result.Binding
	shares := b.Targets(b.Spec.Clusters)
	for _, task := range b.Spec.GracefulEvictionTasks {
		if task.Producer == producer && !karmada.PurgesDirectly(task) && !shares.Has(task.FromCluster) {
			shares = append(shares, workv1alpha2.TargetCluster{Name: task.FromCluster, Replicas: ptr.Deref(task.Replicas, 0)})
		}
	}
	shares = shares.Sorted()
	if !b.Spec.IsWorkload() {
		for i := range shares {
			shares[i].Replicas = 0
		}
	}
	return shares
}

func (s shift) moves() bool { return !s.from.Equal(s.to) }

// refusalOf returns the scheduler's word on why it fails for an object, if it does. The result may be nil.
func refusalOf(result *engine.Result) string {
	if result == nil || result.Binding == nil || result.Binding.Refusal() == nil {
		return ""
	}
	return strings.TrimSuffix(result.Binding.Refusal().Message, ".")
}

// gaining returns the clusters that get the object or more of its replicas, and losing those that have less in the end.
func (s shift) gaining() []string { return beyond(s.to, s.from) }
func (s shift) losing() []string  { return beyond(s.from, s.to) }

func beyond(shares, others model.Shares) (clusters []string) {
	for _, share := range shares {
		if !others.Has(share.Name) || others.Replicas(share.Name) < share.Replicas {
			clusters = append(clusters, share.Name)
		}
	}
	return clusters
}

// introduced returns the errors and warnings that an object has only afterwards.
func (s shift) introduced() (findings []prism.Finding) {
	if s.after == nil || s.after.View == nil {
		return nil
	}
	for _, f := range s.after.View.Status.Findings {
		same := func(old prism.Finding) bool { return finding.ID(old) == finding.ID(f) }
		if f.Severity != prism.SeverityInfo && !f.Ignored && !slices.ContainsFunc(s.before.View.Status.Findings, same) {
			findings = append(findings, f)
		}
	}
	return findings
}

// shiftsBetween returns one for each object that has a view in the first state.
func shiftsBetween(before, after *memo.Views) (shifts []shift) {
	for _, result := range before.Results() {
		if result.View != nil {
			shifts = append(shifts, shiftOf(result, after))
		}
	}
	return shifts
}

// movesBetween compares two settled states. waits reports whether an object's replicas in a cluster run until others are ready.
func (p *planner) movesBetween(before, after *memo.Views, waits func(shift, string) bool) (moves []prism.Move) {
	loads := map[string][]controllers.Load{}
	for _, s := range shiftsBetween(before, after) {
		if !s.moves() {
			continue
		}
		move := prism.Move{
			Resource:           s.before.View.Spec.Resource,
			Before:             forAPI(s.from),
			After:              forAPI(s.to),
			FindingsIntroduced: s.introduced(),
		}
		for _, cluster := range s.gaining() {
			if _, known := loads[cluster]; !known {
				loads[cluster] = controllers.Loads(before, after, cluster)
			}
			move.Risks = append(move.Risks, p.shortages(s, cluster, loads[cluster])...)
		}
		move.Risks = append(move.Risks, s.stops(waits)...)
		if s.after != nil && controllers.MayBeOverQuota(after, s.before.Binding, s.after.Binding) {
			p.gaps = append(p.gaps, finding.MayBeOverQuota.On(move.Resource))
		}
		p.assumed = append(p.assumed, s.before.Assumptions()...)
		moves = append(moves, move)
	}
	return moves
}

func forAPI(shares model.Shares) (list []prism.Share) {
	for _, share := range shares {
		list = append(list, prism.Share{Cluster: share.Name})
		if share.Replicas > 0 {
			list[len(list)-1].Replicas = &share.Replicas
		}
	}
	return list
}

// shortages names what an object asks for more of in a cluster that then has too little.
func (p *planner) shortages(s shift, cluster string, loads []controllers.Load) (risks []prism.Risk) {
	before, after := s.before.Binding.Demand(cluster), s.after.Binding.Demand(cluster)
	if len(after) == 0 {
		return nil
	}
	p.gains = true
	if len(loads) == 0 {
		p.unmeasured = append(p.unmeasured, cluster)
	}
	for _, load := range loads {
		if load.Overflows() && after[load.Resource] > before[load.Resource] {
			risks = append(risks, prism.Risk{Type: prism.RiskDoesNotFit, Cluster: cluster, Message: fmt.Sprintf(
				"All pods in %s would request %s of %s, and there is %s.",
				cluster,
				load.Format(load.After),
				load.Resource,
				load.Format(load.Allocatable),
			)})
		}
	}
	return risks
}

func doesNotFit(move prism.Move) bool {
	return slices.ContainsFunc(move.Risks, func(risk prism.Risk) bool { return risk.Type == prism.RiskDoesNotFit })
}

// stops names the replicas that end with no others ready in their place.
func (s shift) stops(waits func(shift, string) bool) (risks []prism.Risk) {
	// While a plan's eviction is under way, both copies run.
	isHeld := func(task workv1alpha2.GracefulEvictionTask) bool { return task.Producer == producer }
	if b := s.before.Binding; b == nil || !b.Spec.IsWorkload() || slices.ContainsFunc(b.Spec.GracefulEvictionTasks, isHeld) {
		return nil
	}
	if was, is := running(s.before), running(s.after); len(s.gaining()) > 0 && is < was && is < util.GetSumOfReplicas(s.to) {
		risks = append(risks, prism.Risk{Type: prism.RiskScaledDown,
			Message: fmt.Sprintf("An override sets its replicas, so they go from %d to %d in all.", was, is)})
	}
	replaced := len(s.gaining()) > 0
	staying := slices.ContainsFunc(s.from, func(share workv1alpha2.TargetCluster) bool { return s.to.Has(share.Name) })
	for _, cluster := range s.losing() {
		what := "It stops in " + cluster
		if s.to.Has(cluster) {
			what = fmt.Sprintf("It goes from %d to %d in %s", s.from.Replicas(cluster), s.to.Replicas(cluster), cluster)
		}
		risk := prism.Risk{Type: prism.RiskStopsFirst, Cluster: cluster, Message: what + " before the new replicas are ready."}
		switch {
		case !replaced:
			risk.Type, risk.Message = prism.RiskScaledDown, what+", and nothing makes up for that."
		case waits != nil && waits(s, cluster):
			continue
		case !staying:
			risk.Message = what + " before it has started elsewhere, so for a time it runs nowhere."
		}
		risks = append(risks, risk)
	}
	return risks
}

// running counts the replicas in an object's manifests, which an override may have set. The result may be nil.
func running(result *engine.Result) (replicas int32) {
	if result != nil && result.View != nil {
		for _, c := range result.View.Status.Clusters {
			replicas += ptr.Deref(cmp.Or(c.ManifestReplicas, c.Replicas), 0)
		}
	}
	return replicas
}
