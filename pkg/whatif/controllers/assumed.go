package controllers

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// The gaps of files that hold no Cluster.
var (
	unplacedGap = prism.Gap{
		Reason: prism.GapClustersUnknown, Message: "The files hold no Cluster, so it is not known where these go.", Remedy: addClusters,
	}
	overriddenGap = prism.Gap{
		Reason: prism.GapClustersUnknown, Message: "The files hold no Cluster, so it is not known which overrides these get.", Remedy: addClusters,
	}
)

const addClusters = "Add the output of kubectl get clusters -o yaml."

// Undecided holds the objects whose results rest on what files cannot say.
type Undecided struct {
	// Unplaced are those whose clusters are unknown, through their own policy or through a parent's.
	Unplaced map[model.Key]bool
	// overridden are those that an override selects which targets facts that assumed Clusters lack.
	overridden map[model.Key]bool
	// hooked holds the gap of each kind whose webhook is not called.
	hooked map[string]prism.Gap
}

// Gaps returns those of one object.
func (u Undecided) Gaps(result *engine.Result) (gaps []prism.Gap) {
	if result == nil || result.View == nil {
		return nil
	}
	object := result.View.Spec.Resource
	if u.Unplaced[result.Key] {
		gaps = append(gaps, unplacedGap.On(object))
	} else if u.overridden[result.Key] {
		gaps = append(gaps, overriddenGap.On(object))
	}
	if gap, hooked := u.hooked[object.Kind]; hooked && result.Binding != nil {
		gaps = append(gaps, gap.On(object))
	}
	return gaps
}

// UndecidedIn returns those of a converged state. A control plane has none.
func UndecidedIn(v *memo.Views) Undecided {
	u, assumed := Undecided{map[model.Key]bool{}, map[model.Key]bool{}, map[string]prism.Gap{}}, false
	v.Read(func(r *store.Reader) {
		assumed = r.AssumesClusters()
		for _, unread := range r.Unread() {
			if unread.Gap.Reason == prism.GapInterpreterFailed {
				u.hooked[unread.Key.Kind] = unread.Gap
			}
		}
	})
	if !assumed {
		return u
	}
	var queue []model.Key
	children := map[model.Key][]model.Key{}
	for _, result := range v.Results() {
		if result.View == nil {
			continue
		}
		if CannotPlace(result) {
			queue = append(queue, result.Key)
		}
		status := &result.View.Status
		for _, parent := range status.RequiredBy {
			children[model.KeyFor(parent)] = append(children[model.KeyFor(parent)], result.Key)
		}
		// Dependencies do not follow a parent that has no clusters.
		for _, dependency := range status.Dependencies {
			if result.Binding != nil && result.Binding.Spec.PropagateDeps && !dependency.Missing {
				children[result.Key] = append(children[result.Key], model.KeyFor(dependency.Resource))
			}
		}
		v.Read(func(r *store.Reader) {
			targetsFacts := func(override prism.PolicyReference) bool {
				return NeedsClusterFacts(r.Policy(model.PolicyKey(override)))
			}
			u.overridden[result.Key] = len(status.Clusters) > 0 && slices.ContainsFunc(status.Overrides, targetsFacts)
		})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !u.Unplaced[key] {
			u.Unplaced[key] = true
			queue = append(queue, children[key]...)
		}
	}
	return u
}

// CannotPlace reports whether an object's own policy cannot decide among assumed Clusters.
func CannotPlace(result *engine.Result) bool {
	if result.Policy == nil || result.Binding == nil {
		return false
	}
	unschedulable := slices.ContainsFunc(result.View.Status.Findings, func(f prism.Finding) bool { return f.Reason == finding.Unschedulable.Code })
	return NeedsClusterFacts(result.Policy) || unschedulable && !namesAllClusters(result.Policy)
}

// DecidingAffinities returns those that decide where a policy first sends an
// object, how many replicas go there, or which clusters it overrides.
func DecidingAffinities(p *model.Policy) (affinities []*policyv1alpha1.ClusterAffinity) {
	if p.Override != nil {
		for _, rule := range p.Override.OverrideRules {
			affinities = append(affinities, rule.TargetCluster)
		}
		return append(affinities, p.Override.TargetCluster) //nolint:staticcheck // Karmada still honours it.
	}
	placement := &p.Propagation.Placement
	affinities = append(affinities, placement.ClusterAffinity)
	if len(placement.ClusterAffinities) > 0 {
		affinities = append(affinities, &placement.ClusterAffinities[0].ClusterAffinity)
	}
	if s := placement.ReplicaScheduling; s != nil && s.WeightPreference != nil {
		for i := range s.WeightPreference.StaticWeightList {
			affinities = append(affinities, &s.WeightPreference.StaticWeightList[i].TargetCluster)
		}
	}
	return affinities
}

// NeedsClusterFacts reports whether a policy asks more of a cluster than its name.
func NeedsClusterFacts(p *model.Policy) bool {
	if slices.ContainsFunc(DecidingAffinities(p), asksForFacts) {
		return true
	}
	spreadsByFact := func(c policyv1alpha1.SpreadConstraint) bool {
		return c.SpreadByField != policyv1alpha1.SpreadByFieldCluster
	}
	return p.Propagation != nil && slices.ContainsFunc(p.Propagation.Placement.SpreadConstraints, spreadsByFact)
}

func asksForFacts(a *policyv1alpha1.ClusterAffinity) bool {
	if a == nil {
		return false
	}
	return a.LabelSelector != nil && len(a.LabelSelector.MatchLabels)+len(a.LabelSelector.MatchExpressions) > 0 ||
		a.FieldSelector != nil && len(a.FieldSelector.MatchExpressions) > 0
}

// namesAllClusters reports whether no cluster that the files lack could take a policy's objects.
func namesAllClusters(p *model.Policy) bool {
	isOpen := func(a *policyv1alpha1.ClusterAffinity) bool {
		return a == nil || len(a.ClusterNames) == 0 || asksForFacts(a) || slices.ContainsFunc(a.ClusterNames, words.IsPlaceholder)
	}
	placement := &p.Propagation.Placement
	if len(placement.ClusterAffinities) == 0 {
		return !isOpen(placement.ClusterAffinity)
	}
	return !slices.ContainsFunc(placement.ClusterAffinities, func(term policyv1alpha1.ClusterAffinityTerm) bool {
		return isOpen(&term.ClusterAffinity)
	})
}
