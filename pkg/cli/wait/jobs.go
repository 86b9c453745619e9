package wait

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

var jobKind = schema.GroupKind{Group: "batch", Kind: "Job"}

// finishedJobs holds the views with which Jobs reached the goal. Their ttlSecondsAfterFinished may delete them while
// the wait goes on.
type finishedJobs map[model.Key]*prism.EffectiveBinding

// note takes in how an object stands by a current view. A Job that falls behind has to finish again.
func (f finishedJobs) note(item *Item, view *prism.EffectiveBinding) {
	switch {
	case item.madeAnew:
		delete(f, item.Key)
	case item.Key.GroupKind() != jobKind || view == nil || view.Status.Observed == nil:
	case item.Standing == Reached:
		f[item.Key] = view
	default:
		delete(f, item.Key)
	}
}

// needed reports whether a finished Job took an object along.
func (f finishedJobs) needed(key model.Key) bool {
	for _, view := range f {
		if slices.ContainsFunc(view.Status.Dependencies, func(d prism.Dependency) bool {
			return model.KeyFor(d.Resource) == key
		}) {
			return true
		}
	}
	return false
}
