package display

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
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

// Preview writes a change's summary, risks first, and then each object that it
// affects, with unified diffs of the manifests if withDiffs is set.
func (p *Printer) Preview(status *prism.PropagationPreviewStatus, withDiffs bool) {
	defer p.assumptions(status.Assumptions)
	switch {
	case HasChanges(status):
		p.wrapped("", "", bold.of(headline(&status.Summary)))
		if len(status.Assumptions) > 0 {
			defer p.line()
		}
	case len(status.Gaps) == 0:
		p.line(green.of(noChange))
	}
	if len(status.Gaps) > 0 {
		p.wrapped("", "", yellow.of(incomplete))
		p.Gaps(status.Gaps)
	}
	for _, risk := range status.Summary.Risks {
		p.line(red.of("  ! " + riskTotal(risk)))
	}
	for i := range status.Objects {
		change := &status.Objects[i]
		p.line()
		p.tree(changeTree(change))
		if !withDiffs {
			continue
		}
		for i, line := range p.manifestDiffs(change) {
			if i == 0 {
				p.line()
			}
			p.line(line)
		}
	}
	if status.Truncated {
		p.line()
		p.line(yellow.of(truncation(status)))
	}
}

// HasChanges reports whether a preview found any effect.
func HasChanges(status *prism.PropagationPreviewStatus) bool {
	s := &status.Summary
	return s.Affected+s.FindingsIntroduced+s.FindingsFixed > 0
}

func headline(s *prism.PreviewSummary) string {
	parts := []string{Count(s.Affected, "object") + " affected", Count(s.ManifestsChanged, "manifest") + " changed"}
	if s.FindingsIntroduced > 0 {
		parts = append(parts, Count(s.FindingsIntroduced, "finding")+" introduced")
	}
	if s.FindingsFixed > 0 {
		parts = append(parts, Count(s.FindingsFixed, "finding")+" fixed")
	}
	return strings.Join(parts, ", ") + " (" + string(s.Mode) + " mode)"
}

func riskTotal(risk prism.RiskCount) string {
	phrase, ok := riskPhrases[risk.Type]
	if !ok {
		phrase = string(risk.Type)
	}
	return Count(risk.Objects, "object") + " " + phrase
}

func truncation(status *prism.PropagationPreviewStatus) string {
	return fmt.Sprintf("Only the riskiest %d of %d objects are shown; the totals are exact.", len(status.Objects), status.Summary.Affected)
}

func changeTree(change *prism.ObjectChange) *node {
	root := newNode(bold.of(ObjectName(change.Resource)))
	if change.Before == nil {
		root.append(green.of("  new"))
	} else if change.After == nil {
		root.append(red.of("  deleted"))
	}
	for _, risk := range change.Risks {
		root.add(red.of("! "), plain.of(risk.Message))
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
		root.add(dim.of(name+": "), plain.of(strings.Join(values, " → ")))
	}
	addFact("State", func(side *prism.Placement) string { return string(side.State) })
	addFact("Policy", func(side *prism.Placement) string { return holderName(side.Policy) })
	before := len(root.children)
	addFact("Clusters", clusterList)
	if len(root.children) > before && change.After != nil && change.After.Predicted && len(change.After.Clusters) > 0 {
		root.children[before].append(dim.of("  predicted"))
	}
	if len(change.Manifests) > 0 {
		root.add(dim.of("Manifests: "), plain.of(manifestList(change.Manifests)))
	}
	for _, f := range change.FindingsIntroduced {
		root.add(dim.of("Introduces: ")).append(findingLabel(f)...).detail = f.Message
	}
	for _, f := range change.FindingsFixed {
		root.add(dim.of("Fixes: "), green.of(f.Reason))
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
func (p *Printer) manifestDiffs(change *prism.ObjectChange) []span {
	var hunks []string
	clusters := map[string][]string{}
	for _, m := range change.Manifests {
		text, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: p.yamlLines(m.Before), B: p.yamlLines(m.After), Context: 3})
		p.remember(err)
		if text != "" && clusters[text] == nil {
			hunks = append(hunks, text)
		}
		clusters[text] = append(clusters[text], m.Cluster)
	}
	looks := map[byte]style{'+': green, '-': red, '@': cyan}
	var lines []span
	for _, text := range hunks {
		where := strings.Join(clusters[text], ", ")
		lines = append(lines, bold.of("--- "+where+" (before)"), bold.of("+++ "+where+" (after)"))
		for line := range strings.Lines(text) {
			lines = append(lines, looks[line[0]].of(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}

func (p *Printer) yamlLines(manifest *runtime.RawExtension) []string {
	if manifest == nil {
		return nil
	}
	text, err := ToYAML(manifest)
	p.remember(err)
	return slices.Collect(strings.Lines(text))
}
