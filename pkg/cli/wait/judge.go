package wait

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Goal is what to wait for. Each includes those before it.
type Goal string

// Values of Goal.
const (
	Rendered Goal = "rendered"
	Applied  Goal = "applied"
	Healthy  Goal = "healthy"
)

const (
	skipIgnored   = "Karmada skips it, and that finding is ignored"
	leftToKarmada = "left to Karmada's namespace controller"
)

// judge says how an object stands, by a view that is known to be current.
func judge(key model.Key, view *prism.EffectiveBinding, o Options) Item {
	switch status := &view.Status; {
	case status.State == prism.StateSkipped && ignores(status.Findings, finding.Skipped):
		return exempt(key, skipIgnored)
	case key.IsNamespace() && status.Policy == nil && status.State != prism.StateUnknown:
		return exempt(key, leftToKarmada)
	case status.State == prism.StateUnmatched && o.AllowUnmatched:
		return exempt(key, "no policy selects it")
	case status.State == prism.StatePropagated && len(status.Clusters) == 0 && isTrue(status, prism.ConditionRendered):
		return exempt(key, "it is scheduled to no cluster")
	}
	item := judgeIn(key, view, view.Status.Clusters, o.Goal)
	if item.Standing == Reached && len(item.doubts) == 0 && !o.Goal.reachedBy(&view.Status) {
		item.Standing = Behind
	}
	return item
}

// judgeIn says how an object stands in some of its clusters. What only a read of a member can tell is left in doubt.
func judgeIn(key model.Key, view *prism.EffectiveBinding, clusters []prism.TargetCluster, goal Goal) Item {
	status := &view.Status
	item := Item{Key: key, Standing: Reached, Summary: string(status.State), holdUp: view}
	item.Findings = slices.DeleteFunc(slices.Clone(status.Findings), func(f prism.Finding) bool { return f.Ignored })
	switch {
	case status.State == prism.StateUnmatched:
		item.Summary += ": no policy selects it"
	case status.State == prism.StatePropagated && status.Health != "":
		item.Summary = string(status.Health)
	}
	for _, gap := range verdict.OnOutcome(status) {
		item.addGap(gap, lasts(gap))
	}
	if !isTrue(status, prism.ConditionRendered) && (status.State != prism.StateUnknown || item.Standing == Reached) {
		item.Standing = Behind
	}
	for _, cluster := range clusters {
		leaving := cluster.Health == "" && isTrue(status, prism.ConditionRendered)
		item.Unchecked = item.Unchecked || goal == Healthy && cmp.Or(cluster.UnconfirmedHealth, cluster.Health) == prism.HealthUnchecked
		switch {
		case goal.reachedIn(cluster), leaving, goal == Rendered && cluster.Work == prism.WorkUnknown:
			continue
		case goal.reachedIfConfirmed(cluster):
			item.doubts = append(item.doubts, doubt{view, cluster})
			continue
		case goal == Healthy && health.FailedForGood(cluster):
			item.worsen(Failed)
		case cluster.Work == prism.WorkUnknown && status.State == prism.StateUnknown:
			// The view's own gaps say why.
		case cluster.Work == prism.WorkUnknown,
			cluster.Work == prism.WorkApplied && cluster.Health == prism.HealthUnknown && cluster.UnconfirmedHealth == "":
			item.addGap(unheard(cluster).On(view.Spec.Resource), false)
		default:
			item.worsen(Behind)
		}
		item.Lacks = append(item.Lacks, lackIn(cluster))
	}
	return item
}

func unheard(cluster prism.TargetCluster) prism.Gap {
	return prism.Gap{
		Reason: prism.GapNoEvidence, Message: fmt.Sprintf("Nothing is known of these in %s, as %s.", cluster.Name, cluster.HealthMessage),
		Remedy: "See kubectl prism explain.",
	}
}

func ignores(findings []prism.Finding, reason finding.Reason) bool {
	return slices.ContainsFunc(findings, func(f prism.Finding) bool { return f.Reason == reason.Code && f.Ignored })
}

func isTrue(status *prism.EffectiveBindingStatus, condition string) bool {
	return meta.IsStatusConditionTrue(status.Conditions, condition)
}

// runs is true of the healths that pass. Unchecked is as good as its kind can get.
func runs(health prism.Health) bool {
	return health == prism.HealthHealthy || health == prism.HealthUnchecked
}

func (g Goal) reachedBy(status *prism.EffectiveBindingStatus) bool {
	return isTrue(status, prism.ConditionRendered) &&
		(g == Rendered || isTrue(status, prism.ConditionApplied)) &&
		(g != Healthy || runs(status.Health))
}

func (g Goal) reachedIn(cluster prism.TargetCluster) bool {
	if g == Rendered {
		written := []prism.WorkState{prism.WorkRendered, prism.WorkApplied, prism.WorkApplyFailed, prism.WorkSuspended}
		return slices.Contains(written, cluster.Work)
	}
	return cluster.Work == prism.WorkApplied && (g == Applied || runs(cluster.Health))
}

// reachedIfConfirmed reports whether all that a copy lacks is the proof that its last report is current.
func (g Goal) reachedIfConfirmed(cluster prism.TargetCluster) bool {
	return cluster.UnconfirmedHealth != "" && (g == Applied || runs(cluster.UnconfirmedHealth))
}

func lackIn(cluster prism.TargetCluster) Lack {
	lack := Lack{Cluster: cluster.Name, Cause: cmp.Or(cluster.Message, cluster.HealthMessage)}
	switch {
	case cluster.Health == "":
		lack.Summary = "Work " + string(cluster.Work)
	case cluster.Work == prism.WorkApplied:
		lack.Summary = string(cluster.Health)
	default:
		lack.Summary = fmt.Sprintf("%s, Work %s", cluster.Health, cluster.Work)
	}
	wanted := cmp.Or(cluster.ManifestReplicas, cluster.Replicas)
	if cluster.ReadyReplicas != nil && wanted != nil {
		lack.Summary += fmt.Sprintf(", %d/%d ready", *cluster.ReadyReplicas, *wanted)
	}
	return lack
}

// judgePolicy says how a policy stands. The objects that it acts on are judged apart, so all that is left is those
// that it is still being taken off.
func judgePolicy(key model.Key, status *prism.PolicyMatchStatus) Item {
	rendered := meta.FindStatusCondition(status.Conditions, prism.ConditionRendered)
	switch {
	case len(status.Gaps) > 0:
		item := Item{Key: key, Standing: Unknown, Summary: "not known to be in effect"}
		for _, gap := range status.Gaps {
			item.addGap(gap, lasts(gap))
		}
		return item
	case meta.IsStatusConditionTrue(status.Conditions, prism.ConditionRendered):
		return exempt(key, "in effect")
	case rendered != nil && rendered.Reason == "NothingHeld":
		return exempt(key, "it acts on no object")
	case rendered != nil && rendered.Message != "":
		return behind(key, "not in effect: %s", rendered.Message)
	}
	return behind(key, "not in effect")
}

// ignoresSkips reports whether an object or a policy silences the finding Skipped.
func ignoresSkips(object metav1.Object) bool {
	return advice.Ignores(&model.Meta{Annotations: entries.Of(object.GetAnnotations())}, finding.Skipped)
}

// actsOn reports whether a policy decides or changes what happens to an object.
func actsOn(policy model.Key, status *prism.EffectiveBindingStatus) bool {
	return slices.Contains(policiesOf(status), policy)
}

// selectsInVain reports whether a policy selects an object that Karmada skips.
func selectsInVain(policy model.Key, status *prism.EffectiveBindingStatus) bool {
	skipped := status.State == prism.StateSkipped || status.State == prism.StateControlPlane
	return skipped && slices.ContainsFunc(status.Candidates, func(c prism.Candidate) bool {
		return c.Outcome != prism.OutcomeNearMiss && model.PolicyKey(c.Policy) == policy
	})
}

// policiesOf returns the policies that a view rests on.
func policiesOf(status *prism.EffectiveBindingStatus) []model.Key {
	var keys []model.Key
	if holder := status.Policy; holder != nil && holder.By != prism.HeldByClaim {
		policy := prism.PolicyReference{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}
		keys = append(keys, model.PolicyKey(policy))
	}
	for _, cluster := range status.Clusters {
		for _, override := range cluster.Overrides {
			keys = append(keys, model.PolicyKey(override.Policy))
		}
	}
	slices.SortFunc(keys, model.Key.Compare)
	return slices.Compact(keys)
}
