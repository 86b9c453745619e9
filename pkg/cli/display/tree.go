package display

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Node is a line of a tree, with an optional paragraph under it.
type Node struct {
	Label    []Span
	Detail   string
	Children []*Node
}

// NewNode returns a node without children.
func NewNode(label ...Span) *Node { return &Node{Label: label} }

// Add adds a child, and returns it.
func (n *Node) Add(label ...Span) *Node {
	child := NewNode(label...)
	n.Children = append(n.Children, child)
	return child
}

// Append adds to the node's own line.
func (n *Node) Append(spans ...Span) *Node {
	n.Label = append(n.Label, spans...)
	return n
}

// Tree writes a node and all below it.
func (p *Printer) Tree(root *Node) { p.branch(root, "", "") }

func (p *Printer) branch(n *Node, first, rest string) {
	p.Wrapped(first, rest, n.Label...)
	if n.Detail != "" {
		under := rest + "  "
		if len(n.Children) > 0 {
			under = rest + "│ "
		}
		p.Wrapped(under, under, Plain(n.Detail))
	}
	for i, child := range n.Children {
		if i < len(n.Children)-1 {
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

// PolicyName is ObjectName for a policy.
func PolicyName(r prism.PolicyReference) string { return model.PolicyKey(r).String() }

// HolderName is PolicyName for the policy of an object, which may have none.
func HolderName(h *prism.Holder) string {
	if h == nil {
		return "none"
	}
	return PolicyName(prism.PolicyReference{Kind: h.Kind, Namespace: h.Namespace, Name: h.Name})
}

// FindingLabel returns the severity and the reason of a finding.
func FindingLabel(f prism.Finding) []Span {
	if f.Ignored {
		return []Span{Dim(string(f.Severity) + " " + f.Reason + " (ignored)")}
	}
	look := Cyan
	switch f.Severity {
	case prism.SeverityError:
		look = Red
	case prism.SeverityWarning:
		look = Yellow
	default:
	}
	return []Span{look(string(f.Severity)), Plain(" " + f.Reason)}
}
