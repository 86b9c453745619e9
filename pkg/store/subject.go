package store

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/model"
)

// Subject is a template with all that Karmada has made for it.
type Subject struct {
	Key model.Key
	// Template is nil if it is gone, or if its kind has not been listed.
	Template *model.Template
	Bindings []*model.Binding
	// Works are sorted by key.
	Works []*model.Work
	// Listed is true if the store has every object of the kind.
	Listed bool
}

// Subject returns what is about one template. It reports false if nothing is.
func (r *Reader) Subject(key model.Key) (Subject, bool) {
	s := Subject{Key: key, Template: r.Template(key), Bindings: r.BindingsOf(key)}
	s.Works = r.worksOf(key, s.Bindings)
	counts := func(w *model.Work) bool { return w.BindingID() != "" || w.Standalone() && r.Known(key.GroupKind()) }
	if s.Template == nil && len(s.Bindings) == 0 && !slices.ContainsFunc(s.Works, counts) {
		return s, false
	}
	s.Listed = r.Known(key.GroupKind())
	return s, true
}

// Meta returns the template's metadata, or what is left of it.
func (s Subject) Meta() *model.Meta {
	if s.Template != nil {
		return &s.Template.Meta
	}
	if len(s.Bindings) > 0 {
		return s.Bindings[0].SubjectMeta()
	}
	work := s.Works[0]
	return &model.Meta{Key: s.Key, APIVersion: work.IdentityVersion, UID: types.UID(work.BindingID()), Created: work.Created}
}

// Binding returns the binding in the template's own namespace, or else the first. It may be nil.
func (s Subject) Binding() *model.Binding {
	if len(s.Bindings) == 0 {
		return nil
	}
	own := model.BindingKeyFor(s.Key, s.Key.Namespace)
	return s.Bindings[max(0, slices.IndexFunc(s.Bindings, func(b *model.Binding) bool { return b.Key == own }))]
}

// Work returns one of the subject's Works, or nil.
func (s Subject) Work(key model.Key) *model.Work {
	if i, found := slices.BinarySearchFunc(s.Works, key, func(w *model.Work, key model.Key) int { return w.Compare(key) }); found {
		return s.Works[i]
	}
	return nil
}

// WorksOf returns those that were made for one of the subject's bindings.
func (s Subject) WorksOf(b *model.Binding) []*model.Work {
	return slices.DeleteFunc(slices.Clone(s.Works), func(w *model.Work) bool { return w.BindingID() != b.ID() })
}

// WorksOf returns the Works that were made for a template, whatever an override
// made of their manifests.
func (r *Reader) WorksOf(subject model.Key) []*model.Work {
	return r.worksOf(subject, r.BindingsOf(subject))
}

func (r *Reader) worksOf(subject model.Key, bindings []*model.Binding) []*model.Work {
	r.needWorks(subject, bindings)
	topics := []Topic{worksTopic(subject)}
	for _, b := range bindings {
		topics = append(topics, ownedTopic(b.ID()))
	}
	return slices.DeleteFunc(list[*model.Work](r, topics...), func(w *model.Work) bool {
		own := slices.ContainsFunc(bindings, func(b *model.Binding) bool { return b.ID() == w.BindingID() })
		return !own && r.TemplateOf(w) != subject
	})
}

// TemplateOf returns the template of a Work's binding. For a Work that has no
// binding, the manifest's own word is all there is; see Work.Renamed.
func (r *Reader) TemplateOf(w *model.Work) model.Key {
	if w.BindingID() != "" {
		if bindings := list[*model.Binding](r, idTopic(w.BindingID())); len(bindings) > 0 {
			return bindings[0].Subject()
		}
	}
	return w.Identity
}
