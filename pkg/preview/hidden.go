package preview

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

// The code here keeps an answer from telling anything of the objects that its caller may not get.

// hideOverridden takes out the hidden objects that a changed override selects. Whether the override
// changes one, or fails on it, would confirm a guess at its content.
func (q *request) hideOverridden(before, after *views.Views, evaluated map[state.Key]*engine.Result) {
	if q.may == nil {
		return // Nothing is hidden, as from the webhook, whose time is short.
	}
	changed := q.changed()
	selected := func(v *views.Views, result *engine.Result) bool {
		return result != nil && slices.ContainsFunc(v.TemplateOf(result).Overrides, func(key state.Key) bool { return changed[key] })
	}
	for _, key := range sorted(evaluated) {
		if (selected(before, before.Result(key)) || selected(after, evaluated[key])) && !q.visible(key) {
			q.noteHidden(key)
			delete(evaluated, key)
		}
	}
}

// visibleOf returns the effects that the caller may see. It says that there are others only where the
// caller's views show those objects anyway. Elsewhere it says that there may be, whether or not there are.
func (q *request) visibleOf(effects []*effect) []*effect {
	const unseen = "What these do to objects that you may not get is left out"
	for _, key := range sorted(q.named) {
		if !q.seesViews(key.Namespace) {
			q.leaveOut(key, unseen)
		}
	}
	if q.switches && !q.seesViews("") {
		q.leaveOut(state.Key{Kind: "mode", Name: string(q.mode.Name)}, unseen)
	}
	return slices.DeleteFunc(effects, func(e *effect) bool {
		hidden := !q.visible(e.key)
		if hidden {
			q.noteHidden(e.key)
		}
		return hidden
	})
}

func (q *request) noteHidden(key state.Key) {
	const hidden = "May be affected too, and left out, as you may not get them"
	if key.Namespace != "" && q.seesViews(key.Namespace) {
		q.leaveOut(state.Key{Kind: "objects in", Name: key.Namespace}, hidden)
	} else if q.seesViews("") {
		q.leaveOut(state.Key{Kind: "objects in", Name: "no namespace"}, hidden)
	}
}

func (q *request) seesViews(namespace string) bool {
	return q.may.Allows(state.Key{Group: prism.GroupName, Kind: "EffectiveBinding", Namespace: namespace})
}
