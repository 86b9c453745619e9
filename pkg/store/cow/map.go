// Package cow has collections that are copied on write, so that a preview's copy of the control plane costs
// what it changes. Each is for one goroutine at a time, but a clone is independent of its original.
package cow

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"
)

var seed = maphash.MakeSeed()

// Map is a hash map in shards. The zero value is empty.
type Map[K comparable, V any] struct {
	// There are a power of two of them.
	shards     []shard[K, V]
	ownsShards bool
	length     int
}

type shard[K comparable, V any] struct {
	entries map[K]V
	owned   bool
}

// Clone returns an independent copy.
func (m *Map[K, V]) Clone() Map[K, V] {
	m.ownsShards = false
	return *m
}

// Thawed is Clone for a map that nobody will write again. It may run beside other readers.
func (m *Map[K, V]) Thawed() *Map[K, V] { return &Map[K, V]{shards: m.shards, length: m.length} }

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return m.length }

func (m *Map[K, V]) shardOf(key K) *shard[K, V] {
	if len(m.shards) == 1 {
		return &m.shards[0]
	}
	return &m.shards[maphash.Comparable(seed, key)&uint64(len(m.shards)-1)]
}

// Get returns the value of a key, and whether it has one.
func (m *Map[K, V]) Get(key K) (value V, found bool) {
	if m.length > 0 {
		value, found = m.shardOf(key).entries[key]
	}
	return value, found
}

// Set adds or replaces an entry.
func (m *Map[K, V]) Set(key K, value V) {
	// A first write copies the list of shards and one shard, so neither may grow much faster than the other.
	const perShard = 128
	if n := len(m.shards); m.length >= n*max(perShard, n/16) {
		m.grow()
	}
	entries := m.writable(key)
	m.length -= len(entries)
	entries[key] = value
	m.length += len(entries)
}

// Delete removes an entry, if it is there.
func (m *Map[K, V]) Delete(key K) {
	if _, found := m.Get(key); found {
		delete(m.writable(key), key)
		m.length--
	}
}

func (m *Map[K, V]) writable(key K) map[K]V {
	if !m.ownsShards {
		m.shards, m.ownsShards = slices.Clone(m.shards), true
		for i := range m.shards {
			m.shards[i].owned = false
		}
	}
	s := m.shardOf(key)
	if !s.owned {
		s.entries, s.owned = maps.Clone(s.entries), true
	}
	return s.entries
}

func (m *Map[K, V]) grow() {
	grown := Map[K, V]{shards: make([]shard[K, V], max(1, 2*len(m.shards))), ownsShards: true, length: m.length}
	for i := range grown.shards {
		grown.shards[i] = shard[K, V]{make(map[K]V, m.length/len(grown.shards)), true}
	}
	for key, value := range m.All() {
		grown.shardOf(key).entries[key] = value
	}
	*m = grown
}

// All yields the entries in no particular order. The map must not change meanwhile.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := range m.shards {
			for key, value := range m.shards[i].entries {
				if !yield(key, value) {
					return
				}
			}
		}
	}
}
