package verdict

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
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

// Incomplete is said of a preview that has gaps.
const Incomplete = "This answer is incomplete: the change may do more than is shown."

// HasChanges reports whether a preview found any effect but bookkeeping.
func HasChanges(status *prism.PropagationPreviewStatus) bool {
	return status.Summary.Affected > status.Summary.Bookkeeping
}

// Headline sums up a preview. It claims that nothing changes only if there are no gaps.
func Headline(status *prism.PropagationPreviewStatus) string {
	switch {
	case HasChanges(status):
		return totals(&status.Summary)
	case len(status.Gaps) > 0:
		return Incomplete
	case status.Summary.Bookkeeping == 0:
		return "No change: no cluster would get anything different."
	}
	return fmt.Sprintf("No change: no cluster would get anything different but bookkeeping, for %s now under %s.",
		words.Count(status.Summary.Bookkeeping, "object"), words.Some(holdersAfter(status.Objects)))
}

func holdersAfter(changes []prism.ObjectChange) []string {
	holders := sets.New[string]()
	for i := range changes {
		name := "none"
		if after := changes[i].After; after != nil && after.Policy != nil {
			h := after.Policy
			name = model.PolicyKey(prism.PolicyReference{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name}).String()
		}
		holders.Insert(name)
	}
	return sets.List(holders)
}

func totals(s *prism.PreviewSummary) string {
	parts := []string{words.Count(s.Affected-s.Bookkeeping, "object") + " affected",
		words.Count(s.ManifestsChanged, "manifest") + " changed"}
	if s.Bookkeeping > 0 {
		parts = append(parts, words.Count(s.Bookkeeping, "object")+" only under another policy")
	}
	if s.FindingsIntroduced > 0 {
		parts = append(parts, words.Count(s.FindingsIntroduced, "finding")+" introduced")
	}
	if s.FindingsFixed > 0 {
		parts = append(parts, words.Count(s.FindingsFixed, "finding")+" fixed")
	}
	return strings.Join(parts, ", ") + " (" + string(s.Mode) + " mode)"
}

// RiskPhrase says what a risk does to an object.
func RiskPhrase(risk prism.RiskType) string { return cmp.Or(riskPhrases[risk], string(risk)) }

// RiskTotal says how many objects run a risk.
func RiskTotal(risk prism.RiskCount) string {
	return words.Count(risk.Objects, "object") + " " + RiskPhrase(risk.Type)
}
