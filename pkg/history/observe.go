package history

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func (r *Recorder) observe(c memo.Change, now time.Time) {
	before, after := statusOf(c.Old), statusOf(c.New)
	var likely, possible causes
	var stepped, takesBack bool
	e := r.episodes[c.Key]
	for _, edit := range c.Edits {
		own := isAbout(c, edit)
		stepped = stepped || own && karmadaWrites(cmp.Or(edit.New, edit.Old))
		takesBack = takesBack || own && e != nil && e.takenBackBy(edit, r.known[c.Key])
		switch cause := r.causeOf(edit, now); {
		case cause == nil || !own && !cause.isShownWith(c.Key) || own && isListing(c, edit):
		case bearsOn(c, cause, own, edit):
			likely = likely.with(cause)
		case before != after || own || cause.isOfCluster():
			possible = possible.with(cause)
		}
	}

	routine := before == after && !stepped || c.StatusOnly && before.State == after.State && before.Health == after.Health && !flipped(before, after)
	if e == nil && (routine || untouched(before) && untouched(after) && r.known[c.Key] == nil) {
		return
	}
	// The next edit may come before a settled object has been quiet for long. It must not share the last one's entry.
	if takesBack || e != nil && len(likely) > 0 && len(e.likely) > 0 && !busy(e.result) {
		r.end(e, now)
		e = nil
	}
	if e == nil || !routine {
		e = r.episodeOf(c.Key, c.New, now)
	}
	e.result, e.outdated = c.New, false
	e.likely, e.possible = e.likely.with(likely...), e.possible.with(possible...)
	if before != after {
		e.noteView(before, after, now)
	}
	for _, edit := range c.Edits {
		e.noteStep(c, edit)
	}
}

// causeOf works an edit out once, however many objects it reaches.
func (r *Recorder) causeOf(edit *store.Edit, now time.Time) *cause {
	c, known := edit.Memo.(*cause)
	if !known {
		if c = causeOf(edit, now); c != nil {
			r.origins.note(c, edit)
			r.authors.confirm(c)
		}
		edit.Memo = c
	}
	return c
}

// takenBackBy reports whether an object's own edit removes a Work that came in this episode, and so would leave no trace of it.
func (e *episode) takenBackBy(edit *store.Edit, known *archive.Baseline) bool {
	if operationOf(edit) != prism.OperationDeleted {
		return false
	}
	isNew := func(cluster string) bool {
		return e.rewritten.Has(cluster) && (known == nil || describe.In(known.Standing, cluster) == nil)
	}
	if work, ok := edit.Old.(*model.Work); ok {
		return isNew(work.Cluster)
	}
	return slices.ContainsFunc(e.rewritten.UnsortedList(), isNew)
}

// isListing reports whether an object's own edit is only Prism's first sight of its template.
func isListing(c memo.Change, edit *store.Edit) bool {
	_, isTemplate := edit.New.(*model.Template)
	return isTemplate && edit.Old == nil && unseen(c.Old)
}

// isAbout reports whether an edit is of the changed object's template, binding or Works.
func isAbout(c memo.Change, edit *store.Edit) bool {
	object := cmp.Or(edit.New, edit.Old)
	if subject, ok := model.SubjectOf(object); ok && subject == c.Key {
		return true
	}
	work, isWork := object.(*model.Work)
	binding := cmp.Or(c.New, c.Old).Binding
	return isWork && binding != nil && work.BindingID() == binding.ID()
}

// bearsOn reports whether an edit is a likely cause of whatever becomes of the object.
func bearsOn(c memo.Change, cause *cause, own bool, edit *store.Edit) bool {
	switch object := cmp.Or(edit.New, edit.Old).(type) {
	case *model.Policy:
		return holds(c.Old, object.Key) || holds(c.New, object.Key)
	case *model.Cluster:
		return !reflect.DeepEqual(targetIn(statusOf(c.Old), object.Name), targetIn(statusOf(c.New), object.Name))
	case *model.Template:
		return own
	}
	return own && !cause.anonymous
}

// holds reports whether a policy holds or changes an object, or still shows in its Works.
func holds(result *engine.Result, policy model.Key) bool {
	if result != nil {
		for _, relation := range result.Relations.Own {
			if relation.Policy == policy && (relation.Held || relation.Lingers) {
				return true
			}
		}
	}
	return false
}

func targetIn(s *prism.EffectiveBindingStatus, cluster string) *prism.TargetCluster {
	if i, found := slices.BinarySearchFunc(s.Clusters, cluster, func(c prism.TargetCluster, name string) int { return cmp.Compare(c.Name, name) }); found {
		return &s.Clusters[i]
	}
	return nil
}

func flipped(before, after *prism.EffectiveBindingStatus) bool {
	for _, condition := range after.Conditions {
		if !meta.IsStatusConditionPresentAndEqual(before.Conditions, condition.Type, condition.Status) {
			return true
		}
	}
	return false
}

func (e *episode) noteView(before, after *prism.EffectiveBindingStatus, now time.Time) {
	for _, condition := range after.Conditions {
		// What flips while Prism is still reading an object is Prism's own knowledge.
		if e.unwatched == nil && !meta.IsStatusConditionPresentAndEqual(before.Conditions, condition.Type, condition.Status) {
			e.flips[condition.Type] = now.Unix()
		}
	}
	for i := range after.Clusters {
		c := &after.Clusters[i]
		if old := targetIn(before, c.Name); old != nil && (old.Health != c.Health || (old.Work == prism.WorkApplyFailed) != (c.Work == prism.WorkApplyFailed)) {
			e.reported.Insert(c.Name)
		}
	}
}
