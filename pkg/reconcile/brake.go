package reconcile

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/state"
)

// brake stops all repairs while too many objects are due for one, which is what
// a version skew or a mistake looks like.
type brake struct {
	limit int

	mu      sync.Mutex
	pending sets.Set[state.Key]
	engaged bool
}

func newBrake(limit int) *brake { return &brake{limit: limit, pending: sets.New[state.Key]()} }

// count notes whether a subject is due for a repair. If that releases the brake,
// it returns the subjects that were held.
func (b *brake) count(key state.Key, due bool) []state.Key {
	b.mu.Lock()
	defer b.mu.Unlock()
	if due == b.pending.Has(key) {
		return nil
	}
	if due {
		b.pending.Insert(key)
	} else {
		b.pending.Delete(key)
	}
	pendingRepairs.Set(float64(len(b.pending)))
	if !b.engaged || len(b.pending) > b.limit {
		return nil
	}
	b.engaged = false
	repairsHeld.Set(0)
	klog.InfoS("Repairs resume", "pending", len(b.pending), "limit", b.limit)
	return b.pending.UnsortedList()
}

// hold reports whether a repair must wait, and whether it is the first that does.
func (b *brake) hold() (held, first bool, pending int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.pending) <= b.limit {
		return false, false, len(b.pending)
	}
	first, b.engaged = !b.engaged, true
	repairsHeld.Set(1)
	return true, first, len(b.pending)
}

// reset ends a term: a standby holds nothing back.
func (b *brake) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.engaged = false
	repairsHeld.Set(0)
}
