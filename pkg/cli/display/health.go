package display

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func healthSpan(h prism.Health) span {
	switch h {
	case prism.HealthHealthy:
		return green.of(string(h))
	case prism.HealthUnhealthy:
		return red.of(string(h))
	default:
		return yellow.of(string(h))
	}
}

// appendHealth adds a health to a line, unless there is none.
func (n *node) appendHealth(h prism.Health) *node {
	if h != "" {
		n.append(plain.of("  "), healthSpan(h))
	}
	return n
}

// mark starts a line about something whose propagation looks as given. A tick is only for what is known to be well.
func mark(propagation span, h prism.Health) span {
	switch {
	case h == prism.HealthUnhealthy:
		return red.of("! ")
	case propagation.style != green:
		return propagation.style.of("! ")
	case h == prism.HealthUnchecked:
		return yellow.of("~ ")
	case h != "" && h != prism.HealthHealthy:
		return yellow.of("! ")
	}
	return green.of("✓ ")
}

func hasErrorIn(cluster string, findings []prism.Finding) bool {
	return slices.ContainsFunc(findings, func(f prism.Finding) bool {
		return f.Severity == prism.SeverityError && !f.Ignored && f.Details != nil && slices.Contains(f.Details.Clusters, cluster)
	})
}

// replicas calls each count by its name, where they differ.
func replicas(c prism.TargetCluster) string {
	if c.Replicas == nil {
		return ""
	}
	text := Count(*c.Replicas, "replica")
	if c.ManifestReplicas != nil {
		text += fmt.Sprintf(" scheduled, %d in the manifest", *c.ManifestReplicas)
	}
	return text
}

func readiness(c prism.TargetCluster) string {
	if c.ReadyReplicas == nil || c.ReportedReplicas == nil {
		return ""
	}
	text := fmt.Sprintf("%d/%d ready", *c.ReadyReplicas, *c.ReportedReplicas)
	if c.Replicas != nil && *c.Replicas != *c.ReportedReplicas {
		text += " in the member"
	}
	return text
}

// appendText adds a column to a line, unless it is empty.
func (n *node) appendText(text string) *node {
	if text != "" {
		n.append(plain.of("  " + text))
	}
	return n
}

// Cluster writes what runs in one cluster, and what is wrong with it.
func (p *Printer) Cluster(view *prism.EffectiveCluster) {
	status := &view.Status
	ready := green.of("Ready")
	if status.Ready != metav1.ConditionTrue {
		ready = red.of("Not ready")
	}
	root := newNode(bold.of("Cluster "+view.Name), plain.of("  "), ready).appendHealth(status.Health)
	root.addSection("Taints", func(n *node) {
		for _, taint := range status.Taints {
			n.add(plain.of(strings.TrimSuffix(taint.Key+"="+taint.Value, "=") + ":" + taint.Effect))
		}
	})
	root.addSection("Requested of allocatable", func(n *node) {
		for _, r := range status.Resources {
			n.add(plain.of(fmt.Sprintf("%s  %s of %s", r.Name, r.Requested, r.Allocatable)))
		}
	})
	addClusterObjects(root.add(bold.of("Objects"), plain.of(fmt.Sprintf("  %d", status.Total))), view)
	root.addFindings(status.Findings)
	p.tree(root)
}

func addClusterObjects(n *node, view *prism.EffectiveCluster) {
	status := &view.Status
	if status.OnlyHere > 0 {
		n.append(plain.of(fmt.Sprintf(", %d only here", status.OnlyHere)))
	}
	var counts []string
	for _, c := range status.States {
		counts = append(counts, fmt.Sprintf("%d %s", c.Objects, c.State))
	}
	for _, c := range status.Healths {
		counts = append(counts, fmt.Sprintf("%d %s", c.Objects, c.Health))
	}
	n.detail = strings.Join(counts, ", ")
	for _, o := range status.Objects {
		line := n.add(mark(workSpan(o.Work), o.Health), plain.of(ObjectName(o.Resource)+"  "), workSpan(o.Work))
		line.appendText(replicas(prism.TargetCluster{Replicas: o.Replicas})).appendHealth(o.Health).detail = o.Message
		if o.ReadyReplicas != nil {
			line.appendText(fmt.Sprintf("%d ready", *o.ReadyReplicas))
		}
		if o.OnlyHere {
			line.append(dim.of("  only here"))
		}
	}
	if more := int(status.Total) - len(status.Objects); more > 0 {
		n.add(plain.of(fmt.Sprintf("and %d more", more))).detail = "kubectl get eb,ceb -A --field-selector cluster=" + view.Name
	}
}
