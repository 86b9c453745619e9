package watchcache

import (
	"cmp"
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	// On a busy fleet the log reaches back less than a minute, and a quiet watch must be able to resume.
	bookmarkInterval = 10 * time.Second
	// batchSize bounds what a stalled watcher keeps in memory.
	batchSize = 128
)

// Event is a change as one watcher sees it.
type Event[T any] struct {
	Type    watch.EventType
	Version uint64
	// Value is the object's last content for Deleted, and zero for Bookmark.
	Value T
	// EndsInitial marks the bookmark that follows the initial events.
	EndsInitial bool
}

// WatchOptions say where a watch starts and what it sends.
type WatchOptions[T any] struct {
	Filter Filter[T]
	// From is the version to resume after, 0 for the current one.
	From uint64
	// Initial starts with the current content as Added events, and ignores From.
	Initial   bool
	Bookmarks bool
}

// Watcher is a place in a store's log.
type Watcher[T any] struct {
	store    *Store[T]
	options  WatchOptions[T]
	initial  *Snapshot[T]
	position int
	version  uint64
}

// Watch fixes where a watch starts. A From that the store did not issue, or no
// longer remembers, is a 410 error.
func (s *Store[T]) Watch(options WatchOptions[T]) (*Watcher[T], error) {
	if options.Initial {
		snapshot := s.Snapshot()
		return &Watcher[T]{s, options, &snapshot, snapshot.position, snapshot.Version}, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteRead()
	from := cmp.Or(options.From, s.versionAt(s.next))
	position, err := s.positionOf(from)
	if err != nil {
		return nil, err
	}
	return &Watcher[T]{s, options, nil, position, from}, nil
}

// Run sends events in order until ctx ends or send returns false. If the
// watcher falls out of the log, it returns a 410 error rather than skip any.
func (w *Watcher[T]) Run(ctx context.Context, send func(Event[T]) bool) error {
	w.store.countWatcher(1)
	defer w.store.countWatcher(-1)
	// A watch that resumes is told by a bookmark when it has caught up.
	catchingUp := w.initial == nil && w.options.From != 0 && w.options.Bookmarks
	if w.initial != nil && !w.sendInitial(send) {
		return nil
	}
	var bookmarks <-chan time.Time
	if w.options.Bookmarks {
		ticker := time.NewTicker(bookmarkInterval)
		defer ticker.Stop()
		bookmarks = ticker.C
	}
	for {
		changes, more, err := w.store.read(w.position)
		if err != nil {
			return err
		}
		for _, c := range changes {
			if event, seen := w.translate(c); seen && !send(event) {
				return nil
			}
			w.position, w.version = w.position+1, c.version
		}
		if catchingUp && len(changes) < batchSize {
			catchingUp = false
			if !send(Event[T]{Type: watch.Bookmark, Version: w.version}) {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-more:
		case <-bookmarks:
			if !send(Event[T]{Type: watch.Bookmark, Version: w.version}) {
				return nil
			}
		}
	}
}

func (w *Watcher[T]) sendInitial(send func(Event[T]) bool) bool {
	for item := range w.initial.Items(w.options.Filter, Key{}) {
		if !send(Event[T]{Type: watch.Added, Version: item.Version, Value: item.Value}) {
			return false
		}
	}
	w.initial = nil
	return !w.options.Bookmarks || send(Event[T]{Type: watch.Bookmark, Version: w.version, EndsInitial: true})
}

// translate makes entering the filter an add, and leaving it a delete.
func (w *Watcher[T]) translate(c change[T]) (Event[T], bool) {
	was, is := w.options.Filter.takes(c.before), w.options.Filter.takes(c.after)
	switch {
	case was && is:
		return Event[T]{Type: watch.Modified, Version: c.version, Value: c.after.Value}, true
	case is:
		return Event[T]{Type: watch.Added, Version: c.version, Value: c.after.Value}, true
	case was:
		return Event[T]{Type: watch.Deleted, Version: c.version, Value: c.before.Value}, true
	}
	return Event[T]{}, false
}

// read returns the next changes, and a channel that closes once there are more.
func (s *Store[T]) read(position int) ([]change[T], <-chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if position < s.oldest() {
		return nil, nil, apierrors.NewResourceExpired("this watch fell too far behind: list again")
	}
	if end := position + batchSize; end < s.next {
		more := make(chan struct{})
		close(more)
		return s.changesBetween(position, end), more, nil
	}
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changesBetween(position, s.next), s.changed, nil
}

func (s *Store[T]) countWatcher(delta int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers += delta
	s.noteRead()
}
