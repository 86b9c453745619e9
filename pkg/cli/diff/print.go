package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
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
	prism.RiskRefused:            "changed in a way that members refuse",
	prism.RiskRenamed:            "left in a member under a former name",
	prism.RiskResumed:            "sent changes that were held back",
}

const noChange = "No change: no cluster would get anything different."

// incomplete takes the place of noChange, and otherwise follows the headline.
const incomplete = "This answer is incomplete: the change may do more than is shown."

// Print writes a change's summary, risks first, and then each object that it
// affects, with unified diffs of the manifests if withDiffs is set.
func Print(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool) {
	defer p.Assumptions(status.Assumptions)
	switch {
	case hasChanges(status):
		p.Wrapped("", "", display.Bold(headline(&status.Summary)))
		if len(status.Assumptions) > 0 {
			defer p.Line()
		}
	case len(status.Gaps) == 0:
		p.Line(display.Green(noChange))
	}
	if len(status.Gaps) > 0 {
		p.Wrapped("", "", display.Yellow(incomplete))
		p.Gaps(status.Gaps)
	}
	for _, risk := range status.Summary.Risks {
		p.Line(display.Red("  ! " + riskTotal(risk)))
	}
	for i := range status.Objects {
		change := &status.Objects[i]
		p.Line()
		p.Tree(changeTree(change))
		if !withDiffs {
			continue
		}
		for i, line := range manifestDiffs(p, change) {
			if i == 0 {
				p.Line()
			}
			p.Line(line)
		}
	}
	if status.Truncated {
		p.Line()
		p.Line(display.Yellow(truncation(status)))
	}
}

// hasChanges reports whether a preview found any effect.
func hasChanges(status *prism.PropagationPreviewStatus) bool {
	s := &status.Summary
	return s.Affected+s.FindingsIntroduced+s.FindingsFixed > 0
}

func headline(s *prism.PreviewSummary) string {
	parts := []string{display.Count(s.Affected, "object") + " affected",
		display.Count(s.ManifestsChanged, "manifest") + " changed"}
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

func truncation(status *prism.PropagationPreviewStatus) string {
	return fmt.Sprintf("Only the riskiest %d of %d objects are shown; the totals are exact.", len(status.Objects), status.Summary.Affected)
}

func changeTree(change *prism.ObjectChange) *display.Node {
	root := display.NewNode(display.Bold(display.ObjectName(change.Resource)))
	if change.Before == nil {
		root.Append(display.Green("  new"))
	} else if change.After == nil {
		root.Append(display.Red("  deleted"))
	}
	for _, risk := range change.Risks {
		root.Add(display.Red("! "), display.Plain(risk.Message))
	}
	addFact := func(name string, describe func(*prism.Placement) string) {
		var values []string
		for _, side := range []*prism.Placement{change.Before, change.After} {
			if side != nil {
				values = append(values, describe(side))
			}
		}
		if len(values) != len(slices.Compact(slices.Clone(values))) {
			return
		}
		root.Add(display.Dim(name+": "), display.Plain(strings.Join(values, " → ")))
	}
	addFact("State", func(side *prism.Placement) string { return string(side.State) })
	addFact("Policy", func(side *prism.Placement) string { return display.HolderName(side.Policy) })
	before := len(root.Children)
	addFact("Clusters", clusterList)
	if len(root.Children) > before && change.After != nil && change.After.Predicted && len(change.After.Clusters) > 0 {
		root.Children[before].Append(display.Dim("  predicted"))
	}
	if len(change.Manifests) > 0 {
		root.Add(display.Dim("Manifests: "), display.Plain(manifestList(change.Manifests)))
	}
	for _, f := range change.FindingsIntroduced {
		root.Add(display.Dim("Introduces: ")).Append(display.FindingLabel(f)...).Detail = f.Message
	}
	for _, f := range change.FindingsFixed {
		root.Add(display.Dim("Fixes: "), display.Green(f.Reason))
	}
	return root
}

func clusterList(side *prism.Placement) string {
	if len(side.Clusters) == 0 {
		return "none"
	}
	names := make([]string, len(side.Clusters))
	for i, c := range side.Clusters {
		if names[i] = c.Name; c.Replicas != nil {
			names[i] += fmt.Sprintf(" (%d)", *c.Replicas)
		}
	}
	return strings.Join(names, ", ")
}

func manifestList(changes []prism.ManifestChange) string {
	clusters := map[string][]string{}
	for _, change := range changes {
		verb := "changed in "
		if change.Before == nil {
			verb = "added to "
		} else if change.After == nil {
			verb = "removed from "
		}
		clusters[verb] = append(clusters[verb], change.Cluster)
	}
	var parts []string
	for _, verb := range []string{"removed from ", "changed in ", "added to "} {
		if len(clusters[verb]) > 0 {
			parts = append(parts, verb+strings.Join(clusters[verb], ", "))
		}
	}
	return strings.Join(parts, "; ")
}

// manifestDiffs returns unified diffs, one for all clusters that change alike.
func manifestDiffs(p *display.Printer, change *prism.ObjectChange) []display.Span {
	var hunks []string
	clusters := map[string][]string{}
	for _, m := range change.Manifests {
		text, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
			A: yamlLines(p, m.Before), B: yamlLines(p, m.After), Context: 3,
		})
		p.Remember(err)
		if text != "" && clusters[text] == nil {
			hunks = append(hunks, text)
		}
		clusters[text] = append(clusters[text], m.Cluster)
	}
	looks := map[byte]display.Span{'+': display.Green(""), '-': display.Red(""), '@': display.Cyan("")}
	var lines []display.Span
	for _, text := range hunks {
		where := strings.Join(clusters[text], ", ")
		lines = append(lines, display.Bold("--- "+where+" (before)"), display.Bold("+++ "+where+" (after)"))
		for line := range strings.Lines(text) {
			lines = append(lines, looks[line[0]].With(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}

func yamlLines(p *display.Printer, manifest *runtime.RawExtension) []string {
	if manifest == nil {
		return nil
	}
	text, err := display.ToYAML(manifest)
	p.Remember(err)
	return slices.Collect(strings.Lines(text))
}
