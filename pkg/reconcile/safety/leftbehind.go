package safety

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// MaxLeftBehind keeps their ConfigMap below the API server's limit on size.
const MaxLeftBehind = 2000

var errRecordFull = fmt.Errorf("it lists %d objects, and can take no more until some are removed from it",
	MaxLeftBehind)

// LeftBehind holds what cleanups are about to leave in members, until its record shows it.
type LeftBehind struct {
	mu      sync.Mutex
	entries map[string]plan.LeftBehind
	// refused is why the record could not be written when that was last tried.
	refused error
}

// Ask reports whether the record at key shows what a write leaves. If not it has that added, or says why it cannot be.
func (l *LeftBehind) Ask(v Views, key model.Key, w *plan.Write) (shown bool, err error) {
	var record *model.Template
	var copies []plan.LeftBehind
	v.Read(func(reader *store.Reader) {
		record = reader.Template(key)
		for _, left := range w.Leaves {
			copies = append(copies, unmanaged(reader, left))
		}
	})
	recorded := plan.AllLeftBehind(record)

	l.mu.Lock()
	defer l.mu.Unlock()
	shown = true
	for _, c := range copies {
		entry := plan.Entry(c.Key())
		known, found := recorded[entry]
		if covers(known, c) {
			continue
		}
		if !found && len(recorded) >= MaxLeftBehind {
			return false, errRecordFull
		}
		if l.entries == nil {
			l.entries = map[string]plan.LeftBehind{}
		}
		l.entries[entry], shown, err = c.Joined(l.entries[entry]), false, l.refused
	}
	return shown, err
}

func covers(known, left plan.LeftBehind) bool {
	return sets.New(known.Clusters...).HasAll(left.Clusters...)
}

// mergeInto adds what the recorded entries lack, and forgets the rest.
func (l *LeftBehind) mergeInto(recorded map[string]plan.LeftBehind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for entry, left := range l.entries {
		known, found := recorded[entry]
		if covers(known, left) || !found && len(recorded) >= MaxLeftBehind {
			delete(l.entries, entry)
		} else {
			recorded[entry] = left.Joined(known)
		}
	}
}

// unmanaged returns left without the clusters in which Karmada manages the object.
func unmanaged(r *store.Reader, left plan.LeftBehind) plan.LeftBehind {
	for _, work := range r.WorksOf(left.Key()) {
		if work.Applied == metav1.ConditionTrue && !work.Terminating && !work.Preserve {
			left.Clusters = slices.DeleteFunc(slices.Clone(left.Clusters), func(name string) bool { return name == work.Cluster })
		}
	}
	return left
}

// keepLeftBehind records new entries, and drops the clusters in which Karmada manages the object again.
func (k *RecordKeeper) keepLeftBehind(ctx context.Context) error {
	key := k.Records.LeftBehindRecord()
	record := readRecord(k.Views, key)
	recorded := plan.AllLeftBehind(record)
	k.Left.mergeInto(recorded)
	data := map[string]string{}
	k.Views.Read(func(r *store.Reader) {
		for entry, left := range recorded {
			if left = unmanaged(r, left); len(left.Clusters) > 0 {
				data[entry] = left.String()
			}
		}
	})
	err := k.write(ctx, key, record, data)
	k.Left.mu.Lock()
	defer k.Left.mu.Unlock()
	k.Left.refused = err
	return err
}
