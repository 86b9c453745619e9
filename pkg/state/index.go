package state

import (
	"iter"
	"maps"
	"slices"
)

// Index maps topics to sets of small numbers. Most sets have one or two members,
// which then cost no allocation.
type Index struct {
	// pairs holds a set of one as that member twice.
	pairs   map[Topic][2]int32
	several map[Topic]map[int32]struct{}
}

// NewIndex returns an empty index.
func NewIndex() Index { return Index{map[Topic][2]int32{}, map[Topic]map[int32]struct{}{}} }

// Add puts id in the topic's set.
func (x Index) Add(t Topic, id int32) {
	if set, ok := x.several[t]; ok {
		set[id] = struct{}{}
		return
	}
	switch pair, ok := x.pairs[t]; {
	case !ok:
		x.pairs[t] = [2]int32{id, id}
	case pair[0] == pair[1]:
		x.pairs[t] = [2]int32{pair[0], id}
	case pair[0] != id && pair[1] != id:
		delete(x.pairs, t)
		x.several[t] = map[int32]struct{}{pair[0]: {}, pair[1]: {}, id: {}}
	}
}

// Remove takes id out of the topic's set.
func (x Index) Remove(t Topic, id int32) {
	if set, ok := x.several[t]; ok {
		delete(set, id)
		if len(set) == 0 {
			delete(x.several, t)
		}
		return
	}
	switch pair, ok := x.pairs[t]; {
	case !ok:
	case pair == [2]int32{id, id}:
		delete(x.pairs, t)
	case pair[0] == id:
		x.pairs[t] = [2]int32{pair[1], pair[1]}
	case pair[1] == id:
		x.pairs[t] = [2]int32{pair[0], pair[0]}
	}
}

// Move changes the topics that id is filed under. Both lists must be sorted.
func (x Index) Move(id int32, from, to []Topic) {
	for _, t := range from {
		if _, stays := slices.BinarySearch(to, t); !stays {
			x.Remove(t, id)
		}
	}
	for _, t := range to {
		if _, had := slices.BinarySearch(from, t); !had {
			x.Add(t, id)
		}
	}
}

// Get yields the topic's set in no particular order.
func (x Index) Get(t Topic) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if pair, ok := x.pairs[t]; ok {
			if yield(pair[0]) && pair[1] != pair[0] {
				yield(pair[1])
			}
			return
		}
		for id := range x.several[t] {
			if !yield(id) {
				return
			}
		}
	}
}

// Clone returns an independent copy.
func (x Index) Clone() Index {
	clone := Index{maps.Clone(x.pairs), maps.Clone(x.several)}
	for t, set := range clone.several {
		clone.several[t] = maps.Clone(set)
	}
	return clone
}
