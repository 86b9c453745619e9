package karmada

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	"k8s.io/component-base/featuregate"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// Gate names one of Karmada's feature gates.
type Gate = featuregate.Feature

// The gates that change Prism's answers.
const (
	Failover                       = features.Failover
	FederatedQuotaEnforcement      = features.FederatedQuotaEnforcement
	MultiClusterService            = features.MultiClusterService
	MultiplePodTemplatesScheduling = features.MultiplePodTemplatesScheduling
	PolicyPreemption               = features.PolicyPreemption
	PriorityBasedScheduling        = features.PriorityBasedScheduling
	PropagateDeps                  = features.PropagateDeps
	ResourceQuotaEstimate          = features.ResourceQuotaEstimate
	StatefulFailoverInjection      = features.StatefulFailoverInjection
	WorkloadAffinity               = features.WorkloadAffinity
)

// RelevantGates lists them.
var RelevantGates = []Gate{
	Failover, FederatedQuotaEnforcement, MultiClusterService, MultiplePodTemplatesScheduling, PolicyPreemption,
	PriorityBasedScheduling, PropagateDeps, ResourceQuotaEstimate, StatefulFailoverInjection, WorkloadAffinity,
}

// These names set every gate of a stage that is not named itself.
const allAlpha, allBeta Gate = "AllAlpha", "AllBeta"

// Gates holds the feature gates that differ from their default in Linked.
type Gates map[Gate]bool

// Enabled reports whether a gate is on.
func (g Gates) Enabled(gate Gate) bool {
	if enabled, set := g[gate]; set {
		return enabled
	}
	return features.DefaultFeatureGates[gate].Default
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

// ActiveGates returns the gates that were last activated, to pass on to a child process.
func ActiveGates() Gates { return gatesWhere(features.FeatureGate.Enabled) }

func gatesWhere(enabled func(Gate) bool) Gates {
	gates := Gates{}
	for gate, spec := range features.DefaultFeatureGates {
		if enabled(gate) != spec.Default {
			gates[gate] = !spec.Default
		}
	}
	return gates
}

// NamedGates are the entries of --feature-gates. What they mean depends on the version.
type NamedGates map[Gate]bool

// ParseGates reads values of --feature-gates. A later one wins. A name that Prism does not know is
// kept, as a later Karmada may have it, unless it is a known one misspelt.
func ParseGates(values ...string) (NamedGates, error) {
	named := NamedGates{}
	for entry := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		name, text, _ := strings.Cut(entry, "=")
		enabled, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return nil, fmt.Errorf("--%s: %q must be a name with =true or =false", GatesFlag, entry)
		}
		named[Gate(strings.TrimSpace(name))] = enabled
	}
	known := []string{string(allAlpha), string(allBeta)}
	for gate := range features.DefaultFeatureGates {
		known = append(known, string(gate))
	}
	for _, gate := range named.Unknown() {
		const slip = 2
		if meant := words.Nearest(string(gate), slices.Values(known), slip); meant != "" {
			return nil, fmt.Errorf("--%s: there is no gate %s; did you mean %s?", GatesFlag, gate, meant)
		}
	}
	return named, nil
}

// Unknown returns the names that no version which Prism knows has, sorted.
func (n NamedGates) Unknown() []Gate {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n)), func(gate Gate) bool {
		_, known := features.DefaultFeatureGates[gate]
		return known || gate == allAlpha || gate == allBeta
	})
}

// Lookup returns whether a gate is on in a version. If that is only its default, stated is false.
func (n NamedGates) Lookup(v Version, gate Gate) (enabled, stated bool) {
	b, spec := v.Behavior(), features.DefaultFeatureGates[gate]
	if slices.Contains(b.missingGates, gate) {
		return false, false
	}
	if slices.Contains(b.alphaGates, gate) {
		spec = featuregate.FeatureSpec{PreRelease: featuregate.Alpha}
	}
	stage := allBeta
	if spec.PreRelease == featuregate.Alpha {
		stage = allAlpha
	}
	for _, name := range []Gate{gate, stage} {
		if enabled, stated = n[name]; stated {
			return enabled, true
		}
	}
	return spec.Default, false
}

// On returns the gates of a version that is given these.
func (n NamedGates) On(v Version) Gates {
	return gatesWhere(func(gate Gate) bool {
		enabled, _ := n.Lookup(v, gate)
		return enabled
	})
}

// HasGate reports whether the version has a gate.
func (v Version) HasGate(gate Gate) bool { return !slices.Contains(v.Behavior().missingGates, gate) }

// DefaultOf reports whether a gate is on by default in the version.
func (v Version) DefaultOf(gate Gate) bool {
	enabled, _ := NamedGates{}.Lookup(v, gate)
	return enabled
}

// ShownGates returns the gates without which Karmada would not have written a binding's spec, each
// with the field that shows it.
func ShownGates(spec *workv1alpha2.ResourceBindingSpec) map[Gate]string {
	shown := map[Gate]string{}
	show := func(present bool, gate Gate, field string) {
		if present {
			shown[gate] = field
		}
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
