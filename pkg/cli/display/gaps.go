package display

import (
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// CouldNotTell is the wording for an answer that has gaps.
const CouldNotTell = "Could not tell"

// Gaps writes what Prism could not see, each with the step that closes it.
func (p *Printer) Gaps(gaps []prism.Gap) {
	for _, gap := range gaps {
		p.Wrapped("", "  ", Yellow(CouldNotTell+" ("+string(gap.Reason)+")"), Plain("  "+verdict.Describe(gap)))
		p.Wrapped("  ", "  ", Plain(gap.Remedy))
	}
}

// Clean returns the words for an answer in which nothing fails. They are a claim only if it has no gaps.
func Clean(claim string, gaps []prism.Gap) Span {
	if len(gaps) > 0 {
		return Yellow(CouldNotTell + ", and found nothing")
	}
	return Green(claim)
}

// Mark returns the sign of a verdict.
func Mark(v prism.Verdict) Span {
	return map[prism.Verdict]Span{prism.VerdictPass: Green("✓ "), prism.VerdictFail: Red("✗ "), prism.VerdictUnknown: Yellow("? ")}[v]
}

// VerdictMark is Mark for the verdict on an answer.
func VerdictMark(failed bool, gaps []prism.Gap) Span { return Mark(verdict.Of(failed, gaps)) }

// Assumptions writes what an answer takes to be true.
func (p *Printer) Assumptions(assumed []string) {
	if len(assumed) > 0 {
		p.Wrapped("", "", Dim("Assumed: "+strings.Join(assumed, " ")))
	}
}
