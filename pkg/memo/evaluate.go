package memo

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/store"
)

// A batch holds the lock, so it is bounded in time too: an evaluation may wait
// for a script or a webhook.
const (
	batchSize = 64
	batchTime = 5 * time.Millisecond
)

// outcome is an evaluation that has yet to be stored.
type outcome struct {
	old, result          *engine.Result
	topics, statusTopics []store.Topic
	took                 time.Duration
	recheck              time.Time
}

func (v *Views) evaluate(id int32) { v.keep(id, v.compute(id)) }

// evaluateBatch evaluates the newest stale rows on all cores, and returns how
// many it did. No result depends on another, so their order is free.
func (v *Views) evaluateBatch() int {
	if v.objects.staleCount == len(v.objects.waiting) {
		v.objects.hurryAll() // The reader cannot wait.
	}
	ids, start := v.objects.newestFew(batchSize), time.Now()
	outcomes := make([]outcome, len(ids))
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < len(ids); i = int(taken.Add(1)) - 1 {
			outcomes[i] = v.compute(ids[i])
			if time.Since(start) > batchTime {
				return
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(len(ids), runtime.GOMAXPROCS(0)) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	ids = ids[:min(len(ids), int(taken.Load()))]
	for i, id := range ids {
		v.keep(id, outcomes[i])
	}
	return len(ids)
}

// compute changes nothing, so several may run at once.
func (v *Views) compute(id int32) (o outcome) {
	row, old := v.objects.rows.At(id), v.result(id)
	o.old, o.result, o.topics = old, old, row.topics
	if row.outdated {
		reader, start := v.store.Reader(), time.Now()
		o.result = v.Engine().Evaluate(reader, row.key, old)
		o.took, o.topics = time.Since(start), reader.Topics()
	}
	reader := v.store.Reader()
	o.result, o.recheck = v.Engine().AddReports(reader, o.result, v.now())
	// A topic that the stages read makes the row stale already, so it is not filed twice.
	o.statusTopics = slices.DeleteFunc(reader.Topics(), func(topic store.Topic) bool {
		_, found := slices.BinarySearch(o.topics, topic)
		return found
	})
	if old != nil && o.result != nil && reflect.DeepEqual(old.View, o.result.View) {
		o.result.View = old.View
	}
	return o
}

func (v *Views) keep(id int32, o outcome) {
	row := *v.objects.rows.At(id)
	old, result, edits := o.old, o.result, v.takeEdits(id)
	if v.OnEvaluate != nil && row.outdated {
		v.OnEvaluate(o.took)
	}
	v.objects.set(id, result, o.topics, o.statusTopics)
	if result != nil && len(result.Writes) > 0 {
		v.due.Set(id, struct{}{})
	} else {
		v.due.Delete(id)
	}
	v.recheckAt(row.key, o.recheck)
	v.count(id)
	if !row.outdated {
		v.keepReports(old, result, edits)
		return
	}
	if old == nil || result == nil || old.View != result.View || !reflect.DeepEqual(old.Relations, result.Relations) {
		v.refile(id, old, v.related.remove)
		v.refile(id, result, v.related.add)
	}
	if old != nil || result != nil {
		v.publish(Change{Key: row.key, Old: old, New: result, Edits: edits})
	}
}

// keepReports tells of a result in which only what members report may have changed.
func (v *Views) keepReports(old, result *engine.Result, edits []*store.Edit) {
	if old.View == result.View {
		return
	}
	if !show.SameForPolicies(old.View, result.View) {
		v.outdateMatches(result.Relations)
	}
	v.signal()
	v.publish(Change{Key: result.Key, Old: old, New: result, StatusOnly: true, Edits: edits})
}

func (v *Views) refile(id int32, result *engine.Result, file func(int32, show.Relations)) {
	if result != nil {
		file(id, result.Relations)
		v.outdateMatches(result.Relations)
	}
}
