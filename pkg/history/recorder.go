// Package history records what became of each object, and which change caused it.
//
// A change reaches an object in several steps of Karmada's, and in any order, as each kind has its own watch. So all
// that happens to an object until it settles is one episode. Its effect is the difference between the standings
// before and after, and its causes are among the edits that made the object's result stale meanwhile.
//
// Every replica records, so that a new leader has the causes of what happened while there was none. The leader stores.
package history

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
)

const (
	tickInterval = 500 * time.Millisecond
	// recent is how long a change is remembered, as a cause of what follows or as the first of a run of repeats.
	recent = 10 * time.Minute
)

// Archive is the part of archive.Archive that a Recorder uses.
type Archive interface {
	Load(ctx context.Context) error
	Append(ctx context.Context, batch archive.Batch) error
	Author(edit string) string
	LastWrite() time.Time
	// Uses takes no lock.
	Uses(key model.Key) bool
}

// Recorder turns the changes of views into entries. It is safe for concurrent use.
type Recorder struct {
	// Archive and Fresh are set before use. Fresh reports whether the views follow the API server now.
	Archive Archive
	Fresh   func() bool

	// mu is taken under the locks of the views and of the archive, so neither is called while it is held.
	mu      sync.Mutex
	started bool
	// known is where each object stood when its last episode ended, and stored is what the archive has.
	known, stored map[model.Key]*archive.Baseline
	// gone has the recent times at which the archive says that an object went.
	gone     map[model.Key]time.Time
	episodes map[model.Key]*episode
	trails   map[model.Key]*trail
	origins  origins
	outage   outage
	authors  authors
	// unsaved are oldest first.
	unsaved []record
	// leading is set during a term, and failure is why its last write failed.
	leading bool
	failure error
	// saving counts the records on their way to the archive, and one more until a new leader has caught up with it.
	saving int
}

// NewRecorder returns one that ignores all changes until Start.
func NewRecorder() *Recorder {
	return &Recorder{
		known: map[model.Key]*archive.Baseline{}, stored: map[model.Key]*archive.Baseline{},
		episodes: map[model.Key]*episode{}, trails: map[model.Key]*trail{},
		gone: map[model.Key]time.Time{}, origins: origins{}, authors: authors{},
	}
}

// Stored takes in a baseline from the archive.
func (r *Recorder) Stored(b *archive.Baseline) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if setBaseline(r.stored, b); b.Standing == nil {
		r.gone[b.Key] = b.At
	}
}

// storedOf returns what the archive has of an object. That it is gone has a time too.
func (r *Recorder) storedOf(key model.Key) *archive.Baseline {
	if b := r.stored[key]; b != nil {
		return b
	}
	return &archive.Baseline{Key: key, At: r.gone[key]}
}

func setBaseline(all map[model.Key]*archive.Baseline, b *archive.Baseline) {
	if all[b.Key] = b; b.Standing == nil {
		delete(all, b.Key)
	}
}

// Transitions returns the stored ones of an object's conditions.
func (r *Recorder) Transitions(key model.Key) []archive.Transition {
	r.mu.Lock()
	defer r.mu.Unlock()
	if b := r.stored[key]; b != nil {
		return b.Transitions
	}
	return nil
}

// Observe takes in a change of the views. It runs under their lock.
func (r *Recorder) Observe(c memo.Change) {
	if c.Old == nil && c.New == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records(c.Key) {
		r.observe(c, time.Now())
	}
}

// Wrote takes in a write of Prism's own.
func (r *Recorder) Wrote(result *engine.Result, w *plan.Write) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.records(result.Key) {
		open := r.episodes[result.Key] != nil
		e := r.episodeOf(result.Key, result, time.Now())
		e.outdated = e.outdated || !open
		e.wrote(w)
	}
}

// records leaves out the archive's own ConfigMaps. If a policy propagates them, each batch would call for the next.
func (r *Recorder) records(key model.Key) bool { return r.started && !r.Archive.Uses(key) }

// Run ends the episodes that are over, until ctx ends.
func (r *Recorder) Run(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		r.tick(r.Fresh(), time.Now())
		r.shareAuthors(ctx)
	}, tickInterval)
}

func (r *Recorder) tick(fresh bool, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outage.note(fresh, now)
	r.endEpisodes(now, func(e *episode) bool { return e.over(now) })
	r.forget(now)
}

func (r *Recorder) forget(now time.Time) {
	for key, t := range r.trails {
		if now.Sub(t.at) > recent && !t.unfinished() {
			delete(r.trails, key)
		}
	}
	maps.DeleteFunc(r.gone, func(_ model.Key, at time.Time) bool { return now.Sub(at) > recent })
	r.origins.forget(now)
	r.authors.forget(now)
	r.dropUnsaved(now)
}
