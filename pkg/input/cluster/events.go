package cluster

import (
	"github.com/karmada-io/karmada/pkg/events"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// warningFeed follows the Warning Events. Answers do not wait for it: without it
// they only lack a cause.
func (s *Source) warningFeed() *feed {
	kind := state.Kind{GroupKind: state.EventKind, Version: "v1", Resource: "events", Namespaced: true}
	f := s.newFeed(kind, func(c change) {
		warnings := change{gone: c.gone}
		for _, event := range c.put {
			if warning := state.WarningOf(event.(*state.Template)); warning != nil {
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
	kind := state.Kind{GroupKind: state.SyncKind, Version: "v1", Resource: "events", Namespaced: true}
	f := s.newFeed(kind, func(c change) {
		s.update(func(store *state.Store) {
			for _, event := range c.put {
				store.NoteSync(event.(*state.SyncEvent))
			}
			if event, ok := c.final.(*state.SyncEvent); ok {
				store.ExpireSync(event)
			}
		})
	})
	f.fieldSelector = "reason=" + events.EventReasonSyncWorkloadSucceed + ",involvedObject.kind=" + karmada.KindWork
	// There can be one for every Work, and the store tells what is news.
	f.known = nil
	return f
}
