package cow

import "slices"

const chunkSize = 128

// Slots holds values under small numbers, which it hands out. The zero value is empty.
type Slots[T any] struct {
	chunks     []chunk[T]
	ownsChunks bool
	length     int32
	free       []int32
}

type chunk[T any] struct {
	values *[chunkSize]T
	owned  bool
}

// Clone returns an independent copy. It does not use the numbers again that were free.
func (s *Slots[T]) Clone() Slots[T] {
	s.ownsChunks = false
	return Slots[T]{chunks: s.chunks, length: s.length}
}

// Len returns one more than the highest number that was handed out.
func (s *Slots[T]) Len() int32 { return s.length }

// Add returns the number of a slot that holds the zero value.
func (s *Slots[T]) Add() int32 {
	if last := len(s.free) - 1; last >= 0 {
		id := s.free[last]
		s.free = s.free[:last]
		return id
	}
	if s.length%chunkSize == 0 {
		s.own()
		s.chunks = append(s.chunks, chunk[T]{new([chunkSize]T), true})
	}
	s.length++
	return s.length - 1
}

// Remove frees a slot.
func (s *Slots[T]) Remove(id int32) {
	var zero T
	*s.Edit(id) = zero
	s.free = append(s.free, id)
}

// At returns a value that the caller must not change.
func (s *Slots[T]) At(id int32) *T { return &s.chunks[id/chunkSize].values[id%chunkSize] }

// Edit returns a value that the caller may change, until the next Clone.
func (s *Slots[T]) Edit(id int32) *T {
	s.own()
	if c := &s.chunks[id/chunkSize]; !c.owned {
		values := *c.values
		*c = chunk[T]{&values, true}
	}
	return s.At(id)
}

func (s *Slots[T]) own() {
	if s.ownsChunks {
		return
	}
	s.chunks, s.ownsChunks = slices.Clone(s.chunks), true
	for i := range s.chunks {
		s.chunks[i].owned = false
	}
}
