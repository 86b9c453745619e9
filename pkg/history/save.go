package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	// saveInterval is the least time between two batches, and retryInterval that after a failure.
	saveInterval  = 2 * time.Second
	retryInterval = 5 * time.Second
	// lastSave is how long a leader that is told to stop goes on storing.
	lastSave = 2 * time.Second
	// unsavedLife is how long a record waits to be stored. What it said then counts as unwatched.
	unsavedLife = 5 * time.Minute
)

// term is one replica's time as the leader.
type term struct {
	*Recorder
	lease func() (time.Time, error)
	// behind is set while the archive may have some of the unsaved records, or lack ones that are dropped.
	behind bool
	// logged has the time of each entry's last effect.
	logged map[string]time.Time
}

// Lead stores what is recorded until ctx ends. lease returns an error unless this replica may write.
func (r *Recorder) Lead(ctx context.Context, lease func() (time.Time, error)) {
	t := &term{Recorder: r, lease: lease, behind: true, logged: map[string]time.Time{}}
	r.mu.Lock()
	r.leading, r.saving = true, 1
	r.mu.Unlock()
	defer r.setLeading(false, nil)
	for pause := time.Duration(0); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-time.After(pause):
			pause = t.saveAndReport(ctx)
		}
	}
	r.mu.Lock()
	r.endEpisodes(time.Now(), func(e *episode) bool { return e.unwatched == nil || !busy(e.result) })
	r.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastSave)
	defer cancel()
	_, _ = t.save(ctx) // The next leader finds what is missing.
}

func (r *Recorder) setLeading(leading bool, failure error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.leading, r.failure, r.saving = leading, failure, 0
}

// Failure returns why this replica, as the leader, could not store its last batch.
func (r *Recorder) Failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failure
}

// Unstored counts the changes of objects that this replica, as the leader, has yet to store.
func (r *Recorder) Unstored() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.leading {
		return 0
	}
	return len(r.episodes) + len(r.unsaved) + r.saving
}

// saveAndReport returns how long to wait until the next time.
func (t *term) saveAndReport(ctx context.Context) time.Duration {
	bounded, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	saved, err := t.save(bounded)
	if err != nil && ctx.Err() == nil && t.Failure() == nil {
		klog.ErrorS(err, "Cannot store the history; retrying")
	}
	switch t.setLeading(true, err); {
	case err != nil:
		return retryInterval
	case saved:
		return saveInterval
	}
	return tickInterval
}

func (t *term) save(ctx context.Context) (saved bool, err error) {
	if _, err := t.lease(); err != nil {
		t.behind = true
		return false, err
	}
	var lastWrite time.Time
	if t.behind {
		if err := t.Archive.Load(ctx); err != nil {
			return false, fmt.Errorf("reading what is stored: %w", err)
		}
		lastWrite = t.Archive.LastWrite()
	}
	t.mu.Lock()
	if t.behind {
		t.catchUp(lastWrite, time.Now())
	}
	records := t.unsaved
	t.unsaved, t.saving = nil, t.saving+len(records)
	t.mu.Unlock()

	batch := t.batchOf(records)
	err = t.Archive.Append(ctx, batch)
	if t.behind = err != nil; err != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.unsaved = append(records, t.unsaved...)
		return false, err
	}
	t.log(batch.Parts)
	return len(records) > 0, nil
}

// catchUp has the unsaved records go on from where the archive ends. The caller holds the lock.
func (r *Recorder) catchUp(lastWrite, now time.Time) {
	rest := r.uncovered()
	next := map[model.Key]*record{}
	for i := range slices.Backward(rest) {
		next[rest[i].to.Key] = &rest[i]
	}
	r.unsaved = nil
	b := blame{unwatched: unwatchedSince(lastWrite)}
	all := maps.Clone(r.stored)
	maps.Copy(all, r.known)
	for key := range all {
		stored, own, rec, e := r.storedOf(key), baselineIn(r.known, key), next[key], r.episodes[key]
		// toldOf reports whether the last leader stored the start of what this replica saw begin at a time.
		toldOf := func(began time.Time) bool { return !stored.At.IsZero() && stored.At.After(began.Add(-quiet)) }
		if rec != nil {
			own = rec.from
		}
		switch {
		case rec == nil && (alike(stored, own) || e != nil && toldOf(e.began)):
			setBaseline(r.known, stored) // Its times are those that are served.
		case alike(stored, own):
		case rec != nil && toldOf(rec.effect.Time.Time):
			rec.from, rec.effect.Before = stored, stored.Standing
		default:
			missed := record{from: stored, to: new(*own), blame: b, effect: effectOf(stored, own, now, now)}
			// It must be newer than what is stored, and older than the records that follow.
			if !stored.At.IsZero() {
				missed.to.At = stored.At.Add(time.Millisecond)
			}
			if !lastWrite.IsZero() {
				missed.entry = nameOf(b, now)
			}
			r.unsaved = append(r.unsaved, missed)
		}
	}
	r.unsaved = append(r.unsaved, rest...)
}

// uncovered returns the unsaved records that come after what the archive has of their objects.
func (r *Recorder) uncovered() (rest []record) {
	covered := map[model.Key]int{}
	for i, rec := range r.unsaved {
		// This replica may have ended the same episode later than the last leader did.
		stored := r.storedOf(rec.to.Key)
		if rec.to.At.Before(stored.At) || alike(stored, rec.to) && rec.effect.Time.Time.Before(stored.At.Add(patience)) {
			covered[rec.to.Key] = i + 1
		}
	}
	for i, rec := range r.unsaved {
		if i >= covered[rec.to.Key] {
			rest = append(rest, rec)
		}
	}
	return rest
}

func (r *Recorder) dropUnsaved(now time.Time) {
	if young := slices.IndexFunc(r.unsaved, func(rec record) bool { return now.Sub(rec.to.At) < unsavedLife }); young < 0 {
		r.unsaved = nil
	} else if young > 0 {
		r.unsaved = slices.Delete(r.unsaved, 0, young)
	}
}

func (r *Recorder) batchOf(records []record) (batch archive.Batch) {
	type partKey struct{ namespace, name string }
	parts := map[partKey]int{}
	for _, rec := range records {
		batch.Baselines = append(batch.Baselines, rec.to)
		if rec.entry == "" {
			continue
		}
		key := partKey{rec.to.Key.Namespace, rec.entry}
		i, found := parts[key]
		if !found {
			i, parts[key] = len(batch.Parts), len(batch.Parts)
			batch.Parts = append(batch.Parts, archive.Part{Namespace: key.namespace, Name: key.name, PropagationChangeStatus: r.told(rec.blame)})
		}
		batch.Parts[i].Effects = append(batch.Parts[i].Effects, rec.effect)
	}
	return batch
}

// told returns a blame as the API has it.
func (r *Recorder) told(b blame) prism.PropagationChangeStatus {
	status := prism.PropagationChangeStatus{Unwatched: b.unwatched, FurtherCauses: int32(max(len(b.causes)-maxCauses, 0))}
	for _, c := range b.causes.newest(maxCauses) {
		told := c.Cause
		if c.edit != "" && c.User == "" {
			told.User = r.Archive.Author(c.edit)
		}
		status.Causes = append(status.Causes, told)
	}
	return status
}
