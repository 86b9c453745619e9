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

// clean returns the words for an answer in which nothing fails. They are a claim only if it has no gaps.
func clean(claim string, gaps []prism.Gap) span {
	if len(gaps) > 0 {
		return yellow.of(couldNotTell + ", and found nothing")
	}
	return green.of(claim)
}

// verdictMark returns the sign of a verdict.
func verdictMark(failed bool, gaps []prism.Gap) span {
	return map[prism.Verdict]span{
		prism.VerdictPass: green.of("✓ "), prism.VerdictFail: red.of("✗ "), prism.VerdictUnknown: yellow.of("? "),
	}[verdict.Of(failed, gaps)]
}
