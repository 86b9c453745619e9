package actions

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// dueList is what Prism or Karmada has yet to write.
type dueList struct {
	Verdict prism.Verdict `json:"verdict"`
	Gaps    []prism.Gap   `json:"gaps,omitempty"`
	// Checked counts the objects that were looked at, and HeldByBrake those that wait behind the brake.
	Checked     int               `json:"checked"`
	HeldByBrake int               `json:"heldByBrake"`
	Objects     []prism.DueObject `json:"objects"`
}

// printDue writes what is due for each object, and then the totals.
func printDue(p *display.Printer, due *dueList) {
	item := func(label display.Span, text string) { p.Wrapped("  ", "    ", label, display.Plain("  "+text)) }
	for _, object := range due.Objects {
		title := []display.Span{display.Bold(display.ObjectName(object.Resource))}
		if object.HeldByBrake {
			title = append(title, display.Yellow("  held by the brake"))
		}
		p.Line(title...)
		for _, action := range object.Actions {
			item(actionLabel(action), action.Message)
		}
		for _, f := range object.Findings {
			item(display.Yellow(f.Reason), f.Message)
		}
		if len(object.FrozenIn) > 0 {
			item(display.Yellow("Held"), "Karmada's binding controller, when it starts, carries the current template to "+
				strings.Join(object.FrozenIn, ", ")+".")
		}
		p.Line()
	}
	p.Gaps(due.Gaps)
	if len(due.Objects) == 0 {
		p.Line(display.Clean("Nothing is due", due.Gaps), display.Plain(" for "+display.Count(due.Checked, "object")+"."))
		return
	}
	p.Line(display.Bold(fmt.Sprintf("Something is due for %d of %s.", len(due.Objects),
		display.Count(due.Checked, "object"))))
	if due.HeldByBrake > 0 {
		p.Wrapped("", "", display.Yellow("The brake is on"),
			display.Plain(", and holds "+display.Count(due.HeldByBrake, "object")+
				". Undo the cause, or let just these through with:"))
		p.Line(display.Plain("  " + due.liftCommand()))
	}
}

func actionLabel(action prism.Action) display.Span {
	label := action.Type
	if action.Cluster != "" {
		label += " in " + action.Cluster
	}
	if action.Guarded {
		return display.Red(label + " (" + string(action.Mode) + ", guarded)")
	}
	return display.Cyan(label + " (" + string(action.Mode) + ")")
}
