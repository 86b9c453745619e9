package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/text/words"
)

const (
	// mostGroups is how many different effects an entry shows.
	mostGroups = 10
	// moment is how far a time may be from its entry's without being shown.
	moment = 10 * time.Second
)

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// print writes the entries, and what the answer does not cover.
func (q *question) print(ctx context.Context, s *session.Session, a *answer) {
	for _, gap := range a.hidden {
		s.Note(strings.ToLower(gap.Message[:1]) + strings.TrimSuffix(gap.Message[1:], "."))
	}
	if len(a.entries) == 0 {
		s.Out.Wrapped("", "", display.Plain(q.nothing(a)))
		for _, doubt := range q.doubts(ctx) {
			s.Note(doubt)
		}
	} else if q.since.Before(a.begins) {
		s.Out.Line(display.Dim("The history goes back to " + stamp(a.begins) + "."))
		s.Out.Say("")
	}
	Print(s.Out, a.entries)
	if len(a.entries) > 0 && len(a.gaps) > 0 {
		s.Out.Say("")
	}
	s.Out.Gaps(a.gaps)
}

// nothing words an empty answer, which is no claim about a time that the history does not cover.
func (q *question) nothing(a *answer) string {
	if a.begins.IsZero() {
		return "No history is stored on this control plane, so Prism cannot tell what changed."
	}
	text := "No change is recorded"
	if len(a.gaps) > 0 {
		text = display.CouldNotTell + ", and found no change"
	}
	if q.target != nil {
		text += " for " + q.target.String()
	}
	if q.cluster != "" {
		text += " in " + q.cluster
	}
	if namespace := a.scopes[0].Namespace; namespace != "" && (q.target == nil || q.target.Namespace == "") {
		text += " in the namespace " + namespace
	}
	if q.since.Before(a.begins) {
		return text + " since " + stamp(a.begins) + ". The history goes back no further, so Prism cannot tell what happened before."
	}
	return text + " since " + stamp(q.since) + ". The history goes back to " + stamp(a.begins) + "."
}

// Print writes a tree for each entry, and one for those of one name that are side by side.
func Print(p *display.Printer, entries []prism.PropagationChange) {
	for len(entries) > 0 {
		var whole prism.PropagationChangeStatus
		for name := entries[0].Name; len(entries) > 0 && entries[0].Name == name; entries = entries[1:] {
			join(&whole, &entries[0].Status)
		}
		p.Tree(tree(&whole))
		if len(entries) > 0 {
			p.Say("")
		}
	}
}

func join(whole, part *prism.PropagationChangeStatus) {
	for _, cause := range part.Causes {
		if !slices.ContainsFunc(whole.Causes, func(c prism.Cause) bool { return equality.Semantic.DeepEqual(c, cause) }) {
			whole.Causes = append(whole.Causes, cause)
		}
	}
	whole.FurtherCauses = max(whole.FurtherCauses, part.FurtherCauses)
	whole.Effects = append(whole.Effects, part.Effects...)
	if part.Unwatched != nil {
		whole.Unwatched = part.Unwatched
	}
}

func tree(entry *prism.PropagationChangeStatus) *display.Node {
	began, _ := describe.Span(entry.Effects)
	root := display.NewNode(display.Cyan(stamp(began)), display.Plain("  "))
	switch total := len(entry.Causes) + int(entry.FurtherCauses); {
	case len(entry.Causes) == 0:
		root.Append(display.Yellow(describe.NoCause))
	case total == 1:
		addCause(root, entry.Causes[0], began)
	default:
		root.Append(display.Bold(fmt.Sprintf("%d possible causes", total)))
		for _, cause := range entry.Causes {
			addCause(root.Add(display.Dim("cause  ")), cause, began)
		}
		if entry.FurtherCauses > 0 {
			root.Add(display.Dim("and " + display.Count(entry.FurtherCauses, "more cause")))
		}
	}
	if entry.Unwatched != nil {
		root.Append(display.Plain(", "), display.Yellow(describe.Unwatched))
		if since := entry.Unwatched.Since; since != nil {
			root.Append(display.Dim(" (at some time after " + stamp(since.Time) + ")"))
		}
	}
	groups := alike(entry.Effects)
	for _, group := range groups[:min(len(groups), mostGroups)] {
		addEffects(root, group, began)
	}
	if len(groups) > mostGroups {
		rest := display.Count(len(slices.Concat(groups[mostGroups:]...)), "more object")
		root.Add(display.Dim("and " + rest + ", which -o yaml lists"))
	}
	return root
}

func addCause(n *display.Node, cause prism.Cause, began time.Time) {
	n.Append(display.Bold(describe.Act(cause)))
	if author := describe.Author(cause); author != "" {
		n.Append(display.Plain(" by " + author))
	}
	if cause.Time.Sub(began).Abs() > moment {
		n.Append(display.Dim("  at " + stamp(cause.Time.Time)))
	}
	if paths := describe.Paths(cause); paths != "" {
		n.Detail = "at " + paths
	}
}

// alike groups the effects that read the same, the largest group first.
func alike(effects []prism.Effect) (groups [][]prism.Effect) {
	index := map[string]int{}
	for _, effect := range effects {
		outcome := describe.Outcome(effect)
		if _, known := index[outcome]; !known {
			index[outcome], groups = len(groups), append(groups, nil)
		}
		groups[index[outcome]] = append(groups[index[outcome]], effect)
	}
	slices.SortStableFunc(groups, func(a, b []prism.Effect) int { return len(b) - len(a) })
	return groups
}

func addEffects(root *display.Node, group []prism.Effect, began time.Time) {
	names := make([]string, len(group))
	for i := range group {
		names[i] = display.ObjectName(group[i].Object)
	}
	n := root.Add(display.Plain(words.Few(names)))
	switch first, last := describe.Span(group); {
	case group[0].Count > 1:
		n.Append(display.Yellow(fmt.Sprintf("  %d times", group[0].Count)), display.Dim(", the last at "+stamp(last)))
	case last.Sub(first) > moment:
		n.Append(display.Dim("  until " + stamp(last)))
	case last.Sub(began) > moment:
		n.Append(display.Dim("  at " + stamp(last)))
	}
	for _, change := range describe.Changes(group[0]) {
		n.Add(display.Dim(fmt.Sprintf("%-9s  ", change.Of)), display.Plain(change.Values()))
	}
}
