package works

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/state"
)

// Follow returns the writes by which Works follow a binding as it is stored, given the rendering of that.
// Karmada's binding controller does so whatever its detector is up to: for a new schedule or
// override, and not for an edit of the template, which would get round a quota.
func Follow(r *state.Reader, in Input, b *state.Binding) []plan.Write {
	interim := in.Decision.Changing
	// Compare or Idle removes surplus Works, but Idle not before the new ones are there, and a direct purge must come first.
	removes := in.Decision.ToRender() == nil && !hasEveryWork(in.Subject, b) &&
		!slices.ContainsFunc(in.Rendering.Shown, func(t render.Target) bool { return t.Variant.Err != nil })
	in.Decision = &bind.Decision{Draft: bind.Draft{Key: b.Key, Template: in.Subject.Template, Current: b, Desired: b}, Usable: true, Frozen: true}
	writes := slices.DeleteFunc(Compare(r, in).Writes, func(w plan.Write) bool {
		return w.By == plan.Nobody || !removes && (w.Type == plan.DeleteWork || w.Type == plan.PreserveWork)
	})
	for i := range writes {
		writes[i].Interim = interim
	}
	return writes
}
