// Package karmada says what this Karmada is: what its version does, how it is set up,
// which kinds it has, and what its labels and annotations mean.
package karmada

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Settings are the parts of a Karmada's set-up that change what it does. The zero value is Linked
// with its default gates and controllers, and skips only what no flag can lift.
type Settings struct {
	Version     Version
	Gates       Gates
	Skips       Skips
	Controllers Controllers
	Eviction    Eviction
	// Assumed names the flags and gates that are at their default only because nothing told their value.
	Assumed sets.Set[string]
	// Comparison asks what another version would do differently.
	Comparison Comparison

	named NamedGates
}

// Comparison is a version to hold objects against. The zero value is none.
type Comparison struct {
	With Version
	// Next is the version that the user asks about, or zero. It is With, unless nothing told which version runs now.
	Next Version
}

// Upgrade reports whether Karmada is about to be moved from the version that runs to With.
func (c Comparison) Upgrade() bool { return c.Next != 0 && c.Next == c.With }

// Compared returns the settings that the same flags give on the version of the comparison.
func (s Settings) Compared() Settings {
	s.Version, s.Gates = s.Comparison.With, s.named.On(s.Comparison.With)
	return s
}

// UnknownGates returns those that were given, and that Prism passes over.
func (s Settings) UnknownGates() []Gate { return s.named.Unknown() }

// AssumesGate reports whether a gate is among Assumed.
func (s Settings) AssumesGate(gate Gate) bool { return s.Assumed.Has(string(gate)) }

// MayHave reports whether a gate is on, or not known to be off.
func (s Settings) MayHave(gate Gate) bool { return s.Gates.Enabled(gate) || s.AssumesGate(gate) }

// GateAssumption says that a gate is assumed, and how to tell Prism its value.
func (s Settings) GateAssumption(gate Gate) string {
	state := "off"
	if s.Gates.Enabled(gate) {
		state = "on"
	}
	return fmt.Sprintf("The feature gate %s is taken to be %s, as it is by default. "+
		"Prism was not told: give it --%s=%[1]s=true or false.", gate, state, GatesFlag)
}
