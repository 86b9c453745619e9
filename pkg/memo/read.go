package memo

import (
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// flushThen calls read under the lock, with nothing stale.
func (v *Views) flushThen(read func()) {
	v.evaluateThen(func() {
		v.summarizeAll()
		read()
	})
}

// evaluateThen calls read under the lock, with no object stale.
func (v *Views) evaluateThen(read func()) {
	v.acquire()
	// A long backlog is worked off in turns, so that other readers get theirs.
	for budget := v.objects.staleCount; budget > 0 && v.objects.staleCount > 0; {
		budget -= v.evaluateBatch()
		v.lock.Unlock()
		v.acquire()
	}
	defer v.lock.Unlock()
	for v.objects.staleCount > 0 {
		v.evaluateBatch()
	}
	read()
}

// Flush evaluates all that is stale.
func (v *Views) Flush() { v.flushThen(func() {}) }

// Evaluate is Flush for the objects alone. The summaries wait until they are read.
func (v *Views) Evaluate() { v.evaluateThen(func() {}) }

// Due returns the up-to-date results that have writes, in no particular order.
func (v *Views) Due() (results []*engine.Result) {
	v.evaluateThen(func() {
		for id := range v.due.All() {
			results = append(results, v.result(id))
		}
	})
	return results
}

// Sync brings the views of one namespace up to date. Cluster-wide policies sum
// up every namespace, so the empty one is as much as Flush.
func (v *Views) Sync(namespace string) {
	if namespace == "" {
		v.Flush()
		return
	}
	v.acquire()
	defer v.lock.Unlock()
	for _, id := range v.objects.staleIn(namespace) {
		v.evaluate(id)
	}
	v.staleMatches()
	for _, id := range v.matches.staleIn(namespace) {
		v.summarize(id)
	}
}

// SyncName brings one EffectiveBinding or PolicyMatch up to date.
func (v *Views) SyncName(namespace, name string) {
	if kind, _, _ := strings.Cut(name, ":"); strings.HasSuffix(kind, "propagationpolicy") || strings.HasSuffix(kind, "overridepolicy") {
		v.Sync(namespace)
		return
	}
	v.Lookup(namespace, name)
}

// Lookup returns the up-to-date result behind a view's name, nil if there is none.
func (v *Views) Lookup(namespace, name string) *engine.Result {
	v.acquire()
	defer v.lock.Unlock()
	id, ok := v.objects.ids.Get(viewName{namespace, name})
	if !ok {
		return nil
	}
	if v.objects.isStale(id) {
		v.evaluate(id)
	}
	return v.result(id)
}

// Result returns an object's up-to-date result, nil if there is none.
func (v *Views) Result(key model.Key) *engine.Result { return v.Lookup(key.Namespace, key.ViewName()) }

// Plan evaluates an object anew, so that its writes carry the newest resource
// versions even if only a status changed. Subscribers hear of it only if it was stale.
func (v *Views) Plan(key model.Key) *engine.Result {
	v.acquire()
	defer v.lock.Unlock()
	id, ok := v.objects.ids.Get(nameOf(key))
	if !ok {
		return nil
	}
	if v.objects.isStale(id) {
		v.evaluate(id)
		return v.result(id)
	}
	result := v.result(id)
	if current := v.store.Reader(); len(result.Writes) == 0 || result.Current(current) {
		return result
	}
	result, _ = v.Engine().AddReports(v.store.Reader(), v.Engine().Evaluate(v.store.Reader(), key, result), v.now())
	return result
}

// Results returns all results, up to date and sorted by namespace and view name.
func (v *Views) Results() (results []*engine.Result) {
	v.flushThen(func() { results = v.objects.sorted(v.result) })
	return results
}

// ReadResults gives access to all results and the state that they are of. No Change comes in between. read must not call back.
func (v *Views) ReadResults(read func(*store.Reader, []*engine.Result)) {
	v.evaluateThen(func() { read(v.store.Reader(), v.objects.sorted(v.result)) })
}

// Matches returns all PolicyMatches, up to date and sorted by namespace and name.
func (v *Views) Matches() (matches []*prism.PolicyMatch) {
	v.flushThen(func() { matches = v.matches.sorted(v.matches.value) })
	return matches
}

// Read gives access to the current state. read must not call back.
func (v *Views) Read(read func(*store.Reader)) {
	v.acquire()
	defer v.lock.Unlock()
	read(v.store.Reader())
}

// Unseen is Engine.Unseen for the current state.
func (v *Views) Unseen(scope engine.Scope) (gaps []prism.Gap) {
	v.Read(func(r *store.Reader) { gaps = v.Engine().Unseen(r, scope) })
	return gaps
}

// Stale counts the views that await evaluation. Members never stop reporting, so it leaves out those that only
// wait for more reports.
func (v *Views) Stale() int {
	v.acquire()
	defer v.lock.Unlock()
	return v.objects.staleCount - v.awaitingReports() + v.staleMatches() + v.staleClusters()
}
