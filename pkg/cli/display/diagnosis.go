package display

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// AddDiagnosis gives a tree a branch for what members say, if they say anything.
func (n *Node) AddDiagnosis(d prism.Diagnosis) {
	if len(d.Causes)+len(d.Unread) == 0 {
		return
	}
	branch := n.Add(Bold("Causes in members"))
	for _, c := range d.Causes {
		line := branch.Add(Red(c.Reason), Plain("  "+c.Where))
		line.Detail = c.Message
		if c.Quote != "" {
			line.Detail += " " + c.Quote
		}
		if c.Pod != "" {
			line.Append(Dim("  such as " + c.Pod))
		}
	}
	if d.FurtherCauses > 0 {
		branch.Add(Plain(fmt.Sprintf("and %d more, which -o yaml lists", d.FurtherCauses)))
	}
	for _, u := range d.Unread {
		branch.Add(Yellow("? "), Plain(u.Where+"  "+u.Message))
	}
}
