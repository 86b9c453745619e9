package karmada

import "github.com/karmada-io/karmada/pkg/features"

// ActiveGates returns the gates that were last activated, to pass on to a child process.
func ActiveGates() Gates {
	gates := Gates{}
	for gate, spec := range features.DefaultFeatureGates {
		if features.FeatureGate.Enabled(gate) != spec.Default {
			gates[gate] = !spec.Default
		}
	}
	return gates
}
