package display

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/drift"
)

// Drift writes a tree for each object that is not in sync everywhere, then the gaps and the totals. Results of
// one object must be next to each other.
func (p *Printer) Drift(results []drift.Result, gaps []prism.Gap) {
	var trees []*node
	var last prism.ObjectReference
	for _, result := range results {
		if result.Outcome == drift.InSync {
			continue
		}
		if result.Resource != last {
			trees, last = append(trees, newNode(bold.of(ObjectName(result.Resource)))), result.Resource
		}
		sign, look := "✗ ", red
		if result.Outcome == drift.Unknown {
			sign, look = "? ", yellow
		}
		object := trees[len(trees)-1]
		cluster := object.add(look.of(sign), plain.of(result.Cluster+"  "), look.of(string(result.Outcome)))
		cluster.detail = result.Message
		for _, difference := range result.Differences {
			cluster.add(plain.of(difference.Path+": "), plain.of(describeDrift(difference)))
		}
	}
	for _, tree := range trees {
		p.tree(tree)
		p.Say("")
	}
	p.Gaps(gaps)
	counts := drift.Count(results)
	if counts[drift.InSync] == len(results) && len(gaps) == 0 {
		p.line(green.of("No drift"), plain.of(" in "+Count(len(results), "copy")+"."))
		return
	}
	var totals []string
	for _, outcome := range []drift.Outcome{drift.Drifted, drift.Missing, drift.Unknown} {
		if counts[outcome] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[outcome], strings.ToLower(string(outcome))))
		}
	}
	totals = append(totals, fmt.Sprintf("%d in sync", counts[drift.InSync]))
	p.Say(Count(len(results), "copy") + ": " + strings.Join(totals, ", ") + ".")
}

func describeDrift(d prism.Difference) string {
	const longest = 200
	switch {
	case d.Before == "":
		return "only the member has " + shorten(d.After, longest)
	case d.After == "":
		return "only the manifest has " + shorten(d.Before, longest)
	}
	return shorten(d.Before, longest) + " in the manifest, " + shorten(d.After, longest) + " in the member"
}

// shorten cuts text to at most so many characters.
func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:max(most-1, 0)]) + "…"
	}
	return text
}
