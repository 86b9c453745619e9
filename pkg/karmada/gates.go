package karmada

import (
	"fmt"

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
