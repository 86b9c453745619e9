package plan

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Mode is --reconcile, with the flags that narrow it. The zero value observes.
type Mode struct {
	Name prism.Mode
	// Jobs limits assist to these jobs. Nil means all.
	Jobs []string
	// Namespaces limits assist to objects in them. Empty means all objects.
	Namespaces        []string
	DeleteOrphanWorks bool
	// AllowUnsupported lets Prism write for objects with fields that it does not know, and on a Karmada that is too old.
	AllowUnsupported bool
}

// Full reports whether Prism runs in place of Karmada's binding controllers.
func (m Mode) Full() bool { return m.Name == prism.ModeFull }

// Allows reports whether Prism makes a write that is planned for subject.
func (m Mode) Allows(w *Write, subject model.Key) bool {
	switch {
	case w.By == Nobody, w.Job == prism.JobOrphans && !m.DeleteOrphanWorks:
		return false
	case m.Full():
		return true
	}
	assists := m.Name == prism.ModeAssist && (w.By == Assist || w.By == KarmadaOrAssist)
	return assists && m.Does(w.Job) && (len(m.Namespaces) == 0 || slices.Contains(m.Namespaces, subject.Namespace))
}

// Does reports whether a job is among the mode's.
func (m Mode) Does(job prism.Job) bool { return m.Jobs == nil || slices.Contains(m.Jobs, string(job)) }
