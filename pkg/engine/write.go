package engine

import (
	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
)

// Write is one planned change to one object. A result's writes are made in
// order, and a failure ends the round; Works of different clusters are
// independent of each other.
type Write struct {
	// Action is what the views show. An empty Mode marks a write that nobody
	// makes unprompted: that of a Work which Karmada holds back on purpose.
	prism.Action
	// Stock is true if Karmada's controllers make this write by themselves.
	Stock bool
	Wait  Wait
	// Repair is true if the write counts towards --max-pending-repairs.
	Repair bool
	// Old is the object as the store has it, nil for a create. New is a
	// *state.Template, *state.Binding or *state.Work, nil for a delete. Of a
	// template only labels and annotations change; of the others, also
	// finalizers, owners and spec.
	Old, New state.Object
	// Evidence lists the objects that a destructive write rests on. Before it is
	// made, the live API must show each just as the store has it, or also lack it.
	Evidence []state.Key
	// Events are those that Karmada's controllers emit along with this write.
	Events []Event
}

// Wait says how long a write must have been due before it is made.
type Wait int

// Values of Wait.
const (
	Now Wait = iota
	// Settle gives Karmada time to make the write itself.
	Settle
	// Grace is --cleanup-grace-period.
	Grace
)

// Event is one of Karmada's routine Events.
type Event struct {
	On                    corev1.ObjectReference
	Type, Reason, Message string
}

// Types of actions.
const (
	ActionClaim          = "Claim"
	ActionReleaseClaim   = "ReleaseClaim"
	ActionCreateBinding  = "CreateBinding"
	ActionUpdateBinding  = "UpdateBinding"
	ActionRecordPolicy   = "RecordPolicy"
	ActionInherit        = "InheritSettings"
	ActionStartCleanup   = "StartCleanup"
	ActionDemoteBinding  = "DemoteBinding"
	ActionDeleteBinding  = "DeleteBinding"
	ActionReleaseBinding = "ReleaseBinding"
	ActionCreateWork     = "CreateWork"
	ActionUpdateWork     = "UpdateWork"
	ActionPreserveWork   = "PreserveWork"
	ActionDeleteWork     = "DeleteWork"
)

// Target returns the metadata of the object that is written.
func (w *Write) Target() *state.Meta {
	if w.Old != nil {
		return w.Old.Metadata()
	}
	return w.New.Metadata()
}
