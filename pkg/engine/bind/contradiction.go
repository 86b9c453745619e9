package bind

import (
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Contradictions reports the gates that Prism takes to be off, although Karmada has written the binding
// with them on. What Prism would write for such an object lacks what Karmada put there, so it must not.
func Contradictions(gates karmada.Gates, choice *match.Choice, d *Decision) finding.List {
	if d.Current == nil || d.Desired == nil || choice.Holder() == nil {
		return nil
	}
	var findings finding.List
	shown, kept := karmada.ShownGates(&d.Current.Spec), karmada.ShownGates(&d.Desired.Spec)
	for _, gate := range karmada.RelevantGates {
		// The injected labels are in the Works, and not in the binding.
		lost := kept[gate] == "" || gate == karmada.StatefulFailoverInjection
		if shown[gate] != "" && lost && !gates.Enabled(gate) {
			findings = append(findings, finding.SettingContradicted.On(d.Current).At("%s", shown[gate]).Says(
				"{object} has {field}, which Karmada writes only with the feature gate %[1]s. Prism takes that to be off, "+
					"and so writes nothing for this object. Give Prism --feature-gates=%[1]s=true, "+
					"or remove the field if Karmada has the gate off.", gate))
		}
	}
	return findings
}
