// Package watchcache keeps computed objects in memory and gives them resource
// versions, snapshots and watches, as etcd does for stored ones.
//
// Every change goes into one bounded log. Watchers read the log at their own
// pace, so a writer never waits for them, and an earlier snapshot is made by
// undoing the log's tail.
package watchcache

import (
	"fmt"
	"sort"
	"strconv"
	"sync"
	"time"

	"github.com/google/btree"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Key orders items by namespace, then name.
type Key struct{ Namespace, Name string }

// Item is one version of an object. It is never changed.
type Item[T any] struct {
	Key
	Version uint64
	Value   T
}

// Filter selects items. An empty namespace means all; a nil Match takes any.
type Filter[T any] struct {
	Namespace string
	Match     func(*Item[T]) bool
}

func (f Filter[T]) takes(item *Item[T]) bool {
	return item != nil && (f.Namespace == "" || f.Namespace == item.Namespace) && (f.Match == nil || f.Match(item))
}

// change has no before for an add, and no after for a delete.
type change[T any] struct {
	version       uint64
	before, after *Item[T]
}

// Store is safe for concurrent use.
type Store[T any] struct {
	mu    sync.Mutex
	items *btree.BTreeG[*Item[T]]
	// A position counts changes since the start. The log holds those from
	// oldest() up to next, and floor is the version before them.
	log   []change[T]
	next  int
	floor uint64
	// history is the most changes that the log holds.
	history int
	// size estimates a value's bytes. current adds them up for the items, and replaced for the log's old versions.
	size              func(T) int
	current, replaced int
	// peak is the most that current has been.
	peak int
	// watchers counts the running ones, and lastRead is when a list or a watch last began or ended, as a version.
	watchers int
	lastRead uint64
	// changed, if not nil, is closed by the next change.
	changed chan struct{}
}

// An old version keeps a whole object alive. So beyond shortHistory, each new change
// pushes out those older than longHistory, or all if there is no client that could ask for them.
const (
	shortHistory = 1000
	longHistory  = 5 * time.Minute
)

// spareBytes is how much more memory the old versions may take than the current ones ever have. So a watcher can
// always fall behind by one change, or the deletion, of every object.
const spareBytes = 8 << 20

// New returns a store that remembers at most its last history changes. size estimates the bytes of a value.
func New[T any](history int, size func(T) int) *Store[T] {
	less := func(a, b *Item[T]) bool {
		if a.Namespace != b.Namespace {
			return a.Namespace < b.Namespace
		}
		return a.Name < b.Name
	}
	return &Store[T]{items: btree.NewG(16, less), history: history, size: size, floor: nextVersion(0)}
}

// nextVersion follows the clock, so that versions keep rising across restarts
// and those of two replicas do not coincide.
func nextVersion(last uint64) uint64 {
	return max(last+1, uint64(max(time.Now().UnixNano(), 0)))
}

// Put adds or replaces an object.
func (s *Store[T]) Put(key Key, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	after := &Item[T]{Key: key, Version: nextVersion(s.versionAt(s.next)), Value: value}
	before, _ := s.items.ReplaceOrInsert(after)
	s.record(change[T]{after.Version, before, after})
}

// Delete removes an object, if it is there.
func (s *Store[T]) Delete(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if before, found := s.items.Delete(&Item[T]{Key: key}); found {
		s.record(change[T]{version: nextVersion(s.versionAt(s.next)), before: before})
	}
}

// Get returns the current item, or nil.
func (s *Store[T]) Get(key Key) *Item[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	item, _ := s.items.Get(&Item[T]{Key: key})
	return item
}

// Version returns the current version.
func (s *Store[T]) Version() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.versionAt(s.next)
}

func (s *Store[T]) record(c change[T]) {
	s.log = append(s.log, c)
	s.next++
	s.current += s.sizeOf(c.after) - s.sizeOf(c.before)
	s.replaced, s.peak = s.replaced+s.sizeOf(c.before), max(s.peak, s.current)
	// Versions follow the clock.
	recent := func(version uint64) bool { return version+uint64(longHistory) > c.version }
	hasClients := s.watchers > 0 || recent(s.lastRead)
	for len(s.log) > s.history || len(s.log) > 1 && s.replaced > s.peak+spareBytes ||
		len(s.log) > shortHistory && (!hasClients || !recent(s.log[0].version)) {
		s.replaced -= s.sizeOf(s.log[0].before)
		s.floor, s.log[0] = s.log[0].version, change[T]{}
		s.log = s.log[1:]
	}
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Store[T]) sizeOf(item *Item[T]) int {
	if item == nil {
		return 0
	}
	return s.size(item.Value)
}

func (s *Store[T]) oldest() int { return s.next - len(s.log) }

func (s *Store[T]) noteRead() { s.lastRead = nextVersion(0) }

// versionAt returns the store's version after that many changes.
func (s *Store[T]) versionAt(position int) uint64 {
	if position == s.oldest() {
		return s.floor
	}
	return s.log[position-1-s.oldest()].version
}

// positionOf finds a version that this store issued and still remembers.
func (s *Store[T]) positionOf(version uint64) (int, error) {
	oldest := s.oldest()
	position := oldest + sort.Search(s.next-oldest, func(i int) bool { return s.versionAt(oldest+i) >= version })
	if s.versionAt(position) != version {
		return 0, apierrors.NewResourceExpired(fmt.Sprintf("resource version %d is too old, or comes from another Prism process: list again", version))
	}
	return position, nil
}

// ParseVersion reads a resourceVersion. The empty one is 0.
func ParseVersion(resourceVersion string) (uint64, error) {
	if resourceVersion == "" {
		return 0, nil
	}
	version, err := strconv.ParseUint(resourceVersion, 10, 64)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("invalid resourceVersion %q: pass one back just as the server gave it", resourceVersion))
	}
	return version, nil
}

// FormatVersion writes a resourceVersion.
func FormatVersion(version uint64) string { return strconv.FormatUint(version, 10) }
