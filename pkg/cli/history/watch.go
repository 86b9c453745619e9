package history

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/session"
)

// gather is how long a watch waits for an entry's other namespaces.
const gather = 200 * time.Millisecond

// watch writes an answer, and then each effect that is new or has grown, until ctx ends.
func (q *question) watch(ctx context.Context, s *session.Session, output *session.Format, first *answer) error {
	shown := shownEffects{}
	if news := shown.news(first.entries); output.Value == "" {
		q.print(ctx, s, first)
	} else {
		printStream(s, output, news)
		s.Err.Gaps(slices.Concat(first.gaps, first.hidden))
	}
	entries, failures := make(chan prism.PropagationChange), make(chan error)
	for _, scope := range first.scopes {
		go q.answers.FollowChanges(ctx, scope, q.topics(), sender(ctx, entries), sender(ctx, failures))
	}
	var pending []prism.PropagationChange
	var due <-chan time.Time
	var warned string
	for s.Out.Err() == nil {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failures:
			if err.Error() != warned {
				s.Err.Warn("the watch is interrupted, and will catch up: " + err.Error())
			}
			warned = err.Error()
		case entry := <-entries:
			if pending = append(pending, entry); due == nil {
				due = time.After(gather)
			}
		case <-due:
			printStream(s, output, shown.news(pending))
			pending, due, warned = nil, nil, ""
		}
	}
	return s.Out.Err()
}

func sender[T any](ctx context.Context, to chan<- T) func(T) {
	return func(value T) {
		select {
		case to <- value:
		case <-ctx.Done():
		}
	}
}

func printStream(s *session.Session, output *session.Format, entries []prism.PropagationChange) {
	if output.Value == "" && len(entries) > 0 {
		s.Out.Say("")
		Print(s.Out, entries)
		return
	}
	for i := range entries {
		if output.Value == session.YAML {
			s.Out.Say("---")
		}
		output.PrintData(s.Out, &entries[i])
	}
}

type effectKey struct {
	entry  string
	object prism.ObjectReference
}

// shownEffects are those that a watch has written.
type shownEffects map[effectKey]prism.Effect

// news returns the entries with just the effects that were not yet shown as they are, and notes those.
// Of two versions of an entry, the later counts.
func (shown shownEffects) news(entries []prism.PropagationChange) (news []prism.PropagationChange) {
	taken := map[[2]string]bool{}
	for _, entry := range slices.Backward(entries) {
		id := [2]string{entry.Namespace, entry.Name}
		if taken[id] {
			continue
		}
		taken[id] = true
		entry.Status.Effects = slices.DeleteFunc(slices.Clone(entry.Status.Effects), func(effect prism.Effect) bool {
			key := effectKey{entry.Name, effect.Object}
			old, known := shown[key]
			shown[key] = effect
			return known && equality.Semantic.DeepEqual(old, effect)
		})
		if len(entry.Status.Effects) > 0 {
			news = append(news, entry)
		}
	}
	sortByTime(news)
	return news
}
