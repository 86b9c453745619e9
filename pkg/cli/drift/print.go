package drift

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// printResults writes a tree for each object that is not in sync everywhere, then the gaps and the totals. Results of
// one object must be next to each other.
func printResults(p *display.Printer, results []Result, gaps []prism.Gap) {
	var trees []*display.Node
	var last prism.ObjectReference
	for _, result := range results {
		if result.Outcome == InSync {
			continue
		}
		if result.Resource != last {
			trees, last = append(trees, display.NewNode(display.Bold(display.ObjectName(result.Resource)))), result.Resource
		}
		sign, look := "✗ ", display.Red
		if result.Outcome == Unknown {
			sign, look = "? ", display.Yellow
		}
		object := trees[len(trees)-1]
		cluster := object.Add(look(sign), display.Plain(result.Cluster+"  "), look(string(result.Outcome)))
		cluster.Detail = result.Message
		for _, difference := range result.Differences {
			cluster.Add(display.Plain(difference.Path+": "), display.Plain(describeDrift(difference)))
		}
	}
	for _, tree := range trees {
		p.Tree(tree)
		p.Say("")
	}
	p.Gaps(gaps)
	counts := countOutcomes(results)
	if counts[InSync] == len(results) && len(gaps) == 0 {
		p.Line(display.Green("No drift"), display.Plain(" in "+display.Count(len(results), "copy")+"."))
		return
	}
	var totals []string
	for _, outcome := range []Outcome{Drifted, Missing, Unknown} {
		if counts[outcome] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[outcome], strings.ToLower(string(outcome))))
		}
	}
	totals = append(totals, fmt.Sprintf("%d in sync", counts[InSync]))
	p.Say(display.Count(len(results), "copy") + ": " + strings.Join(totals, ", ") + ".")
}

func describeDrift(d prism.Difference) string {
	const longest = 200
	switch {
	case d.Before == "":
		return "only the member has " + display.Shorten(d.After, longest)
	case d.After == "":
		return "only the manifest has " + display.Shorten(d.Before, longest)
	}
	return display.Shorten(d.Before, longest) + " in the manifest, " + display.Shorten(d.After, longest) + " in the member"
}
