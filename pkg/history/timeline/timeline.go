// Package timeline pages the history from its newest entry back, and words only the page.
package timeline

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/history/topic"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	defaultLimit = 20
	maxLimit     = 100
	mostPeriods  = 60
)

// Question is a checked request for a timeline.
type Question struct {
	// about is nil for everything.
	about *topic.Topic
	from  *position
	limit int
}

// position orders entries as `kubectl prism history` does.
type position struct {
	began time.Time
	name  string
}

func (p position) compare(other position) int {
	return cmp.Or(p.began.Compare(other.began), strings.Compare(p.name, other.name))
}

// entry is the parts of one name.
type entry struct {
	position
	parts []*prism.PropagationChange
}

// Parse reads a Timeline's name and options. Its errors are the caller's mistakes.
func Parse(name string, options prism.TimelineOptions) (Question, error) {
	q := Question{limit: int(cmp.Or(options.Limit, defaultLimit))}
	if q.limit < 0 || q.limit > maxLimit {
		return Question{}, fmt.Errorf("limit must be a number from 1 to %d", maxLimit)
	}
	switch kind, object, _ := strings.Cut(name, ":"); {
	case name == prism.TimelineOfAll:
	case object == "" || kind != strings.ToLower(kind):
		return Question{}, fmt.Errorf("%q is neither %q nor the name of a view, such as deployment.apps:nginx", name, prism.TimelineOfAll)
	case name == model.ClusterKey(object).ViewName():
		q.about = new(topic.Cluster(object))
	default:
		q.about = new(topic.Object(name))
	}
	if options.From != "" {
		stamp, entryName, _ := strings.Cut(options.From, "_")
		began, err := time.Parse(time.RFC3339, stamp)
		if err != nil {
			return Question{}, fmt.Errorf("from=%s: give an RFC 3339 time, such as 2026-01-31T09:00:00Z", options.From)
		}
		q.from = &position{began, entryName}
	}
	return q, nil
}

// Answer returns the timeline of a history that goes back to begins. It changes no entry.
// The parts of one name must come in the order of their namespaces.
func (q Question) Answer(history iter.Seq[*prism.PropagationChange], begins, now time.Time, gaps []prism.Gap) *prism.Timeline {
	entries := q.newestFirst(history)
	answer := &prism.Timeline{Total: int32(len(entries)), Gaps: gaps}
	if len(entries) == 0 {
		answer.Coverage = describe.Nothing("", time.Time{}, begins, gaps)
		return answer
	}
	answer.Coverage, answer.Periods = describe.GoesBack(begins), periods(entries, now)
	if q.from != nil {
		entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.compare(*q.from) > 0 })
	}
	if len(entries) > q.limit {
		next := entries[q.limit]
		answer.Next, entries = next.began.UTC().Format(time.RFC3339Nano)+"_"+next.name, entries[:q.limit]
	}
	for _, e := range entries {
		parts := make([]prism.PropagationChange, len(e.parts))
		for i, part := range e.parts {
			parts[i] = *part
			parts[i].Status.Effects = q.effects(part)
		}
		answer.Entries = append(answer.Entries, describe.Entry(parts))
	}
	return answer
}

// effects returns those that bear on the question.
func (q Question) effects(part *prism.PropagationChange) []prism.Effect {
	switch {
	case q.about == nil:
		return part.Status.Effects
	case q.about.In(&part.Status):
		return q.about.Effects(&part.Status)
	}
	return nil
}

func (q Question) newestFirst(history iter.Seq[*prism.PropagationChange]) (entries []*entry) {
	byName := map[string]*entry{}
	for part := range history {
		effects := q.effects(part)
		if len(effects) == 0 {
			continue
		}
		began, _ := describe.Span(effects)
		e := byName[part.Name]
		if e == nil {
			e = &entry{position: position{began, part.Name}}
			byName[part.Name], entries = e, append(entries, e)
		}
		if e.parts = append(e.parts, part); began.Before(e.began) {
			e.began = began
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return b.compare(a.position) })
	return entries
}

var roundLengths = []time.Duration{
	5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 12 * time.Hour,
}

// periods have a round length and start, so that they do not shift from one request to the next.
func periods(newestFirst []*entry, now time.Time) []prism.Period {
	first, last := newestFirst[len(newestFirst)-1].began, newestFirst[0].began
	if now.After(last) { // The leader's clock may be ahead of this one.
		last = now
	}
	length := roundLengths[0]
	for i := 1; last.Sub(first.Truncate(length))/length >= mostPeriods; i++ {
		if length *= 2; i < len(roundLengths) {
			length = roundLengths[i]
		}
	}
	first = first.Truncate(length)
	all := make([]prism.Period, last.Sub(first)/length+1)
	for i := range all {
		start := first.Add(time.Duration(i) * length)
		all[i].Start, all[i].End = metav1.NewTime(start), metav1.NewTime(start.Add(length))
	}
	for _, e := range newestFirst {
		all[e.began.Sub(first)/length].Entries++
	}
	return all
}
