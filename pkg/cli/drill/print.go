package drill

import (
	"fmt"
	"strings"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Print writes whether Karmada evicts at all, and then each loss.
func Print(p *display.Printer, status *prism.DrillStatus, withObjects bool) {
	printSwitches(p, status)
	for i := range status.Scenarios {
		scenario := &status.Scenarios[i]
		root := display.NewNode(display.Bold("Losing " + strings.Join(scenario.Lost, ", ")))
		asConfigured, withEviction := "As it is set up", "With eviction on"
		if scenario.Undecided {
			asConfigured, withEviction = "If eviction is off", "If it is on"
		}
		addOutcome(root, asConfigured, &scenario.AsConfigured, withObjects)
		if scenario.WithEviction != nil {
			addOutcome(root, withEviction, scenario.WithEviction, withObjects)
		}
		p.Line()
		p.Tree(root)
	}
	p.Line()
	p.Gaps(status.Gaps)
	p.Assumptions(status.Assumptions)
}

func printSwitches(p *display.Printer, status *prism.DrillStatus) {
	switch {
	case len(status.SwitchesOff) > 0:
		p.Line(display.Yellow("This Karmada does not evict from a lost cluster by itself. It lacks:"))
	case len(status.SwitchesUnknown) > 0:
		p.Line(display.Yellow("It is not known whether this Karmada evicts from a lost cluster."))
	default:
		p.Line(display.Bold("This Karmada evicts from a lost cluster."))
	}
	for _, name := range status.SwitchesOff {
		p.Wrapped("  - ", "    ", display.Plain(name))
	}
	if len(status.SwitchesUnknown) > 0 {
		p.Wrapped("", "", display.Plain("Eviction needs "+strings.Join(status.SwitchesUnknown, " and ")+
			", of which Prism was not told; "+karmada.HowToTellEviction+"."))
	}
}

func addOutcome(n *display.Node, title string, outcome *prism.DrillOutcome, withObjects bool) {
	section := n.Add(display.Mark(outcome.Verdict), display.Bold(title+": "), display.Plain(outcome.Summary))
	if outcome.Evictions > 0 {
		section.Add(display.Dim(fmt.Sprintf("%s; the last starts %s after the taint",
			display.Count(int(outcome.Evictions), "eviction"), time.Duration(outcome.EvictionSeconds)*time.Second)))
	}
	if !withObjects {
		return
	}
	for _, object := range outcome.Objects {
		where := display.Shares(object.Before)
		if after := display.Shares(object.After); after != where {
			where += " → " + after
		}
		line := section.Add(fateSpan(object.Fate), display.Plain("  "+display.ObjectName(object.Resource)),
			display.Dim("  "+where))
		if object.OnlyCopy {
			line.Append(display.Yellow("  its only copy"))
		}
		if object.DataLost {
			line.Append(display.Red("  its data stays behind"))
		}
	}
	if more := int(outcome.Nowhere+outcome.Stranded+outcome.Reduced+outcome.Moved) - len(outcome.Objects); more > 0 {
		section.Add(display.Dim(fmt.Sprintf("and %d more", more)))
	}
	for _, f := range outcome.Violations {
		section.Add(display.Red(f.Reason), display.Plain("  "+f.Message))
	}
	for _, survivor := range outcome.Survivors {
		for _, r := range survivor.Resources {
			text := fmt.Sprintf("%s: %s %s → %s of %s (%d%%)", survivor.Name, r.Name, r.Before, r.After, r.Allocatable, r.PercentAfter)
			if r.Overflows {
				section.Add(display.Red(text + "  does not fit"))
			} else if r.After != r.Before {
				section.Add(display.Plain(text))
			}
		}
	}
}

func fateSpan(fate prism.Fate) display.Span {
	switch fate {
	case prism.FateNowhere:
		return display.Red(string(fate))
	case prism.FateStranded, prism.FateReduced:
		return display.Yellow(string(fate))
	default:
		return display.Plain(string(fate))
	}
}
