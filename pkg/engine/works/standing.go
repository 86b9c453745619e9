package works

import (
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Follow returns the writes by which Works follow a binding as it is stored, given the rendering of that.
// Karmada's binding controller does so whatever its detector is up to: for a new schedule or
// override, and not for an edit of the template, which would get round a quota.
// runsTemplate says that a Work has the present template.
func Follow(r *store.Reader, in Input, b *model.Binding) (writes []plan.Write, runsTemplate bool) {
	// Compare or Idle removes surplus Works, but Idle not before the new ones are there, and a direct purge must come first.
	removes := in.Decision.ToRender() == nil && !hasEveryWork(in.Subject, b) &&
		!slices.ContainsFunc(in.Rendering.Shown, func(t render.Target) bool { return t.Variant.Err != nil })
	stored := in.Decision.AsStored(in.Subject.Template)
	in.Decision, in.standing = &stored, true
	c := Compare(r, in)
	writes = slices.DeleteFunc(c.Writes, func(w plan.Write) bool {
		return w.By == plan.Nobody || !removes && (w.Type == plan.DeleteWork || w.Type == plan.PreserveWork)
	})
	return writes, slices.ContainsFunc(c.Copies, func(c Copy) bool { return c.State == prism.WorkRendered })
}

// overrideEdited reports whether one of a copy's overrides was written or deleted after the template. If none was,
// other overrides apply only because labels have changed, of which Karmada's binding controller does not hear.
func (x comparer) overrideEdited(c Copy) bool {
	t, keys := x.Subject.Template, c.RecordedOverrides(x.Subject.Key, x.Choice)
	for _, step := range c.Variant.Steps {
		keys = append(keys, step.Policy.Key)
	}
	return slices.ContainsFunc(keys, func(key model.Key) bool {
		p := x.reader.Policy(key)
		// After a restart the template's version may be that of a later status, and only the times tell.
		return p == nil || p.ChangedAt > t.ChangedAt || t.WrittenAt > 0 && p.WrittenAt > t.WrittenAt
	})
}

// setByOverride reports whether an override writes a path, in the copy's Work or in its rendering.
func setByOverride(c Copy, path string) bool {
	return slices.ContainsFunc(karmada.OverrideAnnotations, func(key string) bool {
		return strings.Contains(c.Work.Annotations.Get(key)+c.Variant.Annotations.Get(key), `"path":"`+path+`"`)
	})
}
