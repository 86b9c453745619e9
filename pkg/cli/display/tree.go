package display

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// node is a line of a tree, with an optional paragraph under it.
type node struct {
	label    []span
	detail   string
	children []*node
}

func newNode(label ...span) *node { return &node{label: label} }

func (n *node) add(label ...span) *node {
	child := newNode(label...)
	n.children = append(n.children, child)
	return child
}

// addSection adds a titled branch, unless fill leaves it empty.
func (n *node) addSection(title string, fill func(*node)) {
	section := newNode(bold.of(title))
	if fill(section); len(section.children) > 0 {
		n.children = append(n.children, section)
	}
}

func (n *node) append(spans ...span) *node {
	n.label = append(n.label, spans...)
	return n
}

func (p *Printer) tree(root *node) { p.branch(root, "", "") }

func (p *Printer) branch(n *node, first, rest string) {
	p.wrapped(first, rest, n.label...)
	if n.detail != "" {
		under := rest + "  "
		if len(n.children) > 0 {
			under = rest + "│ "
		}
		p.wrapped(under, under, plain.of(n.detail))
	}
	for i, child := range n.children {
		if i < len(n.children)-1 {
			p.branch(child, rest+"├─ ", rest+"│  ")
		} else {
			p.branch(child, rest+"└─ ", rest+"   ")
		}
	}
}

// ObjectName returns an object's kind and name as they read in a message.
func ObjectName(r prism.ObjectReference) string {
	return model.Key{Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}.String()
}

func policyName(r prism.PolicyReference) string { return model.PolicyKey(r).String() }

func holderName(h *prism.Holder) string {
	if h == nil {
		return "none"
	}
	return policyName(prism.PolicyReference{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name})
}

func stateSpan(s prism.State) span {
	switch s {
	case prism.StatePropagated:
		return green.of(string(s))
	case prism.StateBlocked, prism.StateFailed, prism.StateOrphaned:
		return red.of(string(s))
	default:
		return yellow.of(string(s))
	}
}

func workSpan(s prism.WorkState) span {
	switch s {
	case prism.WorkApplied, prism.WorkRendered:
		return green.of(string(s))
	case prism.WorkApplyFailed, prism.WorkRenderFailed:
		return red.of(string(s))
	default:
		return yellow.of(string(s))
	}
}

func findingLabel(f prism.Finding) []span {
	if f.Ignored {
		return []span{dim.of(string(f.Severity) + " " + f.Reason + " (ignored)")}
	}
	look := cyan
	switch f.Severity {
	case prism.SeverityError:
		look = red
	case prism.SeverityWarning:
		look = yellow
	default:
	}
	return []span{look.of(string(f.Severity)), plain.of(" " + f.Reason)}
}

func (n *node) addFindings(findings []prism.Finding) {
	n.addSection("Findings", func(section *node) {
		for _, f := range findings {
			section.add(findingLabel(f)...).detail = f.Message
		}
	})
}
