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

// changeTree leaves out the policy or the clusters where it stands for objects that differ in those.
func changeTree(change *prism.ObjectChange, withoutPolicy, withoutClusters bool) *display.Node {
	root := display.NewNode(display.Bold(display.ObjectName(change.Resource)))
	if change.Before == nil {
		root.Append(display.Green("  new"))
	} else if change.After == nil {
		root.Append(display.Red("  deleted"))
	}
	var restarts []string
	for _, risk := range change.Risks {
		if risk.Type == prism.RiskRestarts {
			restarts = append(restarts, risk.Cluster)
		} else {
			root.Add(display.Red("! "), display.Plain(risk.Message))
		}
	}
	if len(restarts) > 0 {
		root.Add(display.Red("! "), display.Plain("Its pods are replaced in "+strings.Join(restarts, ", ")+"."))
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
	if !withoutPolicy {
		addFact("Policy", holderName)
	}
	before := len(root.Children)
	if !withoutClusters {
		addFact("Clusters", clusterList)
	}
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

func holderName(side *prism.Placement) string { return display.HolderName(side.Policy) }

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
		switch {
		case isRefused(change):
			verb = "refused by "
		case change.Member == prism.MemberUnmanaged:
			verb = "taken over in "
		case change.Before == nil:
			verb = "added to "
		case change.After == nil:
			verb = "removed from "
		}
		clusters[verb] = append(clusters[verb], change.Cluster)
	}
	var parts []string
	for _, verb := range []string{"removed from ", "refused by ", "taken over in ", "changed in ", "added to "} {
		if len(clusters[verb]) > 0 {
			parts = append(parts, verb+strings.Join(clusters[verb], ", "))
		}
	}
	return strings.Join(parts, "; ")
}

// isRefused reports whether an object of the member's own keeps a manifest out.
func isRefused(m prism.ManifestChange) bool { return m.Member == prism.MemberUnmanaged && !m.Overwrite }

// manifestDiffs returns unified diffs, one for all clusters that change alike.
func manifestDiffs(p *display.Printer, change *prism.ObjectChange) []display.Span {
	type hunk struct{ from, text string }
	var hunks []hunk
	clusters := map[hunk][]string{}
	for _, m := range change.Manifests {
		text, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
			A: yamlLines(p, m.Before), B: yamlLines(p, m.After), Context: 3,
		})
		p.Remember(err)
		h := hunk{"before", text}
		switch {
		case isRefused(m):
			continue
		case m.Member == prism.MemberUnmanaged && m.Before != nil:
			h.from = "its own object"
		case m.Overwrite && m.Before == nil && m.Member != prism.MemberAbsent:
			h.from = "not read"
		}
		if text != "" && clusters[h] == nil {
			hunks = append(hunks, h)
		}
		clusters[h] = append(clusters[h], m.Cluster)
	}
	looks := map[byte]display.Span{'+': display.Green(""), '-': display.Red(""), '@': display.Cyan("")}
	var lines []display.Span
	for _, h := range hunks {
		where := strings.Join(clusters[h], ", ")
		lines = append(lines, display.Bold("--- "+where+" ("+h.from+")"), display.Bold("+++ "+where+" (after)"))
		for line := range strings.Lines(h.text) {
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
