package engine

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/state"
)

// tendIdle plans what is due for a binding that is not being rendered, so that
// neither its deletion nor its parents' hangs on a finalizer.
func (e *evaluation) tendIdle(b *state.Binding) {
	w, next := stock(ActionReleaseBinding, "%s is being deleted", b.Key), bind.Editable(b)
	if b.Terminating {
		e.dismantle(b, next)
	} else {
		w = stock(ActionUpdateBinding, "a parent no longer takes it along")
		// Nothing writes its Works, so after a move the old ones are all it has.
		if e.hasEveryWork(b) {
			e.removeSurplusWorks(b, false)
		}
		for _, entry := range b.Spec.RequiredBy {
			if parent := e.r.Binding(bind.ParentKey(entry)); parent != nil && !bind.Distributes(parent) {
				bind.Detach(next, parent.Key)
				w.Evidence = append(w.Evidence, parent.Key)
			}
		}
	}
	if !bind.SameSpec(b, next) || !bind.SameMetadata(b, next) {
		w.Old, w.New = b, next
		e.Writes = append(e.Writes, w)
	}
}

func (e *evaluation) hasEveryWork(b *state.Binding) bool {
	missing := util.ConvertToClusterNames(render.Targets(b.Spec.Clusters, b.Spec.RequiredBy))
	for _, work := range e.works {
		if work.BindingID() == b.ID() {
			missing.Delete(work.Cluster)
		}
	}
	return missing.Len() == 0
}

func (e *evaluation) dismantle(b, next *state.Binding) {
	if slices.Contains(b.Finalizers, bind.Finalizer(b.Key)) {
		remaining := len(e.Writes)
		for _, work := range e.works {
			if work.BindingID() == b.ID() && !work.Terminating {
				e.removeWork(stock(ActionDeleteWork, "%s is being deleted", b.Key), work, b.Key)
			}
		}
		if len(e.Writes) == remaining {
			bind.RemoveFinalizer(next, bind.Finalizer(b.Key))
		}
	}
	if e.mayReleaseDependencies(b) {
		bind.RemoveFinalizer(next, util.BindingDependenciesDistributorFinalizer)
	}
}

func (e *evaluation) removeWork(w Write, work *state.Work, evidence ...state.Key) {
	w.Cluster, w.Old, w.Evidence = work.Cluster, work, evidence
	e.Writes = append(e.Writes, w)
}

// listWorks shows the Works of an object that is not being rendered.
func (e *evaluation) listWorks() {
	for _, work := range e.works {
		if work.BindingID() != "" {
			e.addUnrendered(work, prism.WorkUnknown)
		}
	}
}

func (e *evaluation) addUnrendered(work *state.Work, workState prism.WorkState) {
	if work.Terminating {
		workState = prism.WorkRemoving
	}
	e.Copies = append(e.Copies, Copy{Cluster: work.Cluster, State: workState, Work: work})
}

func (e *evaluation) reportOrphans() {
	if e.Template == nil && e.Binding != nil {
		e.reach(prism.StateOrphaned)
		e.findings.Add(finding.TemplateGone, "%s is gone, but %s is still there. The garbage collector normally deletes it at once; otherwise delete it yourself.", e.Key, e.bindingKey)
	}
	for _, work := range e.works {
		id := work.BindingID()
		if id == "" || e.Binding != nil && id == e.Binding.ID() || e.r.HasBindingID(id) || e.r.Binding(work.BindingKey()) != nil {
			continue
		}
		e.reach(prism.StateOrphaned)
		if work.Terminating {
			e.findings.Add(finding.OrphanWork, "%s is being deleted. If this lasts, check that cluster %s is reachable.", work.Key, work.Cluster)
			continue
		}
		e.findings.Add(finding.OrphanWork, "%s names %s, which is gone, so nothing updates or removes the object in %s. Delete the Work, or run Prism with --delete-orphan-works.",
			work.Key, work.BindingKey(), work.Cluster)
		// The binding that is about to be made will adopt it.
		if e.holder != nil || len(e.parents) > 0 {
			continue
		}
		w := assist(ActionDeleteWork, prism.JobOrphans, "%s is gone", work.BindingKey())
		w.Wait, w.Repair = Grace, true
		if protected(e.Key) && !work.Preserve {
			e.preserveWork(w, work)
		} else {
			e.removeWork(w, work, work.BindingKey())
		}
	}
}
