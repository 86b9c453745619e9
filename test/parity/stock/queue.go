package stock

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/util"
)

// queue is a controller's work queue, drained on the caller's goroutine.
type queue struct {
	util.AsyncPriorityWorker
	keyOf           util.KeyFunc
	reconcile       util.ReconcileFunc
	pending, failed []any
}

func (q *queue) Add(key any) {
	if !slices.Contains(q.pending, key) {
		q.pending = append(q.pending, key)
	}
}

func (q *queue) AddWithOpts(_ util.AddOpts, keys ...any) {
	for _, key := range keys {
		q.Add(key)
	}
}

func (q *queue) Enqueue(object any) {
	key, err := q.keyOf(object)
	if err != nil {
		panic(err)
	}
	q.Add(key)
}

func (q *queue) EnqueueWithOpts(_ util.AddOpts, object any) { q.Enqueue(object) }

// step reconciles one key, and reports whether there was one.
func (q *queue) step() bool {
	if len(q.pending) == 0 {
		return false
	}
	key := q.pending[0]
	q.pending = q.pending[1:]
	if q.reconcile(key) != nil && !slices.Contains(q.failed, key) {
		q.failed = append(q.failed, key)
	}
	return true
}

// retry stands for the end of every failed key's back-off.
func (q *queue) retry() {
	q.AddWithOpts(util.AddOpts{}, q.failed...)
	q.failed = nil
}
