package safety

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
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
	reading sync.Mutex
	// read is the record that the brake was last told of.
	read *model.Template

	// writing makes workers take turns, so that one write serves all that wait for it.
	writing sync.Mutex
	// written holds the removals as of the last write.
	written map[model.Key]time.Time
}

// loadRemovals tells the brake what is on record.
func (b *Brake) loadRemovals() {
	l := &b.log
	l.reading.Lock()
	defer l.reading.Unlock()
	record := readRecord(b.views, b.records.Removals())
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
	b.recall(removals)
}

// RecordRemoval counts a subject's removal and puts it on record.
func (b *Brake) RecordRemoval(ctx context.Context, client writer.API, subject model.Key) error {
	at := b.noteRemoval(subject)
	if at.IsZero() {
		return nil
	}
	l := &b.log
	l.writing.Lock()
	defer l.writing.Unlock()
	if !l.written[subject].Before(at) {
		return nil
	}
	b.loadRemovals()
	recent := b.recent()
	latest := slices.SortedFunc(maps.Keys(recent), func(x, y model.Key) int { return recent[y].Compare(recent[x]) })
	data := map[string]string{}
	for _, key := range latest[:min(len(latest), maxRemovals)] {
		text, err := json.Marshal(removal{key.Group, key.Kind, key.Namespace, key.Name, recent[key].UTC()})
		if err != nil {
			return err
		}
		data[plan.Entry(key)] = string(text)
	}
	if err := writer.ApplyRecord(ctx, client, b.records.Removals(), data); err != nil {
		return err
	}
	l.written = recent
	return nil
}
