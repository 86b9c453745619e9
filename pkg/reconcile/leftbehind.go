package reconcile

import (
	"context"
	"reflect"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/state"
)

// maxLeftBehind keeps their ConfigMap below the API server's limit on size.
const maxLeftBehind = 2000

// leftBehind holds what this term's cleanups left in members, until its record shows it.
type leftBehind struct {
	mu      sync.Mutex
	entries map[string]plan.LeftBehind
}

func (l *leftBehind) add(copies []plan.LeftBehind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries = map[string]plan.LeftBehind{}
	}
	for _, c := range copies {
		entry := plan.Entry(c.Key())
		l.entries[entry] = c.Joined(l.entries[entry])
	}
}

// mergeInto adds what the recorded entries lack, and forgets the rest.
func (l *leftBehind) mergeInto(recorded map[string]plan.LeftBehind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for entry, left := range l.entries {
		known, found := recorded[entry]
		joined := left.Joined(known)
		if reflect.DeepEqual(joined, known) || !found && len(recorded) >= maxLeftBehind {
			delete(l.entries, entry)
		} else {
			recorded[entry] = joined
		}
	}
}

// keepLeftBehind records new entries, and drops the clusters in which Karmada manages the object again.
func (k *recordKeeper) keepLeftBehind(ctx context.Context) error {
	key := k.records.LeftBehindRecord()
	record := k.read(key)
	recorded := plan.AllLeftBehind(record)
	k.left.mergeInto(recorded)
	data := map[string]string{}
	k.views.Read(func(r *state.Reader) {
		for entry, left := range recorded {
			for _, work := range r.WorksOf(left.Key()) {
				if work.Applied == metav1.ConditionTrue && !work.Terminating && !work.Preserve {
					left.Clusters = slices.DeleteFunc(slices.Clone(left.Clusters), func(name string) bool { return name == work.Cluster })
				}
			}
			if len(left.Clusters) > 0 {
				data[entry] = left.String()
			}
		}
	})
	return k.write(ctx, key, record, data)
}
