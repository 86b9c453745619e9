package explain

import (
	"fmt"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
	"github.com/karmada-prism/prism/pkg/model"
)

// printObject writes what happens to one object, and why.
func printObject(p *display.Printer, view *prism.EffectiveBinding, inMembers *inquiry.Answer, changes map[model.Key]lastChange) {
	status := &view.Status
	root := display.NewNode(display.Bold(display.ObjectName(view.Spec.Resource)), display.Plain("  "),
		stateSpan(status.State))
	appendColumns(root, healthSpan(status.Health))
	if status.State != prism.StateControlPlane {
		addSection(root, "Policy", func(n *display.Node) { addPolicies(n, status) })
	}
	addSection(root, "Effects", func(n *display.Node) {
		for _, effect := range status.Effects {
			n.Add(display.Plain(effect))
		}
	})
	addSection(root, "Required by", func(n *display.Node) {
		for _, parent := range status.RequiredBy {
			n.Add(display.Plain(display.ObjectName(parent)))
		}
	})
	addSection(root, "Settings", func(n *display.Node) { addSettings(n, status) })
	addSection(root, "Dependencies", func(n *display.Node) { addDependencies(n, status.Dependencies) })
	addSection(root, "Clusters", func(n *display.Node) { addClusters(n, status) })
	addSection(root, "Overrides that reach none of its clusters", func(n *display.Node) { addIdleOverrides(n, status) })
	addFindings(root, status.Findings)
	root.AddDiagnosis(inMembers.Diagnosis())
	addSection(root, "Writes due", func(n *display.Node) {
		for _, action := range status.Actions {
			by := "by Karmada"
			if action.Mode != prism.ModeFull {
				by = "by Prism with --reconcile=" + string(action.Mode)
			}
			n.Add(display.Plain(strings.TrimSpace(action.Type+" "+action.Cluster)), display.Dim("  "+by)).Detail = action.Message
		}
	})
	p.Tree(root)
	p.Assumptions(status.Assumptions)
	changes[model.KeyFor(view.Spec.Resource)].print(p)
}

func addPolicies(n *display.Node, status *prism.EffectiveBindingStatus) {
	won := slices.ContainsFunc(status.Candidates, func(c prism.Candidate) bool { return c.Outcome == prism.OutcomeWon })
	switch {
	case status.Policy != nil && !won:
		n.Add(display.Green("✓ "), display.Plain(display.HolderName(status.Policy)),
			display.Dim("  holds it by "+strings.ToLower(string(status.Policy.By))))
	case status.LastPolicy != nil:
		n.Add(display.Plain("none; last held by " + display.PolicyName(*status.LastPolicy)))
	case status.Policy == nil && !won && len(status.RequiredBy) == 0:
		n.Add(display.Plain("none"))
	}
	for _, c := range status.Candidates {
		sign, outcome := display.Yellow("~ "), "near miss"
		switch c.Outcome {
		case prism.OutcomeWon:
			sign, outcome = display.Green("✓ "), "won"
			if status.Policy != nil && status.Policy.By == prism.HeldByWildcard {
				outcome = "won by wildcard"
			}
		case prism.OutcomeLost:
			sign, outcome = display.Red("✗ "), "lost"
		default:
		}
		line := n.Add(sign, display.Plain(display.PolicyName(c.Policy)), display.Dim("  "+outcome+": "+c.Rule))
		// The winner's reason is often the runner-up's, and reads better there.
		repeated := slices.ContainsFunc(status.Candidates, func(other prism.Candidate) bool {
			return other.Outcome == prism.OutcomeLost && other.Message == c.Message
		})
		if c.Outcome != prism.OutcomeWon || !repeated && c.Rule != "OnlyCandidate" {
			line.Detail = c.Message
		}
	}
}

func addSettings(n *display.Node, status *prism.EffectiveBindingStatus) {
	add := func(name string, setting *prism.Setting) {
		if setting != nil && !isUnremarkable(setting) {
			origin := strings.TrimSpace(strings.ToLower(string(setting.Source)) + " " + setting.From)
			if setting.Source == prism.SourcePolicy && status.Policy != nil {
				origin = "the policy"
			}
			n.Add(display.Plain(name+": "+setting.Value), display.Dim("  from "+origin))
		}
	}
	add("conflictResolution", status.ConflictResolution)
	add("preserveResourcesOnDeletion", status.PreserveResourcesOnDeletion)
	add("propagateDeps", status.PropagateDeps)
	add("onUnmatch", status.OnUnmatch)
}

// isUnremarkable is true of a default value, even one that a policy spells out.
func isUnremarkable(s *prism.Setting) bool {
	return s.Source != prism.SourceAnnotation && s.Source != prism.SourceBinding && slices.Contains([]string{"Abort", "false", prism.OnUnmatchKeep}, s.Value)
}

func addDependencies(n *display.Node, dependencies []prism.Dependency) {
	for _, d := range dependencies {
		line := n.Add(display.Plain(display.ObjectName(d.Resource)))
		if d.Resource.Name == "" {
			line.Label[0].Text = d.Resource.Kind
		}
		if d.Selector != "" {
			line.Append(display.Dim("  by labels " + d.Selector))
		}
		if d.Missing {
			line.Append(display.Red("  missing"))
		}
	}
}

func addClusters(n *display.Node, status *prism.EffectiveBindingStatus) {
	if status.Predicted {
		n.Append(display.Dim("  predicted"))
	}
	n.Detail = status.Strategy
	widest := 0
	for _, c := range status.Clusters {
		widest = max(widest, len(c.Name))
	}
	for _, c := range status.Clusters {
		line := n.Add(mark(workSpan(c.Work), c.Health), display.Plain(fmt.Sprintf("%-*s  ", widest, c.Name)),
			workSpan(c.Work))
		if hasErrorIn(c.Name, status.Findings) {
			line.Label[0] = display.Red("! ")
		}
		appendColumns(line, display.Plain(replicas(c)), healthSpan(c.Health), display.Plain(readiness(c)))
		line.Detail = c.Message + c.HealthMessage
		if c.Message != "" && c.HealthMessage != "" {
			line.Detail = c.Message + "; " + c.HealthMessage
		}
		for i, o := range c.Overrides {
			line.Add(display.Plain(fmt.Sprintf("%d. %s", i+1, display.PolicyName(o.Policy))),
				display.Dim(fmt.Sprintf("  rule %d", o.Rule)))
		}
		for _, path := range c.DriftedPaths {
			line.Add(display.Yellow("differs at "), display.Plain(path))
		}
	}
	for _, rejected := range status.RejectedClusters {
		line := n.Add(display.Red("✗ "), display.Plain(strings.Join(rejected.Clusters, ", ")))
		line.Append(display.Dim("  left out: " + rejected.Reason)).Detail = rejected.Message
	}
}

func addIdleOverrides(n *display.Node, status *prism.EffectiveBindingStatus) {
	applied := map[prism.PolicyReference]bool{}
	for _, c := range status.Clusters {
		if c.Work == prism.WorkRenderFailed {
			return
		}
		for _, o := range c.Overrides {
			applied[o.Policy] = true
		}
	}
	for _, policy := range status.Overrides {
		if !applied[policy] && len(status.Clusters) > 0 {
			n.Add(display.Plain(display.PolicyName(policy)))
		}
	}
}

// addSection adds a titled branch, unless fill leaves it empty.
func addSection(n *display.Node, title string, fill func(*display.Node)) {
	section := display.NewNode(display.Bold(title))
	if fill(section); len(section.Children) > 0 {
		n.Children = append(n.Children, section)
	}
}

func addFindings(n *display.Node, findings []prism.Finding) {
	addSection(n, "Findings", func(section *display.Node) {
		for _, f := range findings {
			section.Add(display.FindingLabel(f)...).Detail = f.Message
		}
	})
}
