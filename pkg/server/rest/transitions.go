package rest

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// since has, for each of a view's conditions, when it came to have its status, in Unix seconds. The engine has no
// clock, so 0 leaves the time that it gives.
type since [3]int64

// Redate serves a view with the transitions that are stored for it now.
func (r *Group) Redate(key model.Key) {
	r.dating.Lock()
	defer r.dating.Unlock()
	store, name := byScope(key, r.bindings, r.clusterBindings)
	if old := store.Get(name); old != nil {
		if b := r.dated(key, old.Value, old); b.since != old.Value.since {
			store.Put(name, b)
		}
	}
}

// dated prefers the stored times, which all replicas share, to those at which this one saw a change. old may be nil.
func (r *Group) dated(key model.Key, b binding, old *watchcache.Item[binding]) binding {
	if r.Transitions == nil {
		return b
	}
	stored := r.Transitions(key)
	for i, c := range b.view.Status.Conditions {
		same := slices.IndexFunc(stored, func(t archive.Transition) bool { return t.Type == c.Type && t.Status == c.Status })
		switch {
		case same >= 0:
			b.since[i] = max(stored[same].At, b.view.CreationTimestamp.Unix())
		case old != nil && old.Value.has(i, c):
			b.since[i] = old.Value.since[i]
		case old != nil || stored != nil:
			b.since[i] = time.Now().Unix()
		}
	}
	return b
}

func (b binding) has(i int, c metav1.Condition) bool {
	conditions := b.view.Status.Conditions
	return i < len(conditions) && conditions[i].Type == c.Type && conditions[i].Status == c.Status
}

// served returns a copy of the view's top level, with the times of its conditions.
func (b binding) served() prism.EffectiveBinding {
	view := *b.view
	view.Status.Conditions = slices.Clone(view.Status.Conditions)
	for i := range view.Status.Conditions {
		if b.since[i] != 0 {
			view.Status.Conditions[i].LastTransitionTime = metav1.Unix(b.since[i], 0)
		}
	}
	return view
}
