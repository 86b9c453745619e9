package controllers

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// events are the versions, old and new, of changed objects that controllers watch.
type events struct {
	overrides []*model.Policy
	clusters  []*model.Cluster
}

// Change is what a user does to the control plane.
type Change struct {
	// Kinds are those that come to be served.
	Kinds []model.Kind
	// Apply holds admitted objects, in order. Delete names objects.
	Apply  []model.Object
	Delete []model.Key
}

// Apply makes a change, and tells each controller what it would hear. Converge
// then lets them act. It returns the Clusters whose taints evicted something.
func (s *Simulation) Apply(change Change) (evicting []model.Key) {
	s.forgetEvents()
	s.update(func() { evicting = s.apply(change) })
	return evicting
}

// Prompt has some templates evaluated anew, and wakes the binding controller for them.
func (s *Simulation) Prompt(templates []model.Key) {
	s.update(func() {
		for _, key := range templates {
			s.store.Invalidate(store.InterpretationTopic(key))
			s.rendering[key] = true
		}
	})
}

func (s *Simulation) apply(change Change) (evicting []model.Key) {
	var heard events
	for _, kind := range change.Kinds {
		s.store.SetKind(kind)
	}
	for _, object := range change.Apply {
		m := object.Metadata()
		old := s.reader.Get(m.Key)
		if old != nil && Unchanged(old, object) {
			continue
		}
		_, isCluster := object.(*model.Cluster)
		relabelled := old != nil && old.Metadata().Labels != m.Labels
		if old == nil || old.Metadata().Generation != m.Generation || isCluster && relabelled {
			s.announce(&heard, old)
			s.announce(&heard, object)
		}
		s.put(object)
		s.rebalance(old, object)
	}
	var deleted []model.Object
	for _, key := range change.Delete {
		if object := s.reader.Get(key); object != nil {
			deleted = append(deleted, object)
		}
	}
	for _, object := range s.withGarbage(deleted) {
		s.announce(&heard, object)
		s.remove(object.Metadata().Key)
	}
	s.overrides = heard.overrides
	s.enqueueFor(heard.clusters)
	for _, object := range change.Apply {
		if cluster, ok := object.(*model.Cluster); ok && s.evict(cluster) {
			evicting = append(evicting, cluster.Key)
		}
	}
	return evicting
}

// Unchanged reports whether the API server would skip the write of an object that was admitted over old.
func Unchanged(old, object model.Object) bool {
	before, errBefore := model.Encode(old)
	after, errAfter := model.Encode(object)
	return errBefore == nil && errAfter == nil && slices.Equal(before, after)
}

func (s *Simulation) announce(heard *events, object model.Object) {
	switch object := object.(type) {
	case *model.Cluster:
		heard.clusters = append(heard.clusters, object)
	case *model.Policy:
		if object.Override != nil {
			heard.overrides = append(heard.overrides, object)
		} else {
			s.edited[object.Key] = true
		}
	}
}

// overridden reports whether a changed override wakes the binding controller for a template.
func (s *Simulation) overridden(subject model.Key) bool {
	t := s.reader.Template(subject)
	return t != nil && slices.ContainsFunc(s.overrides, func(p *model.Policy) bool {
		inScope := p.Namespace == "" || p.Namespace == t.Namespace
		return inScope && (len(p.Selectors) == 0 || match.FitOf(p, &t.Meta).Concrete > 0)
	})
}
