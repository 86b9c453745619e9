package store

import (
	"iter"
	"slices"

	"github.com/karmada-prism/prism/pkg/store/cow"
)

// Index maps topics to sets of small numbers. Most sets have one or two members,
// which then cost no allocation. The zero value is empty.
type Index struct {
	// pairs holds a set of one as that member twice.
	pairs   cow.Map[Topic, [2]int32]
	several cow.Map[Topic, set]
	// clones counts the clones before this index. A set that is older is shared with one of them.
	clones int
}

type set struct {
	members *cow.Map[int32, struct{}]
	clones  int
}

// writable returns the topic's set if it has several members, and otherwise nil.
func (x *Index) writable(t Topic) *cow.Map[int32, struct{}] {
	s, found := x.several.Get(t)
	if found && s.clones != x.clones {
		s = set{s.members.Thawed(), x.clones}
		x.several.Set(t, s)
	}
	return s.members
}

// Add puts id in the topic's set.
func (x *Index) Add(t Topic, id int32) {
	if members := x.writable(t); members != nil {
		members.Set(id, struct{}{})
		return
	}
	switch pair, ok := x.pairs.Get(t); {
	case !ok:
		x.pairs.Set(t, [2]int32{id, id})
	case pair[0] == pair[1]:
		x.pairs.Set(t, [2]int32{pair[0], id})
	case pair[0] != id && pair[1] != id:
		x.pairs.Delete(t)
		members := &cow.Map[int32, struct{}]{}
		for _, member := range []int32{pair[0], pair[1], id} {
			members.Set(member, struct{}{})
		}
		x.several.Set(t, set{members, x.clones})
	}
}

// Remove takes id out of the topic's set.
func (x *Index) Remove(t Topic, id int32) {
	if members := x.writable(t); members != nil {
		members.Delete(id)
		if members.Len() == 0 {
			x.several.Delete(t)
		}
		return
	}
	switch pair, ok := x.pairs.Get(t); {
	case !ok:
	case pair == [2]int32{id, id}:
		x.pairs.Delete(t)
	case pair[0] == id:
		x.pairs.Set(t, [2]int32{pair[1], pair[1]})
	case pair[1] == id:
		x.pairs.Set(t, [2]int32{pair[0], pair[0]})
	}
}

// Move changes the topics that id is filed under. Both lists must be sorted.
func (x *Index) Move(id int32, from, to []Topic) {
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

// Has reports whether the topic's set has any member.
func (x *Index) Has(t Topic) bool {
	for range x.Get(t) {
		return true
	}
	return false
}

// Exceeds reports whether the topic's set has more members than a limit, which is at least two.
func (x *Index) Exceeds(t Topic, limit int) bool {
	s, found := x.several.Get(t)
	return found && s.members.Len() > limit
}

// Get yields the topic's set in no particular order.
func (x *Index) Get(t Topic) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if pair, ok := x.pairs.Get(t); ok {
			if yield(pair[0]) && pair[1] != pair[0] {
				yield(pair[1])
			}
			return
		}
		if s, ok := x.several.Get(t); ok {
			for id := range s.members.All() {
				if !yield(id) {
					return
				}
			}
		}
	}
}

// Clone returns an independent copy.
func (x *Index) Clone() Index {
	x.clones++
	return Index{x.pairs.Clone(), x.several.Clone(), x.clones}
}
