package store

import "github.com/karmada-prism/prism/pkg/model"

// Latest returns the newest version of one of a template's Works, or work itself if it is
// gone. A result goes on holding the version that it was made from, whose status may be old.
func (r *Reader) Latest(work *model.Work) *model.Work {
	if latest, ok := r.store.get(work.Key).(*model.Work); ok {
		return latest
	}
	return work
}

// Reported records that the result depends on the status of a template and of its Works.
// It returns the newest version of that template, or nil.
func (r *Reader) Reported(subject model.Key) *model.Template {
	r.Note(StatusTopic(subject))
	template, _ := r.store.get(subject).(*model.Template)
	return template
}

// announceStatus is for a new version of an object that gives the stages the same answers.
func (s *Store) announceStatus(old, object model.Object) {
	switch after := object.(type) {
	case *model.Template:
		s.Invalidate(StatusTopic(after.Key))
	case *model.Work:
		before := old.(*model.Work)
		if before.Applied != after.Applied || before.AppliedMessage != after.AppliedMessage || before.Exchange != after.Exchange {
			s.Invalidate(StatusTopic(s.Reader().TemplateOf(after)))
		}
	}
}
