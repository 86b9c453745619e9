package display

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Drill writes whether Karmada evicts at all, and then each loss.
func (p *Printer) Drill(status *prism.DrillStatus, withObjects bool) {
	p.switches(status)
	for i := range status.Scenarios {
		scenario := &status.Scenarios[i]
		root := newNode(bold.of("Losing " + strings.Join(scenario.Lost, ", ")))
		asConfigured, withEviction := "As it is set up", "With eviction on"
		if scenario.Undecided {
			asConfigured, withEviction = "If eviction is off", "If it is on"
		}
		root.addOutcome(asConfigured, &scenario.AsConfigured, status.Gaps, withObjects)
		if scenario.WithEviction != nil {
			root.addOutcome(withEviction, scenario.WithEviction, status.Gaps, withObjects)
		}
		p.line()
		p.tree(root)
	}
	p.line()
	p.Gaps(status.Gaps)
	p.assumptions(status.Assumptions)
}

func (p *Printer) switches(status *prism.DrillStatus) {
	switch {
	case len(status.SwitchesOff) > 0:
		p.line(yellow.of("This Karmada does not evict from a lost cluster by itself. It lacks:"))
	case len(status.SwitchesUnknown) > 0:
		p.line(yellow.of("It is not known whether this Karmada evicts from a lost cluster."))
	default:
		p.line(bold.of("This Karmada evicts from a lost cluster."))
	}
	for _, name := range status.SwitchesOff {
		p.wrapped("  - ", "    ", plain.of(name))
	}
	if len(status.SwitchesUnknown) > 0 {
		p.wrapped("", "", plain.of("Eviction needs "+strings.Join(status.SwitchesUnknown, " and ")+
			", of which Prism was not told; "+karmada.HowToTellEviction+"."))
	}
}

func (p *Printer) assumptions(assumed []string) {
	if len(assumed) > 0 {
		p.wrapped("", "", dim.of("Assumed: "+strings.Join(assumed, " ")))
	}
}

// DrillSummary returns an outcome's counts, as one clause.
func DrillSummary(outcome *prism.DrillOutcome) string {
	var parts []string
	for _, count := range []struct {
		objects int32
		what    string
	}{
		{outcome.Nowhere, "running nowhere"}, {outcome.Stranded, "partly stranded"}, {outcome.Reduced, "reduced"},
		{outcome.Moved, "moved"}, {outcome.DataLost, "losing data"},
	} {
		if count.objects > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.objects, count.what))
		}
	}
	for _, survivor := range outcome.Survivors {
		for _, r := range survivor.Resources {
			if r.Overflows {
				parts = append(parts, "too little "+r.Name+" in "+survivor.Name)
			}
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing runs there")
}

func (n *node) addOutcome(title string, outcome *prism.DrillOutcome, gaps []prism.Gap, withObjects bool) {
	section := n.add(verdictMark(!outcome.Survives, gaps), bold.of(title+": "), plain.of(DrillSummary(outcome)))
	if outcome.Evictions > 0 {
		section.add(dim.of(fmt.Sprintf("%s; the last starts %s after the taint",
			Count(int(outcome.Evictions), "eviction"), time.Duration(outcome.EvictionSeconds)*time.Second)))
	}
	if !withObjects {
		return
	}
	looks := map[prism.Fate]style{prism.FateNowhere: red, prism.FateStranded: yellow, prism.FateReduced: yellow}
	for _, object := range outcome.Objects {
		where := shareList(object.Before)
		if after := shareList(object.After); after != where {
			where += " → " + after
		}
		line := section.add(looks[object.Fate].of(string(object.Fate)), plain.of("  "+ObjectName(object.Resource)), dim.of("  "+where))
		if object.OnlyCopy {
			line.append(yellow.of("  its only copy"))
		}
		if object.DataLost {
			line.append(red.of("  its data stays behind"))
		}
	}
	if more := int(outcome.Nowhere+outcome.Stranded+outcome.Reduced+outcome.Moved) - len(outcome.Objects); more > 0 {
		section.add(dim.of(fmt.Sprintf("and %d more", more)))
	}
	for _, survivor := range outcome.Survivors {
		for _, r := range survivor.Resources {
			text := fmt.Sprintf("%s: %s %s → %s of %s (%d%%)", survivor.Name, r.Name, r.Before, r.After, r.Allocatable, r.PercentAfter)
			if r.Overflows {
				section.add(red.of(text + "  does not fit"))
			} else if r.After != r.Before {
				section.add(plain.of(text))
			}
		}
	}
}

func shareList(shares []prism.Share) string {
	var names []string
	for _, share := range shares {
		name := share.Cluster
		if share.Replicas != nil {
			name += fmt.Sprintf(" (%d)", *share.Replicas)
		}
		names = append(names, name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}
