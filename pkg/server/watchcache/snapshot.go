package watchcache

import (
	"encoding/base64"
	"encoding/json"
	"iter"
	"slices"

	"github.com/google/btree"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Snapshot is the store's content at one version. It is copied on write, so
// taking one is cheap and reading it needs no lock.
type Snapshot[T any] struct {
	Version  uint64
	position int
	items    *btree.BTreeG[*Item[T]]
}

// Snapshot returns the current content.
func (s *Store[T]) Snapshot() Snapshot[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.noteRead()
	return Snapshot[T]{s.versionAt(s.next), s.next, s.items.Clone()}
}

// SnapshotAt returns the content at an earlier version, or a 410 error.
func (s *Store[T]) SnapshotAt(version uint64) (Snapshot[T], error) {
	s.mu.Lock()
	s.noteRead()
	position, err := s.positionOf(version)
	if err != nil {
		s.mu.Unlock()
		return Snapshot[T]{}, err
	}
	items, later := s.items.Clone(), s.changesBetween(position, s.next)
	s.mu.Unlock()

	for i := len(later) - 1; i >= 0; i-- {
		if c := later[i]; c.before != nil {
			items.ReplaceOrInsert(c.before)
		} else {
			items.Delete(c.after)
		}
	}
	return Snapshot[T]{version, position, items}, nil
}

func (s *Store[T]) changesBetween(from, to int) []change[T] {
	return slices.Clone(s.log[from-s.oldest() : to-s.oldest()])
}

// Items yields in order the items that pass the filter, starting at from.
func (s Snapshot[T]) Items(filter Filter[T], from Key) iter.Seq[*Item[T]] {
	if from.Namespace < filter.Namespace {
		from = Key{Namespace: filter.Namespace}
	}
	return func(yield func(*Item[T]) bool) {
		s.items.AscendGreaterOrEqual(&Item[T]{Key: from}, func(item *Item[T]) bool {
			if filter.Namespace != "" && item.Namespace != filter.Namespace {
				return false
			}
			return !filter.takes(item) || yield(item)
		})
	}
}

// Cursor is where the next page of a list starts.
type Cursor struct {
	Version uint64
	From    Key
}

// String returns the cursor as a continue token.
func (c Cursor) String() string {
	data, _ := json.Marshal(c) //nolint:errchkjson // Numbers and strings always encode.
	return base64.RawURLEncoding.EncodeToString(data)
}

// ParseCursor reads a continue token.
func ParseCursor(token string) (Cursor, error) {
	var c Cursor
	data, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || json.Unmarshal(data, &c) != nil || c.Version == 0 {
		return Cursor{}, apierrors.NewBadRequest("invalid continue token: pass it back just as the last page gave it")
	}
	return c, nil
}
