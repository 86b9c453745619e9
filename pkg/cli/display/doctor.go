package display

import "github.com/karmada-prism/prism/pkg/cli/doctor"

// Checks writes each of the doctor's checks, with the fix of each failure.
func (p *Printer) Checks(checks []doctor.Check) {
	marks := map[doctor.Outcome]span{
		doctor.Passed: green.of("✓ "), doctor.Failed: red.of("✗ "), doctor.Unknown: yellow.of("? "),
	}
	for _, c := range checks {
		p.wrapped("", "  ", marks[c.Outcome], bold.of(c.Name+": "), plain.of(c.Message))
		if c.Fix != "" {
			p.wrapped("  ", "  ", bold.of("Fix: "), plain.of(c.Fix))
		}
	}
}
