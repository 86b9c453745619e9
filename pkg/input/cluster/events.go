package cluster

import (
	"github.com/karmada-io/karmada/pkg/events"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// warningFeed follows the Warning Events. Answers do not wait for it: without it
// they only lack a cause.
func (s *Source) warningFeed() *feed {
	kind := model.Kind{GroupKind: store.EventKind, Version: "v1", Resource: "events", Namespaced: true}
	f := s.newFeed(kind, func(c change) {
		warnings := change{gone: c.gone}
		for _, event := range c.put {
			if warning := model.WarningOf(event.(*model.Template)); warning != nil {
				warnings.put = append(warnings.put, warning)
			}
		}
		s.update(warnings.apply)
	})
	f.fieldSelector = "type=" + corev1.EventTypeWarning
	return f
}

// syncFeed follows the Events in which Karmada says that a member took a Work.
func (s *Source) syncFeed() *feed {
	kind := model.Kind{GroupKind: model.SyncKind, Version: "v1", Resource: "events", Namespaced: true}
	f := s.newFeed(kind, func(c change) {
		s.update(func(st *store.Store) {
			for _, event := range c.put {
				st.NoteSync(event.(*model.SyncEvent))
			}
			if event, ok := c.final.(*model.SyncEvent); ok {
				st.ExpireSync(event)
			}
		})
	})
	f.fieldSelector = "reason=" + events.EventReasonSyncWorkloadSucceed + ",involvedObject.kind=" + karmada.KindWork
	// There can be one for every Work, and the store tells what is news.
	f.known = nil
	return f
}
