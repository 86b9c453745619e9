package views

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
)

// A batch holds the lock, so it is bounded in time too: an evaluation may wait
// for a script or a webhook.
const (
	batchSize = 64
	batchTime = 5 * time.Millisecond
)

// outcome is an evaluation that has yet to be stored.
type outcome struct {
	result *engine.Result
	topics []state.Topic
	took   time.Duration
}

func (v *Views) evaluate(id int32) { v.keep(id, v.compute(id)) }

// evaluateBatch evaluates the newest stale rows on all cores, and returns how
// many it did. No result depends on another, so their order is free.
func (v *Views) evaluateBatch() int {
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
func (v *Views) compute(id int32) outcome {
	key, old := v.objects.rows[id].key, v.objects.rows[id].value
	reader, start := v.store.Reader(), time.Now()
	result := v.engine.Evaluate(reader, key, old)
	took := time.Since(start)
	if old != nil && result != nil && reflect.DeepEqual(old.View, result.View) {
		result.View = old.View
	}
	return outcome{result, reader.Topics(), took}
}

func (v *Views) keep(id int32, o outcome) {
	key, old, result := v.objects.rows[id].key, v.objects.rows[id].value, o.result
	if v.OnEvaluate != nil {
		v.OnEvaluate(o.took)
	}
	v.objects.set(id, result, o.topics)
	if old == nil || result == nil || old.View != result.View || !reflect.DeepEqual(old.Relations, result.Relations) {
		v.refile(id, old, v.related.Remove)
		v.refile(id, result, v.related.Add)
	}
	if old != nil || result != nil {
		v.publish(Change{Key: key, Old: old, New: result})
	}
}

func (v *Views) refile(id int32, result *engine.Result, file func(state.Topic, int32)) {
	if result == nil {
		return
	}
	for _, relation := range result.Relations {
		topic := state.RelationTopic(relation.Policy)
		file(topic, id)
		v.matches.invalidate(topic)
	}
	v.signal()
}
