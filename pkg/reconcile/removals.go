package reconcile

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// maxRemovals keeps their ConfigMap below the API server's limit on size.
const maxRemovals = 2000

// removal is an entry of that ConfigMap.
type removal struct {
	Group     string    `json:"group,omitempty"`
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	At        time.Time `json:"at"`
}

// removalLog carries the brake's window from one leader to the next. Its ConfigMap is written only
// ahead of a removal. Entries expire unwritten, or a converged control plane would see writes.
type removalLog struct {
	views planner
	brake *brake
	key   model.Key

	reading sync.Mutex
	// read is the record that the brake was last told of.
	read *model.Template

	// writing makes workers take turns, so that one write serves all that wait for it.
	writing sync.Mutex
	// written holds the removals as of the last write.
	written map[model.Key]time.Time
}

// load tells the brake what is on record.
func (l *removalLog) load() {
	l.reading.Lock()
	defer l.reading.Unlock()
	var record *model.Template
	l.views.Read(func(r *store.Reader) { record = r.Template(l.key) })
	if record == l.read {
		return
	}
	l.read = record
	removals := map[model.Key]time.Time{}
	for _, text := range plan.Entries(record) {
		var r removal
		// An entry that someone has garbled is none.
		if json.Unmarshal([]byte(text), &r) == nil {
			removals[model.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}] = r.At
		}
	}
	l.brake.recall(removals)
}

// add counts a subject's removal and puts it on record.
func (l *removalLog) add(ctx context.Context, client api, subject model.Key) error {
	at := l.brake.admit(subject)
	if at.IsZero() {
		return nil
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	if !l.written[subject].Before(at) {
		return nil
	}
	l.load()
	recent := l.brake.recent()
	latest := slices.SortedFunc(maps.Keys(recent), func(a, b model.Key) int { return recent[b].Compare(recent[a]) })
	data := map[string]string{}
	for _, key := range latest[:min(len(latest), maxRemovals)] {
		text, err := json.Marshal(removal{key.Group, key.Kind, key.Namespace, key.Name, recent[key].UTC()})
		if err != nil {
			return err
		}
		data[plan.Entry(key)] = string(text)
	}
	if err := applyRecord(ctx, client, l.key, data); err != nil {
		return err
	}
	l.written = recent
	return nil
}

// awaitCount reports whether a removal is on record. Otherwise a leader that keeps crashing would never reach the limit.
func (r *round) awaitCount(ctx context.Context, w *plan.Write) bool {
	if w.Brake != plan.Removal {
		return true
	}
	err := r.removals.add(ctx, r.api, r.key)
	if err != nil {
		r.fail(ctx, w, fmt.Errorf("cannot count it towards the brake, in %s: %w", r.removals.key, err))
	}
	return err == nil
}
