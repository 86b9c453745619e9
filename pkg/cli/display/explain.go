package display

import (
	"fmt"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Binding writes what happens to one object, and why.
func (p *Printer) Binding(view *prism.EffectiveBinding) {
	status := &view.Status
	root := newNode(bold.of(ObjectName(view.Spec.Resource)), plain.of("  "), stateSpan(status.State))
	root.appendHealth(status.Health)
	root.addSection("Policy", func(n *node) { addPolicies(n, status) })
	root.addSection("Required by", func(n *node) {
		for _, parent := range status.RequiredBy {
			n.add(plain.of(ObjectName(parent)))
		}
	})
	root.addSection("Settings", func(n *node) { addSettings(n, status) })
	root.addSection("Dependencies", func(n *node) { addDependencies(n, status.Dependencies) })
	root.addSection("Clusters", func(n *node) { addClusters(n, status) })
	root.addSection("Overrides that reach none of its clusters", func(n *node) { addIdleOverrides(n, status) })
	root.addFindings(status.Findings)
	root.addSection("Writes due", func(n *node) {
		for _, action := range status.Actions {
			by := "by Karmada"
			if action.Mode != prism.ModeFull {
				by = "by Prism with --reconcile=" + string(action.Mode)
			}
			n.add(plain.of(strings.TrimSpace(action.Type+" "+action.Cluster)), dim.of("  "+by)).detail = action.Message
		}
	})
	p.tree(root)
	p.assumptions(status.Assumptions)
}

func addPolicies(n *node, status *prism.EffectiveBindingStatus) {
	won := slices.ContainsFunc(status.Candidates, func(c prism.Candidate) bool { return c.Outcome == prism.OutcomeWon })
	switch {
	case status.Policy != nil && !won:
		n.add(green.of("✓ "), plain.of(holderName(status.Policy)), dim.of("  holds it by "+strings.ToLower(string(status.Policy.By))))
	case status.LastPolicy != nil:
		n.add(plain.of("none; last held by " + policyName(*status.LastPolicy)))
	case status.Policy == nil && !won && len(status.RequiredBy) == 0:
		n.add(plain.of("none"))
	}
	for _, c := range status.Candidates {
		sign, outcome := yellow.of("~ "), "near miss"
		switch c.Outcome {
		case prism.OutcomeWon:
			sign, outcome = green.of("✓ "), "won"
			if status.Policy != nil && status.Policy.By == prism.HeldByWildcard {
				outcome = "won by wildcard"
			}
		case prism.OutcomeLost:
			sign, outcome = red.of("✗ "), "lost"
		default:
		}
		line := n.add(sign, plain.of(policyName(c.Policy)), dim.of("  "+outcome+": "+c.Rule))
		// The winner's reason is often the runner-up's, and reads better there.
		repeated := slices.ContainsFunc(status.Candidates, func(other prism.Candidate) bool {
			return other.Outcome == prism.OutcomeLost && other.Message == c.Message
		})
		if c.Outcome != prism.OutcomeWon || !repeated && c.Rule != "OnlyCandidate" {
			line.detail = c.Message
		}
	}
}

func addSettings(n *node, status *prism.EffectiveBindingStatus) {
	add := func(name string, setting *prism.Setting) {
		if setting != nil && !isUnremarkable(setting) {
			origin := strings.TrimSpace(strings.ToLower(string(setting.Source)) + " " + setting.From)
			if setting.Source == prism.SourcePolicy && status.Policy != nil {
				origin = "the policy"
			}
			n.add(plain.of(name+": "+setting.Value), dim.of("  from "+origin))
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

func addDependencies(n *node, dependencies []prism.Dependency) {
	for _, d := range dependencies {
		line := n.add(plain.of(ObjectName(d.Resource)))
		if d.Resource.Name == "" {
			line.label[0].text = d.Resource.Kind
		}
		if d.Selector != "" {
			line.append(dim.of("  by labels " + d.Selector))
		}
		if d.Missing {
			line.append(red.of("  missing"))
		}
	}
}

func addClusters(n *node, status *prism.EffectiveBindingStatus) {
	if status.Predicted {
		n.append(dim.of("  predicted"))
	}
	widest := 0
	for _, c := range status.Clusters {
		widest = max(widest, len(c.Name))
	}
	for _, c := range status.Clusters {
		line := n.add(mark(workSpan(c.Work), c.Health), plain.of(fmt.Sprintf("%-*s  ", widest, c.Name)), workSpan(c.Work))
		if hasErrorIn(c.Name, status.Findings) {
			line.label[0] = red.of("! ")
		}
		line.appendText(replicas(c)).appendHealth(c.Health).appendText(readiness(c))
		line.detail = c.Message + c.HealthMessage
		if c.Message != "" && c.HealthMessage != "" {
			line.detail = c.Message + "; " + c.HealthMessage
		}
		for i, o := range c.Overrides {
			line.add(plain.of(fmt.Sprintf("%d. %s", i+1, policyName(o.Policy))), dim.of(fmt.Sprintf("  rule %d", o.Rule)))
		}
		for _, path := range c.DriftedPaths {
			line.add(yellow.of("differs at "), plain.of(path))
		}
	}
	for _, rejected := range status.RejectedClusters {
		n.add(red.of("✗ "), plain.of(strings.Join(rejected.Clusters, ", ")), dim.of("  left out: "+rejected.Reason)).detail = rejected.Message
	}
}

func addIdleOverrides(n *node, status *prism.EffectiveBindingStatus) {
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
			n.add(plain.of(policyName(policy)))
		}
	}
}

// Match writes what one policy does.
func (p *Printer) Match(view *prism.PolicyMatch) {
	status := &view.Status
	holds, idle := "holds", "not held"
	if strings.HasSuffix(view.Spec.Policy.Kind, "OverridePolicy") {
		holds, idle = "changes", "not changed"
	}
	root := newNode(bold.of(policyName(view.Spec.Policy)), plain.of(fmt.Sprintf("  selects %s, %s %d", Count(status.Matched, "object"), holds, status.Held)))
	for _, total := range []struct {
		count int32
		look  style
		what  string
	}{
		{status.Lost, yellow, "lost"}, {status.Applied, green, "applied"}, {status.Failed, red, "failed"},
		{status.Healthy, green, "healthy"}, {status.Unchecked, yellow, "unchecked"}, {status.Unhealthy, red, "unhealthy"},
	} {
		if total.count > 0 {
			root.append(plain.of(", "), total.look.of(fmt.Sprintf("%d %s", total.count, total.what)))
		}
	}
	root.addSection("Objects", func(n *node) {
		for _, o := range status.Objects {
			line := n.add(mark(stateSpan(o.State), o.Health), plain.of(ObjectName(o.Resource)+"  "), stateSpan(o.State))
			line.appendHealth(o.Health).detail = o.Message
			if o.LostTo != nil {
				line.append(dim.of("  lost to " + policyName(*o.LostTo))).label[0] = red.of("✗ ")
			} else if !o.Held {
				line.append(dim.of("  " + idle)).label[0] = yellow.of("~ ")
			}
		}
		if more := int(status.Matched) - len(status.Objects); more > 0 {
			list := "eb,ceb -A"
			if view.Namespace != "" {
				list = "eb -n " + view.Namespace
			}
			n.add(plain.of(fmt.Sprintf("and %d more", more))).detail = "kubectl get " + list + " --field-selector matchedPolicy=" + view.Name
		}
	})
	root.addSection("Selectors that select nothing", func(n *node) {
		for _, s := range status.UnmatchedSelectors {
			n.add(plain.of(fmt.Sprintf("resourceSelectors[%d]", s.Index)), dim.of("  "+s.Reason)).detail = s.Message
		}
	})
	root.addFindings(status.Findings)
	p.tree(root)
}
