package reconcile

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

// maxLeftBehind keeps their ConfigMap below the API server's limit on size.
const maxLeftBehind = 2000

var errRecordFull = fmt.Errorf("it lists %d objects, and can take no more until some are removed from it", maxLeftBehind)

// leftBehind holds what cleanups are about to leave in members, until its record shows it.
type leftBehind struct {
	mu      sync.Mutex
	entries map[string]plan.LeftBehind
	// refused is why the record could not be written when that was last tried.
	refused error
}

// ask reports whether the record shows the copies. If not it has them added, or says why they cannot be.
func (l *leftBehind) ask(recorded map[string]plan.LeftBehind, copies []plan.LeftBehind) (shown bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	shown = true
	for _, c := range copies {
		entry := plan.Entry(c.Key())
		known, found := recorded[entry]
		if covers(known, c) {
			continue
		}
		if !found && len(recorded) >= maxLeftBehind {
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
func (l *leftBehind) mergeInto(recorded map[string]plan.LeftBehind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for entry, left := range l.entries {
		known, found := recorded[entry]
		if covers(known, left) || !found && len(recorded) >= maxLeftBehind {
			delete(l.entries, entry)
		} else {
			recorded[entry] = left.Joined(known)
		}
	}
}

// awaitRecord reports whether what w leaves in members is on record. Once w is made, nothing else tells of it.
func (r *round) awaitRecord(ctx context.Context, w *plan.Write) bool {
	if len(w.Leaves) == 0 {
		return true
	}
	key := r.records.LeftBehindRecord()
	var record *model.Template
	var copies []plan.LeftBehind
	r.views.Read(func(reader *store.Reader) {
		record = reader.Template(key)
		for _, left := range w.Leaves {
			copies = append(copies, unmanaged(reader, left))
		}
	})
	shown, err := r.left.ask(plan.AllLeftBehind(record), copies)
	if err != nil {
		r.fail(ctx, w, fmt.Errorf("cannot record what it leaves in members, in %s: %w", key, err))
	} else if !shown {
		r.comeBackIn(recordInterval / 2)
	}
	return shown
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
func (k *recordKeeper) keepLeftBehind(ctx context.Context) error {
	key := k.records.LeftBehindRecord()
	record := k.read(key)
	recorded := plan.AllLeftBehind(record)
	k.left.mergeInto(recorded)
	data := map[string]string{}
	k.views.Read(func(r *store.Reader) {
		for entry, left := range recorded {
			if left = unmanaged(r, left); len(left.Clusters) > 0 {
				data[entry] = left.String()
			}
		}
	})
	err := k.write(ctx, key, record, data)
	k.left.mu.Lock()
	defer k.left.mu.Unlock()
	k.left.refused = err
	return err
}
