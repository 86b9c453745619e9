package karmada

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"k8s.io/component-base/featuregate"
)

// Gate names one of Karmada's feature gates.
type Gate = featuregate.Feature

// The gates that change Prism's answers.
const (
	Failover                       = features.Failover
	MultiplePodTemplatesScheduling = features.MultiplePodTemplatesScheduling
	PolicyPreemption               = features.PolicyPreemption
	PriorityBasedScheduling        = features.PriorityBasedScheduling
	PropagateDeps                  = features.PropagateDeps
	ResourceQuotaEstimate          = features.ResourceQuotaEstimate
	StatefulFailoverInjection      = features.StatefulFailoverInjection
	WorkloadAffinity               = features.WorkloadAffinity
)

// Gates holds the feature gates that differ from their default.
type Gates map[Gate]bool

// Enabled reports whether a gate is on.
func (g Gates) Enabled(gate Gate) bool {
	if enabled, set := g[gate]; set {
		return enabled
	}
	return features.DefaultFeatureGates[gate].Default
}

// ParseGates reads values of --feature-gates. A later one wins.
func ParseGates(values ...string) (Gates, error) {
	parsed := featuregate.NewFeatureGate()
	if err := parsed.Add(features.DefaultFeatureGates); err != nil {
		return nil, err
	}
	for _, value := range values {
		if err := parsed.Set(value); err != nil {
			return nil, fmt.Errorf("--feature-gates: %w", err)
		}
	}
	gates := Gates{}
	for gate, spec := range features.DefaultFeatureGates {
		if parsed.Enabled(gate) != spec.Default {
			gates[gate] = !spec.Default
		}
	}
	return gates, nil
}

// Activate copies the gates to the process-wide ones, which Karmada's libraries
// read by themselves. It returns those for other libraries that need them.
func (g Gates) Activate() (featuregate.FeatureGate, error) {
	all := make(map[string]bool, len(features.DefaultFeatureGates))
	for gate := range features.DefaultFeatureGates {
		if features.FeatureGate.Enabled(gate) != g.Enabled(gate) {
			all[string(gate)] = g.Enabled(gate)
		}
	}
	return features.FeatureGate, features.FeatureGate.SetFromMap(all)
}

// RelevantGates are those that change Prism's answers.
var RelevantGates = []Gate{
	Failover, MultiplePodTemplatesScheduling, PolicyPreemption, PriorityBasedScheduling,
	PropagateDeps, ResourceQuotaEstimate, StatefulFailoverInjection, WorkloadAffinity,
}

// NamedGates returns the gates that a value of --feature-gates sets, be it to their default.
// It passes over those that Prism does not know, as another version of Karmada may have them.
func NamedGates(value string) Gates {
	named := Gates{}
	for entry := range strings.SplitSeq(value, ",") {
		name, text, _ := strings.Cut(entry, "=")
		if enabled, err := strconv.ParseBool(strings.TrimSpace(text)); err == nil {
			named[Gate(strings.TrimSpace(name))] = enabled
		}
	}
	gates := Gates{}
	for gate, spec := range features.DefaultFeatureGates {
		wholeStage := Gate("AllBeta")
		if spec.PreRelease == featuregate.Alpha {
			wholeStage = "AllAlpha"
		}
		for _, name := range []Gate{wholeStage, gate} {
			if enabled, set := named[name]; set {
				gates[gate] = enabled
			}
		}
	}
	return gates
}

// ShownGates returns the gates without which Karmada would not have written a binding's spec, each
// with the field that shows it.
func ShownGates(spec *workv1alpha2.ResourceBindingSpec) (shown map[Gate]string) {
	show := func(present bool, gate Gate, field string) {
		if !present {
			return
		}
		if shown == nil {
			shown = map[Gate]string{}
		}
		shown[gate] = field
	}
	// The script of a custom kind may set the namespace whatever the gate.
	native := slices.Contains([]string{"v1", "apps/v1", "batch/v1"}, spec.Resource.APIVersion)
	show(native && spec.ReplicaRequirements != nil && spec.ReplicaRequirements.Namespace != "",
		ResourceQuotaEstimate, "spec.replicaRequirements.namespace")
	show(len(spec.Components) > 0, MultiplePodTemplatesScheduling, "spec.components")
	show(spec.SchedulePriority != nil, PriorityBasedScheduling, "spec.schedulePriority")
	show(spec.WorkloadAffinityGroups != nil, WorkloadAffinity, "spec.workloadAffinityGroups")
	for _, task := range spec.GracefulEvictionTasks {
		show(len(task.PreservedLabelState) > 0, StatefulFailoverInjection, "spec.gracefulEvictionTasks[].preservedLabelState")
	}
	return shown
}
