package waiting

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/advice"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/state"
)

// Goal is what to wait for. Each includes those before it.
type Goal string

// Values of Goal.
const (
	Rendered Goal = "rendered"
	Applied  Goal = "applied"
	Healthy  Goal = "healthy"
)

// Standing says where an object is on its way to the goal.
type Standing int

// Values of Standing.
const (
	// Behind holds the wait up.
	Behind Standing = iota
	// Reached counts towards a pass.
	Reached
	// Exempt does neither.
	Exempt
)

// Item is how one object or policy stands.
type Item struct {
	Key      state.Key
	Standing Standing
	// Summary is a few words on the object as a whole.
	Summary string
	// Gaps say what is missing where.
	Gaps []Gap
	// Findings may say why.
	Findings []prism.Finding
	// Unchecked is true if the object passes for healthy only because nothing judges its kind.
	Unchecked bool
	// Caveat is what a pass does not show.
	Caveat string
}

// Gap is what is missing in one cluster.
type Gap struct{ Cluster, Summary, Cause string }

func behind(key state.Key, format string, args ...any) Item {
	return Item{Key: key, Standing: Behind, Summary: fmt.Sprintf(format, args...)}
}

func exempt(key state.Key, summary string) Item {
	return Item{Key: key, Standing: Exempt, Summary: summary}
}

const (
	skipIgnored   = "Karmada skips it, and that finding is ignored"
	leftToKarmada = "left to Karmada's namespace controller"
)

func isNamespace(key state.Key) bool { return key.Group == "" && key.Kind == "Namespace" }

// judge says how an object stands, by a view that is known to be current.
func judge(key state.Key, status *prism.EffectiveBindingStatus, o Options) Item {
	switch {
	case status.State == prism.StateSkipped && ignores(status.Findings, finding.Skipped):
		return exempt(key, skipIgnored)
	case isNamespace(key) && status.Policy == nil:
		return exempt(key, leftToKarmada)
	case status.State == prism.StateUnmatched && o.AllowUnmatched:
		return exempt(key, "no policy selects it")
	case status.State == prism.StatePropagated && len(status.Clusters) == 0 && holds(status, prism.ConditionRendered):
		return exempt(key, "it is scheduled to no cluster")
	case o.Goal.reachedBy(status):
		return reached(key, status, o.Goal)
	}
	item := behind(key, "%s", status.State)
	switch {
	case status.State == prism.StateUnmatched:
		item.Summary += ": no policy selects it"
	case status.State == prism.StatePropagated && status.Health != "":
		item.Summary = string(status.Health)
	}
	for _, cluster := range status.Clusters {
		if !o.Goal.reachedIn(cluster) {
			item.Gaps = append(item.Gaps, gapIn(cluster))
		}
	}
	item.Findings = slices.DeleteFunc(slices.Clone(status.Findings), func(f prism.Finding) bool { return f.Ignored })
	return item
}

func ignores(findings []prism.Finding, reason finding.Reason) bool {
	return slices.ContainsFunc(findings, func(f prism.Finding) bool { return f.Reason == reason.Code && f.Ignored })
}

func holds(status *prism.EffectiveBindingStatus, condition string) bool {
	return meta.IsStatusConditionTrue(status.Conditions, condition)
}

// runs is true of the healths that pass. Unchecked is as good as its kind can get.
func runs(health prism.Health) bool {
	return health == prism.HealthHealthy || health == prism.HealthUnchecked
}

func (g Goal) reachedBy(status *prism.EffectiveBindingStatus) bool {
	return holds(status, prism.ConditionRendered) &&
		(g == Rendered || holds(status, prism.ConditionApplied)) &&
		(g != Healthy || runs(status.Health))
}

func (g Goal) reachedIn(cluster prism.TargetCluster) bool {
	if g == Rendered {
		written := []prism.WorkState{prism.WorkRendered, prism.WorkApplied, prism.WorkApplyFailed, prism.WorkSuspended}
		return slices.Contains(written, cluster.Work)
	}
	return cluster.Work == prism.WorkApplied && (g == Applied || runs(cluster.Health))
}

func reached(key state.Key, status *prism.EffectiveBindingStatus, goal Goal) Item {
	item := Item{Key: key, Standing: Reached, Summary: string(goal)}
	if goal == Healthy && status.Health == prism.HealthUnchecked {
		item.Summary, item.Unchecked = "applied, health Unchecked", true
		item.Caveat = "No interpreter judges the kind " + key.Kind + ", so its objects are only known to be applied."
	}
	return item
}

func gapIn(cluster prism.TargetCluster) Gap {
	gap := Gap{Cluster: cluster.Name, Cause: cmp.Or(cluster.Message, cluster.HealthMessage)}
	switch {
	case cluster.Health == "":
		gap.Summary = "Work " + string(cluster.Work)
	case cluster.Work == prism.WorkApplied:
		gap.Summary = string(cluster.Health)
	default:
		gap.Summary = fmt.Sprintf("%s, Work %s", cluster.Health, cluster.Work)
	}
	wanted := cmp.Or(cluster.ManifestReplicas, cluster.Replicas)
	if cluster.ReadyReplicas != nil && wanted != nil {
		gap.Summary += fmt.Sprintf(", %d/%d ready", *cluster.ReadyReplicas, *wanted)
	}
	return gap
}

// judgePolicy says how a policy stands. The objects that it acts on are judged apart, so all that is left is those
// that it is still being taken off.
func judgePolicy(key state.Key, status *prism.PolicyMatchStatus) Item {
	rendered := meta.FindStatusCondition(status.Conditions, prism.ConditionRendered)
	switch {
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
	return advice.Ignores(&state.Meta{Annotations: entries.Of(object.GetAnnotations())}, finding.Skipped)
}

// actsOn reports whether a policy decides or changes what happens to an object.
func actsOn(policy state.Key, status *prism.EffectiveBindingStatus) bool {
	return slices.Contains(policiesOf(status), policy)
}

// selectsInVain reports whether a policy selects an object that Karmada skips.
func selectsInVain(policy state.Key, status *prism.EffectiveBindingStatus) bool {
	return status.State == prism.StateSkipped && slices.ContainsFunc(status.Candidates, func(c prism.Candidate) bool {
		return c.Outcome != prism.OutcomeNearMiss && state.PolicyKey(c.Policy) == policy
	})
}

// policiesOf returns the policies that a view rests on.
func policiesOf(status *prism.EffectiveBindingStatus) []state.Key {
	var keys []state.Key
	if holder := status.Policy; holder != nil && holder.By != prism.HeldByClaim {
		policy := prism.PolicyReference{Kind: holder.Kind, Namespace: holder.Namespace, Name: holder.Name}
		keys = append(keys, state.PolicyKey(policy))
	}
	for _, cluster := range status.Clusters {
		for _, override := range cluster.Overrides {
			keys = append(keys, state.PolicyKey(override.Policy))
		}
	}
	slices.SortFunc(keys, state.Key.Compare)
	return slices.Compact(keys)
}
