package engine

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/state"
)

// stock describes a write that Karmada makes, and Prism only in full mode.
func stock(actionType, format string, args ...any) Write {
	return Write{Action: prism.Action{Type: actionType, Mode: prism.ModeFull, Message: fmt.Sprintf(format, args...)}, Stock: true}
}

// assist describes a write that Karmada leaves undone.
func assist(actionType string, job prism.Job, format string, args ...any) Write {
	return Write{Action: prism.Action{Type: actionType, Mode: prism.ModeAssist, Job: job, Message: fmt.Sprintf(format, args...)}}
}

// settle is the wait of a write that Karmada's controllers may yet make.
func (e *evaluation) settle() Wait {
	if e.full() {
		return Now
	}
	return Settle
}

func normal(on *state.Meta, reason, message string) Event {
	reference := corev1.ObjectReference{APIVersion: on.APIVersion, Kind: on.Kind, Namespace: on.Namespace, Name: on.Name, UID: on.UID}
	return Event{On: reference, Type: corev1.EventTypeNormal, Reason: reason, Message: message}
}

// editable returns a copy of the binding as planned so far.
func (e *evaluation) editable() *state.Binding {
	if e.Desired == nil {
		return bind.Editable(bind.New(e.bindingKey, e.Template))
	}
	return bind.Editable(e.Desired)
}

// changeBinding plans the write that turns the binding into next, if they
// differ. Each write builds on the one before, but is a patch of its own, since
// the mode may allow one and not the other.
func (e *evaluation) changeBinding(w Write, next *state.Binding) {
	old := e.Desired
	sameSpec := old != nil && bind.SameSpec(old, next)
	if sameSpec && bind.SameMetadata(old, next) {
		return
	}
	if e.Desired = next; !sameSpec {
		e.unsettled = true
		e.reach(prism.StatePending)
	}
	if old == nil {
		w.Type, w.New = ActionCreateBinding, next
		e.Writes = append(e.Writes, w)
		return
	}
	earlier := slices.IndexFunc(e.Writes, func(w Write) bool { return w.New == state.Object(old) })
	switch {
	case earlier >= 0 && w.Wait == Now && e.Writes[earlier].Wait == Now && (e.full() || w.Stock && e.Writes[earlier].Stock):
		// One writer makes both, so it can save a request.
		merged := &e.Writes[earlier]
		merged.New, merged.Stock = next, merged.Stock && w.Stock
		merged.Events, merged.Evidence = append(merged.Events, w.Events...), append(merged.Evidence, w.Evidence...)
	case e.Binding != nil:
		w.Old, w.New = old, next
		e.Writes = append(e.Writes, w)
	}
}
