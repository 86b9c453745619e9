package inquiry

import (
	"fmt"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/cause"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// mostShown bounds the causes in a tree. JSON and YAML have all.
const mostShown = 10

// AddTo gives a tree a branch for the answer, if there is one.
func (a *Answer) AddTo(tree *display.Node) {
	if a == nil {
		return
	}
	n := tree.Add(display.Bold("Causes in members"))
	for _, c := range a.Causes[:min(len(a.Causes), mostShown)] {
		line := n.Add(display.Red(string(c.Reason)), display.Plain("  "+where(c)))
		line.Detail = c.Message
		if c.Quote != "" {
			line.Detail += fmt.Sprintf(" %s says: %s", c.Clusters[0].Name, c.Quote)
		}
		if pod := c.Clusters[0].Pod; pod != "" {
			line.Append(display.Dim("  such as " + pod))
		}
	}
	if more := len(a.Causes) - mostShown; more > 0 {
		n.Add(display.Plain(fmt.Sprintf("and %d more, which -o yaml lists", more)))
	}
	for _, u := range a.Unread {
		n.Add(display.Yellow("? "), display.Plain(words.Few(u.Clusters)+"  "+u.Message))
	}
}

func where(c cause.Cause) string {
	var clusters []string
	for _, place := range c.Clusters {
		clusters = append(clusters, place.Name)
	}
	if c.Pods() == 0 {
		return "in " + words.Few(clusters)
	}
	return display.Count(c.Pods(), "pod") + " in " + words.Few(clusters)
}
