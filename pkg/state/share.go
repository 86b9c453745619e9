package state

import (
	"maps"
	"unique"
)

// shared returns text in memory that it shares with recent equal texts.
func shared(text string) string { return unique.Make(text).Value() }

func withSharedKeys(entries map[string]string) map[string]string {
	if len(entries) == 0 {
		return entries
	}
	copied := make(map[string]string, len(entries))
	for key, value := range entries {
		copied[shared(key)] = value
	}
	return copied
}

// sharing returns an equivalent new version that shares its memory with the old
// one, which results go on holding.
func sharing(old, object Object) Object {
	switch before := old.(type) {
	case *Work:
		return before.withStatusOf(object.(*Work))
	case *Binding:
		return atVersion(before, object.Metadata().ResourceVersion)
	case *Policy:
		return atVersion(before, object.Metadata().ResourceVersion)
	}
	return object
}

// sharingWithSiblings gives a Work the annotations of another cluster's, if they
// are equal. They are most of what a Work costs.
func (s *Store) sharingWithSiblings(object Object) Object {
	work, ok := object.(*Work)
	if !ok {
		return object
	}
	tries := 16 // Bounded, or a Work's cost would grow with the number of clusters.
	for id := range s.index.Get(worksTopic(work.Identity)) {
		if annotations := s.at(id).Metadata().Annotations; len(annotations) > 0 && maps.Equal(annotations, work.Annotations) {
			copied := *work
			copied.Annotations = annotations
			return &copied
		}
		tries--
		if tries == 0 {
			break
		}
	}
	return object
}
