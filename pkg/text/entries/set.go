// Package entries holds labels and annotations in a fraction of the memory that a map takes.
package entries

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Set is an object's labels or its annotations. It is immutable, and two are == if they
// have the same entries. The zero value is empty.
type Set struct {
	// packed has each key and its value, in the order of the keys. Every text follows its length.
	packed string
}

// Entry is one label or annotation.
type Entry struct{ Key, Value string }

// New returns the set of some entries, which it reorders. Of those with one key, the last counts.
func New(list ...Entry) Set {
	slices.SortStableFunc(list, func(a, b Entry) int { return strings.Compare(a.Key, b.Key) })
	packed := make([]byte, 0, 512)
	for i, entry := range list {
		if i+1 == len(list) || list[i+1].Key != entry.Key {
			packed = appendText(appendText(packed, entry.Key), entry.Value)
		}
	}
	return Set{string(packed)}
}

// Of returns the set of a map's entries.
func Of(values map[string]string) Set {
	list := make([]Entry, 0, len(values))
	for key, value := range values {
		list = append(list, Entry{key, value})
	}
	return New(list...)
}

func appendText(packed []byte, text string) []byte {
	return append(binary.AppendUvarint(packed, uint64(len(text))), text...)
}

func cutText(packed string) (text, rest string) {
	length, width := binary.Uvarint([]byte(packed[:min(len(packed), binary.MaxVarintLen32)]))
	return packed[width:][:length], packed[width:][length:]
}

// All yields the entries in the order of their keys.
func (s Set) All() iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for rest := s.packed; rest != ""; {
			var key, value string
			key, rest = cutText(rest)
			value, rest = cutText(rest)
			if !yield(key, value) {
				return
			}
		}
	}
}

// Lookup returns the value of a key, and whether it has one.
func (s Set) Lookup(key string) (value string, found bool) {
	for other, value := range s.All() {
		if other == key {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of a key, empty if it has none.
func (s Set) Get(key string) string {
	value, _ := s.Lookup(key)
	return value
}

// Has reports whether a key has a value, even an empty one.
func (s Set) Has(key string) bool {
	_, found := s.Lookup(key)
	return found
}

// IsZero reports whether the set is empty.
func (s Set) IsZero() bool { return s.packed == "" }

// Map returns the entries in a new map, nil if there are none.
func (s Set) Map() map[string]string {
	if s.IsZero() {
		return nil
	}
	return maps.Collect(s.All())
}

// With returns the set with a value for a key.
func (s Set) With(key, value string) Set { return s.WithAll(Entry{key, value}) }

// WithAll returns the set with further entries, which replace those of their keys.
func (s Set) WithAll(further ...Entry) Set {
	if changed := New(append(s.appendTo(make([]Entry, 0, 8)), further...)...); changed != s {
		return changed
	}
	return s
}

// Merged is WithAll for the entries of another set.
func (s Set) Merged(other Set) Set { return s.WithAll(other.appendTo(make([]Entry, 0, 8))...) }

func (s Set) appendTo(list []Entry) []Entry {
	for key, value := range s.All() {
		list = append(list, Entry{key, value})
	}
	return list
}

// Without returns the set less some keys.
func (s Set) Without(keys ...string) Set {
	return s.Except(func(key, _ string) bool { return slices.Contains(keys, key) })
}

// Except returns the set less the entries that drop accepts.
func (s Set) Except(drop func(key, value string) bool) Set {
	kept, dropped := make([]Entry, 0, 8), false
	for key, value := range s.All() {
		if drop(key, value) {
			dropped = true
		} else {
			kept = append(kept, Entry{key, value})
		}
	}
	if !dropped {
		return s
	}
	return New(kept...)
}

// MarshalJSON implements json.Marshaler.
func (s Set) MarshalJSON() ([]byte, error) { return json.Marshal(maps.Collect(s.All())) }
