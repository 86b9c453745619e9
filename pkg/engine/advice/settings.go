package advice

import (
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// ignoredSettings reports the fields of a propagation policy that Karmada accepts and does not act on.
func ignoredSettings(settings karmada.Settings, p *model.Policy) finding.List {
	var findings finding.List
	ignored := func(field, why string) {
		findings = append(findings, finding.SettingIgnored.On(p).At("spec.%s", field).Says("Karmada will ignore {field} of {object}: %s.", why))
	}
	needs := func(gate karmada.Gate, field string, set bool) {
		switch {
		case !set || settings.Gates.Enabled(gate):
		case settings.AssumesGate(gate):
			findings = append(findings, finding.SettingAssumed.On(p).At("spec.%s", field).Says(
				"Karmada acts on {field} of {object} only with a feature gate. %s", settings.GateAssumption(gate)))
		default:
			ignored(field, "the feature gate "+string(gate)+" is off. Turn it on in Karmada, and tell Prism with --feature-gates="+string(gate)+"=true")
		}
	}
	spec := p.Propagation
	needs(karmada.PolicyPreemption, "preemption", spec.Preemption == policyv1alpha1.PreemptAlways)
	needs(karmada.PriorityBasedScheduling, "schedulePriority", spec.SchedulePriority != nil)
	needs(karmada.WorkloadAffinity, "placement.workloadAffinity", spec.Placement.WorkloadAffinity != nil)
	needs(karmada.PropagateDeps, "propagateDeps", spec.PropagateDeps)
	if f := spec.Failover; f != nil {
		needs(karmada.Failover, "failover.cluster", f.Cluster != nil)
		needs(karmada.StatefulFailoverInjection, "failover.cluster.statePreservation", f.Cluster != nil && f.Cluster.StatePreservation != nil)
		needs(karmada.StatefulFailoverInjection, "failover.application.statePreservation",
			f.Application != nil && f.Application.StatePreservation != nil)
	}
	if spec.Association && !spec.PropagateDeps {
		ignored("association", "nothing reads it, so no dependency is propagated. Write propagateDeps: true")
	}
	ignoredInPlacement(&spec.Placement, ignored)
	return findings
}

func ignoredInPlacement(placement *policyv1alpha1.Placement, ignored func(field, why string)) {
	const weights = "placement.replicaScheduling.weightPreference"
	if s := placement.ReplicaScheduling; s != nil && s.WeightPreference != nil {
		static, dynamic := len(s.WeightPreference.StaticWeightList) > 0, s.WeightPreference.DynamicWeight != ""
		switch {
		case !static && !dynamic:
		case s.ReplicaSchedulingType == policyv1alpha1.ReplicaSchedulingTypeDuplicated:
			ignored(weights, "the type is Duplicated, so every cluster gets all the replicas. Write Divided, or take the weights out")
		case s.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceAggregated:
			ignored(weights, "Aggregated packs the replicas into the fewest clusters. Write Weighted, or take the weights out")
		case static && dynamic:
			ignored(weights+".staticWeightList", "dynamicWeight is set too, so the replicas follow free capacity. Keep one of the two")
		}
	}
	if len(placement.SpreadConstraints) > 0 && place.DividesStatically(placement) {
		ignored("placement.spreadConstraints", "replicas that are divided by fixed or equal weights go to all the clusters that fit. "+
			"Take the constraints out and let the weights spread the replicas, or use dynamicWeight")
		return
	}
	counted := func(c policyv1alpha1.SpreadConstraint) bool {
		return c.SpreadByField == policyv1alpha1.SpreadByFieldCluster || c.SpreadByField == policyv1alpha1.SpreadByFieldRegion
	}
	// With no constraint that it can count, the scheduler fails and says so.
	if slices.ContainsFunc(placement.SpreadConstraints, counted) &&
		slices.ContainsFunc(placement.SpreadConstraints, func(c policyv1alpha1.SpreadConstraint) bool { return !counted(c) }) {
		ignored("placement.spreadConstraints", "in part, as the scheduler counts only clusters and regions, so the chosen clusters may all be "+
			"in one zone, provider or label group. Spread by region, or name the clusters")
	}
}

// unweighted reports the clusters that a placement names and its weights leave out.
func unweighted(r *store.Reader, in Input) finding.List {
	p, b := in.Choice.Holder(), in.Decision.Desired
	if p == nil || b == nil || b.Spec.Replicas == 0 {
		return nil
	}
	placement := &p.Propagation.Placement
	weights := staticWeights(placement)
	if placement.ClusterAffinity == nil || len(weights) == 0 || !place.DividesStatically(placement) {
		return nil
	}
	// A mistyped name in the weights is the cause then, and has its own finding.
	for _, w := range weights {
		if slices.ContainsFunc(w.TargetCluster.ClusterNames, func(name string) bool { return r.Cluster(name) == nil }) {
			return nil
		}
	}
	var left []string
	for _, name := range placement.ClusterAffinity.ClusterNames {
		cluster := r.Cluster(name)
		if in.Schedule.Clusters.Has(name) || cluster == nil || len(in.Schedule.Clusters) == 0 {
			continue
		}
		if !slices.ContainsFunc(weights, func(w policyv1alpha1.StaticClusterWeight) bool {
			return in.Settings.Version.Selects(&w.TargetCluster, cluster.Object)
		}) {
			left = append(left, name)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return finding.List{finding.SettingIgnored.On(p).At("spec.placement.clusterAffinity").In(left...).Says(
		"{field} of {object} names {clusters}, which staticWeightList leaves out, so no replica will go there. " +
			"Give each cluster a weight, or take it out of the affinity.")}
}

// undivided reports a kind with replicas that a policy divides, and Karmada does not know how to.
func undivided(in Input) finding.List {
	t, b, copies := in.Subject.Template, in.Decision.Desired, in.rendered
	if !b.Divides() || len(copies) < 2 || in.Choice.Holder() == nil {
		return nil
	}
	if b.Spec.IsWorkload() {
		if b.Spec.Replicas == 0 || in.Interpreter.HookEnabled(t.GroupVersionKind(), configv1alpha1.InterpreterOperationReviseReplica) {
			return nil
		}
	} else if gjson.GetBytes(t.JSON, "spec.replicas").Int() <= 0 {
		return nil
	}
	var clusters []string
	for _, c := range copies {
		if c.Variant.Writer("/spec/replicas") != nil {
			return nil
		}
		clusters = append(clusters, c.Cluster)
	}
	lacking := "replicaResource and replicaRevision"
	if b.Spec.IsWorkload() {
		lacking = "replicaRevision"
	}
	return finding.List{finding.ReplicasNotDivided.On(t).With(in.Choice.Holder()).In(clusters...).Says(
		"{related} says Divided, but Karmada does not know how to divide the replicas of a %s, so each of {clusters} will run all those of "+
			"{object}. Give the kind a ResourceInterpreterCustomization with %s.", t.Kind, lacking)}
}

// ignoredAnnotation reports a conflict resolution that Karmada does not recognize. The policy's field has capitals, and this has none.
func ignoredAnnotation(in Input) finding.List {
	t := in.Subject.Template
	if t == nil || len(in.Copies) == 0 {
		return nil
	}
	switch t.Annotations.Get(workv1alpha2.ResourceConflictResolutionAnnotation) {
	case "", workv1alpha2.ResourceConflictResolutionOverwrite, workv1alpha2.ResourceConflictResolutionAbort:
		return nil
	}
	return finding.List{finding.SettingIgnored.On(t).At("metadata.annotations").Says(
		"Karmada will ignore the annotation %s of {object}, and follow the policy. Write overwrite or abort, in lower case.",
		workv1alpha2.ResourceConflictResolutionAnnotation)}
}

// ignoredLabelSelectors reports the selectors that have a name as well.
func ignoredLabelSelectors(p *model.Policy) finding.List {
	var findings finding.List
	for i, s := range p.Selectors {
		if s.Name != "" && s.LabelSelector != nil {
			findings = append(findings, finding.LabelSelectorIgnored.On(p).At("spec.resourceSelectors[%d]", i).Says(
				"{field} of {object} has a name, so Karmada ignores its labelSelector and selects that object whatever its labels. "+
					"Keep one of the two."))
		}
	}
	return findings
}
