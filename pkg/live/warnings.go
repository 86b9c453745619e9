package live

import (
	corev1 "k8s.io/api/core/v1"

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
