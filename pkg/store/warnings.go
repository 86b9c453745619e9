package store

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

func refusalsTopic(about model.Key) Topic { return keyed("refusals", about) }

// warningTopic keeps the Warnings on a status from the stages.
func warningTopic(w *model.Warning) Topic {
	if w.OnStatus() {
		return StatusTopic(w.About)
	}
	return refusalsTopic(w.About)
}

func warningRange(about *model.Meta) Range {
	return RangeOf(EventKind, cmp.Or(about.Namespace, metav1.NamespaceDefault))
}

// NeedWarningsOn makes it a gap if the Warnings on an object cannot be read.
func (r *Reader) NeedWarningsOn(m *model.Meta) { r.Need(warningRange(m)) }

// WarningsOn returns those about the writes for an object.
func (r *Reader) WarningsOn(m *model.Meta) []*model.Warning {
	r.NeedWarningsOn(m)
	return slices.DeleteFunc(list[*model.Warning](r, refusalsTopic(m.Key)), func(w *model.Warning) bool { return w.AboutUID != m.UID })
}

// StatusWarningsOn returns those with a reason about the status of a template or of one of its Works.
// Reported records the dependency.
func (r *Reader) StatusWarningsOn(m *model.Meta, reason string) []*model.Warning {
	r.want(warningRange(m))
	return slices.DeleteFunc(filed[*model.Warning](r.store, StatusTopic(m.Key)), func(w *model.Warning) bool {
		return w.AboutUID != m.UID || w.Reason != reason
	})
}

// announceWarning tells a template of a Warning on its Work, which spares every result a topic for each Work.
func (s *Store) announceWarning(object model.Object) {
	if w, ok := object.(*model.Warning); ok {
		if work, ok := s.get(w.About).(*model.Work); ok {
			s.Invalidate(StatusTopic(s.Reader().TemplateOf(work)))
		}
	}
}
