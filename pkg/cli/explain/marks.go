package explain

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// mark starts a line about something whose propagation looks as given. A tick is only for what is known to be well.
func mark(propagation display.Span, h prism.Health) display.Span {
	switch sign := propagation.With("! "); {
	case h == prism.HealthUnhealthy:
		return display.Red("! ")
	case sign != display.Green("! "):
		return sign
	case h == prism.HealthUnchecked:
		return display.Yellow("~ ")
	case h != "" && h != prism.HealthHealthy:
		return display.Yellow("! ")
	}
	return display.Green("✓ ")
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
	text := display.Count(*c.Replicas, "replica")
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

// appendColumns adds to a line those that are not empty.
func appendColumns(n *display.Node, columns ...display.Span) *display.Node {
	for _, column := range columns {
		if column.Text != "" {
			n.Append(display.Plain("  "), column)
		}
	}
	return n
}

// judged returns a value in green if it is good, in red if it is among the bad, and else in yellow.
func judged[Value ~string](value Value, good bool, bad ...Value) display.Span {
	switch {
	case good:
		return display.Green(string(value))
	case slices.Contains(bad, value):
		return display.Red(string(value))
	}
	return display.Yellow(string(value))
}

func healthSpan(h prism.Health) display.Span {
	return judged(h, h == prism.HealthHealthy, prism.HealthUnhealthy)
}

func stateSpan(s prism.State) display.Span {
	return judged(s, s == prism.StatePropagated || s == prism.StateControlPlane, prism.StateBlocked, prism.StateFailed, prism.StateOrphaned)
}

func workSpan(s prism.WorkState) display.Span {
	return judged(s, s == prism.WorkApplied || s == prism.WorkRendered, prism.WorkApplyFailed, prism.WorkRenderFailed)
}
