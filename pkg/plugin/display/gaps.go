package display

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

const couldNotTell = "Could not tell"

// Gaps writes what Prism could not see, each with the step that closes it.
func (p *Printer) Gaps(gaps []prism.Gap) {
	for _, gap := range gaps {
		p.wrapped("", "  ", yellow.of(couldNotTell+" ("+string(gap.Reason)+")"), plain.of("  "+verdict.Describe(gap)))
		p.wrapped("  ", "  ", plain.of(gap.Remedy))
	}
}
