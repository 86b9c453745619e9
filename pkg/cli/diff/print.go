package diff

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/text/words"
)

var riskPhrases = map[prism.RiskType]string{
	prism.RiskRemovedFromCluster: "removed from a cluster",
	prism.RiskScaledDown:         "scaled down",
	prism.RiskScaledUp:           "scaled up",
	prism.RiskOverwrites:         "may overwrite a member's own",
	prism.RiskLosesAllPolicies:   "left with no policy",
	prism.RiskDeletesData:        "deleted along with data",
	prism.RiskDoesNotFit:         "without room in a cluster",
	prism.RiskGoesToDeadCluster:  "sent to a cluster that is not ready",
	prism.RiskDependsOnOrder:     "at risk from the order of the steps",
	prism.RiskRefused:            "refused by a member",
	prism.RiskRenamed:            "left in a member under a former name",
	prism.RiskBreaksRule:         "breaking a rule",
	prism.RiskRestarts:           "restarted",
	prism.RiskResumed:            "sent changes that were held back",
}

const noChange = "No change: no cluster would get anything different."

// incomplete takes the place of noChange, and otherwise follows the headline.
const incomplete = "This answer is incomplete: the change may do more than is shown."

// Print writes a change's summary, risks first, and then each object that it
// affects, with unified diffs of the manifests if withDiffs is set.
func Print(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool) {
	switch {
	case hasChanges(status):
		p.Wrapped("", "", display.Bold(headline(&status.Summary)))
		if len(status.Assumptions) > 0 {
			defer p.Assumptions(status.Assumptions)
			defer p.Line()
		}
	case len(status.Gaps) == 0:
		p.Wrapped("", "", display.Green(unchanged(status)))
	}
	if len(status.Gaps) > 0 {
		p.Wrapped("", "", display.Yellow(incomplete))
		p.Gaps(status.Gaps)
	}
	for _, risk := range status.Summary.Risks {
		p.Line(display.Red("  ! " + riskTotal(risk)))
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

// hasChanges reports whether a preview found any effect but bookkeeping.
func hasChanges(status *prism.PropagationPreviewStatus) bool {
	return status.Summary.Affected > status.Summary.Bookkeeping
}

// unchanged is all that there is to say of a preview with no changes.
func unchanged(status *prism.PropagationPreviewStatus) string {
	if status.Summary.Bookkeeping == 0 {
		return noChange
	}
	holders := sets.New[string]()
	for i := range status.Objects {
		holders.Insert(display.HolderName(status.Objects[i].After.Policy))
	}
	return fmt.Sprintf("No change: no cluster would get anything different but bookkeeping, for %s now under %s.",
		display.Count(status.Summary.Bookkeeping, "object"), words.Some(sets.List(holders)))
}

func headline(s *prism.PreviewSummary) string {
	parts := []string{display.Count(s.Affected-s.Bookkeeping, "object") + " affected",
		display.Count(s.ManifestsChanged, "manifest") + " changed"}
	if s.Bookkeeping > 0 {
		parts = append(parts, display.Count(s.Bookkeeping, "object")+" only under another policy")
	}
	if s.FindingsIntroduced > 0 {
		parts = append(parts, display.Count(s.FindingsIntroduced, "finding")+" introduced")
	}
	if s.FindingsFixed > 0 {
		parts = append(parts, display.Count(s.FindingsFixed, "finding")+" fixed")
	}
	return strings.Join(parts, ", ") + " (" + string(s.Mode) + " mode)"
}

func riskTotal(risk prism.RiskCount) string {
	phrase, ok := riskPhrases[risk.Type]
	if !ok {
		phrase = string(risk.Type)
	}
	return display.Count(risk.Objects, "object") + " " + phrase
}

func truncation(shown int, s *prism.PreviewSummary) string {
	return fmt.Sprintf("Only the riskiest %d of %d objects are shown; the totals are exact.", shown, s.Affected)
}
