package diff

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// Print writes a change's summary, risks first, and then each object that it
// affects, with unified diffs of the manifests if withDiffs is set.
func Print(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool) {
	switch {
	case verdict.HasChanges(status):
		p.Wrapped("", "", display.Bold(verdict.Headline(status)))
		if len(status.Assumptions) > 0 {
			defer p.Assumptions(status.Assumptions)
			defer p.Line()
		}
	case len(status.Gaps) == 0:
		p.Wrapped("", "", display.Green(verdict.Headline(status)))
	}
	if len(status.Gaps) > 0 {
		p.Wrapped("", "", display.Yellow(verdict.Incomplete))
		p.Gaps(status.Gaps)
	}
	for _, risk := range status.Summary.Risks {
		p.Line(display.Red("  ! " + verdict.RiskTotal(risk)))
	}
	for _, g := range groupAlike(status.Objects) {
		p.Line()
		p.Tree(g.tree())
		if !withDiffs {
			continue
		}
		for i, line := range g.diffs(p) {
			if i == 0 {
				p.Line()
			}
			p.Line(line)
		}
	}
	if status.Truncated {
		p.Line()
		p.Line(display.Yellow(truncation(len(status.Objects), &status.Summary)))
	}
}

func truncation(shown int, s *prism.PreviewSummary) string {
	return fmt.Sprintf("Only the riskiest %d of %d objects are shown; the totals are exact.", shown, s.Affected)
}
