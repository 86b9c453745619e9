package display

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Due is what Prism or Karmada has yet to write.
type Due struct {
	Verdict prism.Verdict `json:"verdict"`
	Gaps    []prism.Gap   `json:"gaps,omitempty"`
	// Checked counts the objects that were looked at, and HeldByBrake those that wait behind the brake.
	Checked     int         `json:"checked"`
	HeldByBrake int         `json:"heldByBrake"`
	Objects     []DueObject `json:"objects"`
}

// DueObject is one object for which something is due.
type DueObject struct {
	Resource    prism.ObjectReference `json:"resource"`
	Actions     []prism.Action        `json:"actions,omitempty"`
	HeldByBrake bool                  `json:"heldByBrake,omitempty"`
	// Findings are about changes that wait for a restart, another mode or a person.
	Findings []prism.Finding `json:"findings,omitempty"`
	// FrozenIn are the clusters whose Work lacks changes that Karmada leaves out for now.
	FrozenIn []string `json:"frozenIn,omitempty"`
}

// Actions writes what is due for each object, and then the totals.
func (p *Printer) Actions(due *Due) {
	item := func(label span, text string) { p.wrapped("  ", "    ", label, plain.of("  "+text)) }
	for _, object := range due.Objects {
		title := []span{bold.of(ObjectName(object.Resource))}
		if object.HeldByBrake {
			title = append(title, yellow.of("  held by the brake"))
		}
		p.line(title...)
		for _, action := range object.Actions {
			item(actionLabel(action), action.Message)
		}
		for _, f := range object.Findings {
			item(yellow.of(f.Reason), f.Message)
		}
		if len(object.FrozenIn) > 0 {
			item(yellow.of("Held"), "Karmada's binding controller, when it starts, carries the current template to "+
				strings.Join(object.FrozenIn, ", ")+".")
		}
		p.line()
	}
	p.Gaps(due.Gaps)
	if len(due.Objects) == 0 {
		p.line(clean("Nothing is due", due.Gaps), plain.of(" for "+Count(due.Checked, "object")+"."))
		return
	}
	p.line(bold.of(fmt.Sprintf("Something is due for %d of %s.", len(due.Objects), Count(due.Checked, "object"))))
	if due.HeldByBrake > 0 {
		p.wrapped("", "", yellow.of("The brake is on"),
			plain.of(", and holds "+Count(due.HeldByBrake, "object")+". Undo the cause, or let just these through with:"))
		p.line(plain.of("  " + due.liftCommand()))
	}
}

func actionLabel(action prism.Action) span {
	label := action.Type
	if action.Cluster != "" {
		label += " in " + action.Cluster
	}
	if action.Guarded {
		return red.of(label + " (" + string(action.Mode) + ", guarded)")
	}
	return cyan.of(label + " (" + string(action.Mode) + ")")
}
