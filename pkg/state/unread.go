package state

import (
	"maps"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Unread is an object that a store should have and cannot take, such as one that does not decode.
type Unread struct {
	// Key has what is known of it: at least its kind.
	Key Key
	// Steers is set for one of Karmada's own, which decides what becomes of others.
	Steers bool
	Gap    prism.Gap
}

// SetUnread records an unread object under an ID. With nil, it forgets it.
func (s *Store) SetUnread(id string, unread *Unread) {
	if _, recorded := s.unread[id]; !recorded && unread == nil {
		return
	}
	// Clones share the map.
	all := map[string]Unread{}
	maps.Copy(all, s.unread)
	if delete(all, id); unread != nil {
		all[id] = *unread
	}
	s.unread = all
}

// AssumeClusters records that the Clusters are known by their names alone, and that there may be others.
func (s *Store) AssumeClusters() { s.assumesClusters = true }

// Unread returns the unread objects. It records no topic, so no stage may use it.
func (r *Reader) Unread() (unread []Unread) {
	for _, id := range slices.Sorted(maps.Keys(r.store.unread)) {
		unread = append(unread, r.store.unread[id])
	}
	return unread
}

// AssumesClusters reports whether Store.AssumeClusters was called.
func (r *Reader) AssumesClusters() bool { return r.store.assumesClusters }

// Undiscovered returns the groups whose discovery fails.
func (r *Reader) Undiscovered() []string {
	r.Note(discoveryTopic)
	return r.store.undiscovered
}
