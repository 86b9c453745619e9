package explain

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// printCluster writes what runs in one cluster, and what is wrong with it.
func printCluster(p *display.Printer, view *prism.EffectiveCluster) {
	status := &view.Status
	ready := display.Green("Ready")
	if status.Ready != metav1.ConditionTrue {
		ready = display.Red("Not ready")
	}
	root := display.NewNode(display.Bold("Cluster "+view.Name), display.Plain("  "), ready)
	appendColumns(root, healthSpan(status.Health))
	addSection(root, "Taints", func(n *display.Node) {
		for _, taint := range status.Taints {
			n.Add(display.Plain(strings.TrimSuffix(taint.Key+"="+taint.Value, "=") + ":" + taint.Effect))
		}
	})
	addSection(root, "Requested of allocatable", func(n *display.Node) {
		for _, r := range status.Resources {
			n.Add(display.Plain(fmt.Sprintf("%s  %s of %s", r.Name, r.Requested, r.Allocatable)))
		}
	})
	addClusterObjects(root.Add(display.Bold("Objects"), display.Plain(fmt.Sprintf("  %d", status.Total))), view)
	addFindings(root, status.Findings)
	p.Tree(root)
}

func addClusterObjects(n *display.Node, view *prism.EffectiveCluster) {
	status := &view.Status
	if status.OnlyHere > 0 {
		n.Append(display.Plain(fmt.Sprintf(", %d only here", status.OnlyHere)))
	}
	var counts []string
	for _, c := range status.States {
		counts = append(counts, fmt.Sprintf("%d %s", c.Objects, c.State))
	}
	for _, c := range status.Healths {
		counts = append(counts, fmt.Sprintf("%d %s", c.Objects, c.Health))
	}
	n.Detail = strings.Join(counts, ", ")
	for _, o := range status.Objects {
		line := n.Add(mark(workSpan(o.Work), o.Health), display.Plain(display.ObjectName(o.Resource)+"  "), workSpan(o.Work))
		appendColumns(line, display.Plain(replicas(prism.TargetCluster{Replicas: o.Replicas})), healthSpan(o.Health))
		line.Detail = o.Message
		if o.ReadyReplicas != nil {
			appendColumns(line, display.Plain(fmt.Sprintf("%d ready", *o.ReadyReplicas)))
		}
		if o.OnlyHere {
			line.Append(display.Dim("  only here"))
		}
	}
	if more := int(status.Total) - len(status.Objects); more > 0 {
		line := n.Add(display.Plain(fmt.Sprintf("and %d more", more)))
		line.Detail = "kubectl get eb,ceb -A --field-selector cluster=" + view.Name
	}
}
