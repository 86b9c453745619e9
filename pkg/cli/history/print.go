package history

import (
	"context"
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// print writes the entries, and what the answer does not cover.
func (q *question) print(ctx context.Context, s *session.Session, a *answer) {
	for _, gap := range a.hidden {
		s.Note(strings.ToLower(gap.Message[:1]) + strings.TrimSuffix(gap.Message[1:], "."))
	}
	if len(a.entries) == 0 {
		s.Out.Wrapped("", "", display.Plain(describe.Nothing(q.subject(a), q.since, a.begins, a.gaps)))
		for _, doubt := range q.doubts(ctx) {
			s.Note(doubt)
		}
	} else if q.since.Before(a.begins) {
		s.Out.Line(display.Dim(describe.GoesBack(a.begins)))
		s.Out.Say("")
	}
	Print(s.Out, a.entries)
	if len(a.entries) > 0 && len(a.gaps) > 0 {
		s.Out.Say("")
	}
	s.Out.Gaps(a.gaps)
}

// subject words the question, to follow "no change".
func (q *question) subject(a *answer) (text string) {
	if q.target != nil {
		text += " for " + q.target.String()
	}
	if q.cluster != "" {
		text += " in " + q.cluster
	}
	if namespace := a.scopes[0].Namespace; namespace != "" && (q.target == nil || q.target.Namespace == "") {
		text += " in the namespace " + namespace
	}
	return text
}

// Print writes a tree for each entry, and one for those of one name that are side by side.
func Print(p *display.Printer, entries []prism.PropagationChange) {
	for len(entries) > 0 {
		parts := 1
		for parts < len(entries) && entries[parts].Name == entries[0].Name {
			parts++
		}
		p.Tree(tree(describe.Entry(entries[:parts])))
		if entries = entries[parts:]; len(entries) > 0 {
			p.Say("")
		}
	}
}

func tree(entry prism.TimelineEntry) *display.Node {
	root := display.NewNode(display.Cyan(describe.Stamp(entry.Time.Time)), display.Plain("  "))
	switch {
	case len(entry.Causes) == 0:
		root.Append(display.Yellow(entry.Doubt))
	case entry.Doubt == "":
		addCause(root, entry.Causes[0])
	default:
		root.Append(display.Bold(entry.Doubt))
		for _, cause := range entry.Causes {
			addCause(root.Add(display.Dim("cause  ")), cause)
		}
		if entry.FurtherCauses > 0 {
			root.Add(display.Dim("and " + display.Count(entry.FurtherCauses, "more cause")))
		}
	}
	if entry.Unwatched != "" {
		root.Append(display.Plain(", "), display.Yellow(entry.Unwatched))
	}
	if entry.UnwatchedSince != "" {
		root.Append(display.Dim(" (" + entry.UnwatchedSince + ")"))
	}
	for _, effect := range entry.Effects {
		addEffect(root, effect)
	}
	if entry.FurtherObjects > 0 {
		root.Add(display.Dim("and " + display.Count(entry.FurtherObjects, "more object") + ", which -o yaml lists"))
	}
	return root
}

func addCause(n *display.Node, cause prism.TimelineCause) {
	n.Append(display.Bold(cause.Act))
	if cause.Author != "" {
		n.Append(display.Plain(" by " + cause.Author))
	}
	if cause.When != "" {
		n.Append(display.Dim("  " + cause.When))
	}
	if cause.Paths != "" {
		n.Detail = "at " + cause.Paths
	}
}

func addEffect(root *display.Node, effect prism.TimelineEffect) {
	names := make([]string, len(effect.Objects))
	for i, object := range effect.Objects {
		names[i] = display.ObjectName(object)
	}
	n := root.Add(display.Plain(words.FewOf(names, len(names)+int(effect.FurtherObjects))))
	if effect.Repeats != "" {
		n.Append(display.Yellow("  "+effect.Repeats), display.Dim(", "+effect.When))
	} else if effect.When != "" {
		n.Append(display.Dim("  " + effect.When))
	}
	for _, change := range effect.Changes {
		n.Add(display.Dim(fmt.Sprintf("%-9s  ", change.Of)), display.Plain(describe.Change(change).Values()))
	}
}
