package explain

import (
	"fmt"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// printPolicy writes what one policy does.
func printPolicy(p *display.Printer, view *prism.PolicyMatch) {
	status := &view.Status
	holds, idle := "holds", "not held"
	if strings.HasSuffix(view.Spec.Policy.Kind, "OverridePolicy") {
		holds, idle = "changes", "not changed"
	}
	totals := fmt.Sprintf("  selects %s, %s %d", display.Count(status.Matched, "object"), holds, status.Held)
	root := display.NewNode(display.Bold(display.PolicyName(view.Spec.Policy)), display.Plain(totals))
	for _, total := range []struct {
		count int32
		look  func(string) display.Span
		what  string
	}{
		{status.Lost, display.Yellow, "lost"},
		{status.Applied, display.Green, "applied"},
		{status.Failed, display.Red, "failed"},
		{status.Healthy, display.Green, "healthy"},
		{status.Unchecked, display.Yellow, "unchecked"},
		{status.Unhealthy, display.Red, "unhealthy"},
	} {
		if total.count > 0 {
			root.Append(display.Plain(", "), total.look(fmt.Sprintf("%d %s", total.count, total.what)))
		}
	}
	addSection(root, "Objects", func(n *display.Node) {
		for _, o := range status.Objects {
			line := n.Add(mark(stateSpan(o.State), o.Health), display.Plain(display.ObjectName(o.Resource)+"  "),
				stateSpan(o.State))
			appendColumns(line, healthSpan(o.Health))
			if !slices.ContainsFunc(status.Findings, func(f prism.Finding) bool { return f.Message == o.Message }) {
				line.Detail = o.Message
			}
			if o.LostTo != nil {
				line.Append(display.Dim("  lost to " + display.PolicyName(*o.LostTo))).Label[0] = display.Red("✗ ")
			} else if !o.Held {
				line.Append(display.Dim("  " + idle)).Label[0] = display.Yellow("~ ")
			}
		}
		if more := int(status.Matched) - len(status.Objects); more > 0 {
			list := "eb,ceb -A"
			if view.Namespace != "" {
				list = "eb -n " + view.Namespace
			}
			line := n.Add(display.Plain(fmt.Sprintf("and %d more", more)))
			line.Detail = "kubectl get " + list + " --field-selector matchedPolicy=" + view.Name
		}
	})
	addSection(root, "Selectors that select nothing", func(n *display.Node) {
		for _, s := range status.UnmatchedSelectors {
			n.Add(display.Plain(fmt.Sprintf("resourceSelectors[%d]", s.Index)), display.Dim("  "+s.Reason)).Detail = s.Message
		}
	})
	// The objects that fail are listed first, each with its cause.
	addFindings(root, slices.DeleteFunc(slices.Clone(status.Findings), finding.OneOf(finding.ObjectsFailing)))
	p.Tree(root)
}
