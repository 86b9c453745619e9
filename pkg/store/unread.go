package store

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Unread is an object that a store should have and cannot take, such as one that does not decode.
type Unread struct {
	// Key has what is known of it: at least its kind.
	Key model.Key
	// Steers is set for one of Karmada's own, which decides what becomes of others.
	Steers bool
	Gap    prism.Gap
}

// AddUnread records some. Clones share the list, so it is never changed in place.
func (s *Store) AddUnread(unread ...Unread) { s.unread = slices.Concat(s.unread, unread) }

// ForgetUnread undoes AddUnread for one object.
func (s *Store) ForgetUnread(key model.Key) {
	isIt := func(unread Unread) bool { return unread.Key == key }
	if slices.ContainsFunc(s.unread, isIt) {
		s.unread = slices.DeleteFunc(slices.Clone(s.unread), isIt)
	}
}

// AssumeClusters records that the Clusters are known by their names alone, and that there may be others.
func (s *Store) AssumeClusters() { s.assumesClusters = true }

// Unread returns the unread objects. It records no topic, so no stage may use it.
func (r *Reader) Unread() []Unread { return r.store.unread }

// AssumesClusters reports whether Store.AssumeClusters was called.
func (r *Reader) AssumesClusters() bool { return r.store.assumesClusters }

// Undiscovered returns the groups whose discovery fails.
func (r *Reader) Undiscovered() []string {
	r.Note(discoveryTopic)
	return r.store.undiscovered
}
