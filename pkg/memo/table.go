package memo

import (
	"cmp"
	"maps"
	"slices"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/cow"
)

// viewName is how a view is asked for.
type viewName struct{ namespace, name string }

type row[T any] struct {
	key    model.Key
	value  *T
	topics []store.Topic
	// statusTopics are those of the second memo. A change to one of them runs no stage.
	statusTopics []store.Topic
	// outdated is set on a stale row if more than its statusTopics changed.
	outdated bool
}

// table memoizes values by key, and knows which of them a topic makes stale.
type table[T any] struct {
	ids     cow.Map[viewName, int32]
	rows    cow.Slots[row[T]]
	readers store.Index
	// statusReaders files the rows under their statusTopics.
	statusReaders store.Index
	// stale holds the rows that await evaluation, by namespace.
	stale      map[string]map[int32]struct{}
	staleCount int
	// queue has every stale row that does not wait at least once, the most recently invalidated last.
	queue []int32
	// waiting are the stale rows that are kept out of the queue until hurry. mayWait, if set, picks them.
	waiting map[int32]urgency
	mayWait func(id int32, when urgency) bool
}

func newTable[T any]() table[T] {
	return table[T]{stale: map[string]map[int32]struct{}{}, waiting: map[int32]urgency{}}
}

func (t *table[T]) clone() table[T] {
	clone := table[T]{
		ids: t.ids.Clone(), rows: t.rows.Clone(), readers: t.readers.Clone(), statusReaders: t.statusReaders.Clone(),
		stale: map[string]map[int32]struct{}{}, staleCount: t.staleCount, queue: slices.Clone(t.queue), waiting: maps.Clone(t.waiting),
	}
	for namespace, ids := range t.stale {
		clone.stale[namespace] = maps.Clone(ids)
	}
	return clone
}

func nameOf(key model.Key) viewName { return viewName{key.Namespace, key.ViewName()} }

// touch marks a key stale, and adds its row if it has none.
func (t *table[T]) touch(key model.Key, when urgency) {
	name := nameOf(key)
	id, ok := t.ids.Get(name)
	if !ok {
		id = t.rows.Add()
		t.ids.Set(name, id)
	}
	r := t.rows.Edit(id)
	r.key, r.outdated = key, true
	t.markStale(id, when)
}

func (t *table[T]) invalidate(topic store.Topic, when urgency) {
	for id := range t.readers.Get(topic) {
		t.rows.Edit(id).outdated = true
		t.markStale(id, when)
	}
	for id := range t.statusReaders.Get(topic) {
		t.markStale(id, afterBurst) // No write depends on a status.
	}
}

func (t *table[T]) isStale(id int32) bool {
	_, stale := t.stale[t.rows.At(id).key.Namespace][id]
	return stale
}

func (t *table[T]) waits(id int32) bool { return t.waiting[id] != atOnce }

func (t *table[T]) isQueued(id int32) bool { return t.isStale(id) && !t.waits(id) }

func (t *table[T]) markStale(id int32, when urgency) {
	if !t.isStale(id) {
		namespace := t.rows.At(id).key.Namespace
		if t.stale[namespace] == nil {
			t.stale[namespace] = map[int32]struct{}{}
		}
		t.stale[namespace][id] = struct{}{}
		t.staleCount++
	} else if due := t.waiting[id]; due <= when { // A queued row has no entry, and so is due atOnce.
		// It is due soon enough. A new edit still moves it ahead of a backlog.
		if when == atOnce && len(t.queue) <= 4*int(t.rows.Len()) {
			t.enqueue(id)
		}
		return
	}
	if when != atOnce && t.mayWait != nil && t.mayWait(id, when) {
		t.waiting[id] = when
	} else {
		t.enqueue(id)
	}
}

func (t *table[T]) enqueue(id int32) {
	delete(t.waiting, id)
	t.queue = append(t.queue, id)
}

// hurry ends a row's wait, if it waits.
func (t *table[T]) hurry(id int32) {
	if t.waits(id) {
		t.enqueue(id)
	}
}

func (t *table[T]) hurryAll() {
	for id := range t.waiting {
		t.enqueue(id)
	}
}

// newest returns the queued row that went stale last, so that a fresh edit overtakes a backlog.
func (t *table[T]) newest() (int32, bool) {
	for last := len(t.queue) - 1; last >= 0; last-- {
		if id := t.queue[last]; t.isQueued(id) {
			return id, true
		}
		t.queue = t.queue[:last]
	}
	return 0, false
}

// newestFew returns the newest queued row and those close behind it, at most limit.
func (t *table[T]) newestFew(limit int) (ids []int32) {
	t.newest() // Trims the queue.
	for _, id := range slices.Backward(t.queue[max(0, len(t.queue)-limit):]) {
		if t.isQueued(id) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (t *table[T]) staleIn(namespace string) []int32 {
	return slices.Collect(maps.Keys(t.stale[namespace]))
}

// set stores a stale row's new value and what it depends on. A nil value removes the row.
// topics count only if the row was outdated.
func (t *table[T]) set(id int32, value *T, topics, statusTopics []store.Topic) {
	r := t.rows.Edit(id)
	t.staleCount--
	delete(t.waiting, id)
	delete(t.stale[r.key.Namespace], id)
	if len(t.stale[r.key.Namespace]) == 0 {
		delete(t.stale, r.key.Namespace)
	}
	if t.staleCount == 0 {
		t.queue = t.queue[:0]
	}
	if value == nil {
		t.readers.Move(id, r.topics, nil)
		t.statusReaders.Move(id, r.statusTopics, nil)
		t.ids.Delete(nameOf(r.key))
		t.rows.Remove(id)
		return
	}
	if r.outdated {
		t.readers.Move(id, r.topics, topics)
		r.topics = topics
	}
	t.statusReaders.Move(id, r.statusTopics, statusTopics)
	r.value, r.statusTopics, r.outdated = value, statusTopics, false
}

// sorted returns the rows' values, as valueOf gives them, by namespace and view name.
func (t *table[T]) sorted(valueOf func(id int32) *T) []*T {
	type named struct {
		viewName
		id int32
	}
	all := make([]named, 0, t.ids.Len())
	for name, id := range t.ids.All() {
		all = append(all, named{name, id})
	}
	slices.SortFunc(all, func(a, b named) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	values := make([]*T, 0, len(all))
	for _, row := range all {
		if value := valueOf(row.id); value != nil {
			values = append(values, value)
		}
	}
	return values
}

func (t *table[T]) value(id int32) *T { return t.rows.At(id).value }
