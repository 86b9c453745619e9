// Package plan describes the writes that the stages ask for, puts them in order,
// and says which of them a reconcile mode makes.
package plan

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Write is one planned change to one object. A result's writes are made in
// order. After a refusal only Works and Interim writes are made, and Works of different
// clusters are independent of each other.
type Write struct {
	// Type is one of the constants below, and Message says why the write is due.
	Type, Message string
	// Cluster is that of the Work that is written, if one is.
	Cluster string
	By      Maker
	// Job is the job of assist that covers the write, if assist makes it.
	Job   prism.Job
	Wait  Wait
	Brake Brake
	// Interim marks a write that follows the stored binding while a change of that is due. It is
	// made only if the change is not: otherwise its object would be written twice.
	Interim bool
	// Old is the object as the store has it, nil for a create. New is a
	// *model.Template, *model.Binding or *model.Work, nil for a delete. Of a
	// template only labels and annotations change; of the others, also
	// finalizers, owners and spec.
	Old, New model.Object
	// Evidence lists the objects that the write rests on. Before it is made, the
	// live API must show each just as the store has it, or also lack it.
	Evidence []model.Key
	// Events are those that Karmada's controllers emit along with this write.
	Events []Event
	// Leaves are the objects that stay in members, unmanaged, once the write is made.
	Leaves []LeftBehind
}

// Types of writes.
const (
	Claim           = "Claim"
	ReleaseClaim    = "ReleaseClaim"
	CreateBinding   = "CreateBinding"
	UpdateBinding   = "UpdateBinding"
	RecordPolicy    = "RecordPolicy"
	InheritSettings = "InheritSettings"
	Reschedule      = "Reschedule"
	StartCleanup    = "StartCleanup"
	DetachBinding   = "DetachBinding"
	DemoteBinding   = "DemoteBinding"
	DeleteBinding   = "DeleteBinding"
	ReleaseBinding  = "ReleaseBinding"
	CreateWork      = "CreateWork"
	UpdateWork      = "UpdateWork"
	PreserveWork    = "PreserveWork"
	DeleteWork      = "DeleteWork"
)

// Maker says who makes a write. Full mode makes all but Nobody's.
type Maker int

// Values of Maker.
const (
	// Nobody makes the write until something else prompts Karmada: it is that of
	// a Work which Karmada leaves as it is on purpose.
	Nobody Maker = iota
	// Karmada makes the write, and full mode in its place.
	Karmada
	// KarmadaOrAssist means that assist makes the write if Karmada misses it.
	KarmadaOrAssist
	// Assist makes a write that Karmada leaves undone.
	Assist
	// Full makes a write that Karmada has no need of.
	Full
)

// Wait says how long a write must have been due before it is made.
type Wait int

// Values of Wait.
const (
	Now Wait = iota
	// Settle is --settle-time, in which Karmada may make the write itself.
	Settle
	// Grace is --cleanup-grace-period.
	Grace
)

// Brake says how a write counts towards --max-pending-repairs.
type Brake int

// Values of Brake.
const (
	Unbraked Brake = iota
	// Rewrite changes a Work beside Karmada's binding controller.
	Rewrite
	// Removal can take an object out of a cluster that Karmada would leave it in.
	Removal
)

// ByKarmada starts a write of Karmada's routine.
func ByKarmada(writeType, format string, args ...any) Write {
	return Write{Type: writeType, By: Karmada, Message: fmt.Sprintf(format, args...)}
}

// ByAssist starts a write that Karmada leaves undone.
func ByAssist(writeType string, job prism.Job, format string, args ...any) Write {
	return Write{Type: writeType, By: Assist, Job: job, Message: fmt.Sprintf(format, args...)}
}

// ByFull starts a write that only full mode makes.
func ByFull(writeType, format string, args ...any) Write {
	return Write{Type: writeType, By: Full, Message: fmt.Sprintf(format, args...)}
}

// Guarded returns the write with the grace period and the brake. Every write of
// Prism's own that can take an object out of a cluster must pass through here.
func (w Write) Guarded() Write {
	w.Wait, w.Brake = Grace, Removal
	return w
}

// Changing returns the write as one that turns old into updated.
func (w Write) Changing(old, updated model.Object) Write {
	w.Old, w.New = old, updated
	if work, ok := cmp.Or(old, updated).(*model.Work); ok {
		w.Cluster = work.Cluster
	}
	return w
}

// Target returns the metadata of the object that is written.
func (w *Write) Target() *model.Meta { return cmp.Or(w.Old, w.New).Metadata() }

// Stock reports whether Karmada's controllers make the write by themselves.
func (w *Write) Stock() bool { return w.By == Karmada || w.By == KarmadaOrAssist }

// Action returns the write as a view shows it.
func (w *Write) Action() prism.Action {
	action := prism.Action{Type: w.Type, Mode: prism.ModeFull, Cluster: w.Cluster, Message: w.Message, Guarded: w.Brake == Removal}
	if w.By == Assist || w.By == KarmadaOrAssist {
		action.Mode, action.Job = prism.ModeAssist, w.Job
	}
	return action
}

// Event is one of Karmada's routine Events.
type Event struct {
	On                    *model.Meta
	Type, Reason, Message string
}

// NormalEvent returns an Event of type Normal.
func NormalEvent(on *model.Meta, reason, message string) Event {
	return Event{On: on, Type: corev1.EventTypeNormal, Reason: reason, Message: message}
}

// EventTarget names the object that an Event is about.
func EventTarget(m *model.Meta) corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: m.APIVersion, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name, UID: m.UID}
}
