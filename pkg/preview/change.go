package preview

import (
	"maps"
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/state"
)

// events are the versions, old and new, of changed objects that controllers watch.
type events struct {
	overrides []*state.Policy
	clusters  []*state.Cluster
}

// apply makes the request's change, and tells each controller what it would hear.
func (s *simulation) apply(q *request) {
	var heard events
	for _, kind := range q.kinds {
		s.store.SetKind(kind)
	}
	for _, object := range q.apply {
		m := object.Metadata()
		old := s.reader.Get(m.Key)
		if old != nil && unchanged(old, object) {
			continue
		}
		_, isCluster := object.(*state.Cluster)
		if old == nil || old.Metadata().Generation != m.Generation || isCluster && !maps.Equal(old.Metadata().Labels, m.Labels) {
			s.announce(&heard, old)
			s.announce(&heard, object)
		}
		s.put(object)
	}
	var deleted []state.Object
	for _, key := range q.delete {
		deleted = append(deleted, s.reader.Get(key))
	}
	for _, object := range s.withGarbage(deleted) {
		s.announce(&heard, object)
		s.remove(object.Metadata().Key)
	}
	s.renderSelected(heard.overrides)
	s.enqueueFor(heard.clusters)
	for _, object := range q.apply {
		if cluster, ok := object.(*state.Cluster); ok && s.evict(cluster) {
			q.warn(cluster.Key, "Evictions are shown as finished, and assume --enable-no-execute-taint-eviction")
		}
	}
}

// unchanged reports whether the API server would skip the write.
func unchanged(old, object state.Object) bool {
	before, errBefore := state.Encode(old)
	object.Metadata().ResourceVersion = old.Metadata().ResourceVersion
	after, errAfter := state.Encode(object)
	return errBefore == nil && errAfter == nil && slices.Equal(before, after)
}

func (s *simulation) announce(heard *events, object state.Object) {
	switch object := object.(type) {
	case *state.Cluster:
		heard.clusters = append(heard.clusters, object)
	case *state.Policy:
		if object.Override != nil {
			heard.overrides = append(heard.overrides, object)
		} else {
			s.edited[object.Key] = true
		}
	}
}

// renderSelected wakes the binding controller for what overrides select.
func (s *simulation) renderSelected(overrides []*state.Policy) {
	if len(overrides) == 0 {
		return
	}
	for object := range s.store.All() {
		t, ok := object.(*state.Template)
		if ok && slices.ContainsFunc(overrides, func(p *state.Policy) bool {
			return (p.Namespace == "" || p.Namespace == t.Namespace) && (len(p.Selectors) == 0 || match.FitOf(p, &t.Meta).Concrete > 0)
		}) {
			s.rendering[t.Key] = true
		}
	}
}
