package bind

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// Draft is an object's binding with the writes that the stages have planned so far.
type Draft struct {
	// Key is that of the binding, whether or not it exists.
	Key      model.Key
	Template *model.Template
	// Current is the real binding, and Desired what the writes make of it. Either may be nil.
	Current, Desired *model.Binding
	Writes           []plan.Write
	// Changing is set if a write to the template or the binding's spec is due.
	// Edits wait for it before they reach Works.
	Changing bool
}

// Editable returns a copy of the desired binding, or a new one.
func (d Draft) Editable() *model.Binding {
	if d.Desired == nil {
		return newBinding(d.Key, d.Template)
	}
	return Editable(d.Desired)
}

// Edit returns the draft with a write that turns the binding into next, if the two differ.
func (d Draft) Edit(w plan.Write, next *model.Binding) Draft {
	if d.Desired == nil {
		w.Type, w.New = plan.CreateBinding, next
		d.Desired, d.Changing = next, true
		return d.Add(w)
	}
	sameSpec := SameSpec(d.Desired, next)
	if sameSpec && SameMetadata(d.Desired, next) {
		return d
	}
	w = w.Changing(d.Desired, next)
	d.Desired, d.Changing = next, d.Changing || !sameSpec
	return d.Add(w)
}

// Add returns the draft with a write that leaves the desired binding as it is.
func (d Draft) Add(w plan.Write) Draft {
	d.Writes = append(slices.Clip(d.Writes), w)
	return d
}
