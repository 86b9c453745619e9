package history

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Start compares the views with what is stored, and records their changes from then on. The archive must have been
// loaded, and Observe subscribed.
func (r *Recorder) Start(v *memo.Views) {
	lastWrite := r.Archive.LastWrite()
	v.KeepEdits()
	v.ReadResults(func(reader *store.Reader, results []*engine.Result) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.start(reader, results, lastWrite, time.Now())
	})
}

func (r *Recorder) start(reader *store.Reader, results []*engine.Result, lastWrite, now time.Time) {
	r.started = true
	unwatched := unwatchedSince(lastWrite)
	current := make(map[model.Key]*engine.Result, len(results))
	for key, b := range r.stored {
		r.known[key] = b
		if reader.Known(key.GroupKind()) {
			current[key] = nil
		}
	}
	for _, result := range results {
		current[result.Key] = result
	}
	for key, result := range current {
		if !r.records(key) {
			continue
		}
		last := baselineIn(r.known, key)
		b := baselineOf(result, last, nil, now)
		switch {
		// With no history there is nothing to compare with, so an object starts from where it stands.
		case lastWrite.IsZero() && b.Standing != nil:
			r.known[key] = b
			r.unsaved = append(r.unsaved, record{from: last, to: b})
		case lastWrite.IsZero() && unseen(result):
			r.episodeOf(key, result, now).adopts = true
			continue
		case !alike(last, b) || unseen(result):
			e := r.episodeOf(key, result, now)
			e.unwatched, e.possible = unwatched, writtenSince(reader, last, b, lastWrite)
			continue
		}
		if s := statusOf(result); busy(result) || s.Health == prism.HealthProgressing {
			r.trails[key] = &trail{at: now, unwatched: unwatched, open: busy(result), rolling: s.Health == prism.HealthProgressing}
		}
	}
}

func unwatchedSince(at time.Time) *prism.Unwatched {
	if at.IsZero() {
		return &prism.Unwatched{}
	}
	return &prism.Unwatched{Since: &metav1.Time{Time: at}}
}

// writtenSince returns what is left of the edits that no Prism saw: which of an object's template, policies and
// overrides were written or deleted since a time.
func writtenSince(reader *store.Reader, before, after *archive.Baseline, since time.Time) (found causes) {
	references := []prism.ObjectReference{effectOf(before, after, since, since).Object}
	for _, s := range []*prism.Standing{before.Standing, after.Standing} {
		if s != nil && s.Policy != nil {
			references = append(references, model.PolicyKey(*s.Policy).Reference())
		}
		for _, c := range clustersOf(s) {
			for _, override := range c.Overrides {
				if reference := model.PolicyKey(override).Reference(); !slices.Contains(references, reference) {
					references = append(references, reference)
				}
			}
		}
	}
	for _, reference := range references {
		key := model.KeyFor(reference)
		switch object := reader.Get(key); {
		case object == nil && !reader.Known(key.GroupKind()):
		case object == nil:
			found = found.with(newCause(reference, prism.OperationDeleted, "", since))
		case object.Metadata().Created.Unix() >= since.Unix():
			found = found.with(newCause(reference, prism.OperationCreated, "", object.Metadata().Created.Time))
		case writtenAt(object) >= since.Unix():
			found = found.with(newCause(reference, prism.OperationUpdated, "", time.Unix(writtenAt(object), 0)))
		}
	}
	return found
}

const (
	// pause is a time between two ticks that means that the process was frozen.
	pause = 10 * time.Second
	// catchUp is how long the watches take to deliver what they missed.
	catchUp = 5 * time.Second
)

// outage is the last time in which this replica did not follow the API server.
type outage struct {
	// watched is the last tick at which it did.
	watched      time.Time
	since, until time.Time
}

func (o *outage) note(fresh bool, now time.Time) {
	if !o.watched.IsZero() && (!fresh || now.Sub(o.watched) > pause) {
		if o.watched.After(o.until) {
			o.since = o.watched
		}
		o.until = now.Add(catchUp)
	}
	if fresh {
		o.watched = now
	}
}

// covering returns nil unless something noticed at that time may have happened in the outage.
func (o *outage) covering(at time.Time) *prism.Unwatched {
	if at.After(o.since) && at.Before(o.until) {
		return unwatchedSince(o.since)
	}
	return nil
}
