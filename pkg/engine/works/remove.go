package works

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/util"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// removeSurplus returns the Works in clusters that a binding has left, and the
// writes that delete them. It also flags the Works that a cleanup must preserve.
func removeSurplus(mode plan.Mode, s store.Subject, b *model.Binding, preserved guard.Preserved) ([]*model.Work, []plan.Write) {
	var surplus []*model.Work
	var writes []plan.Write
	wanted := karmada.KeptClusters(b.Spec)
	for _, work := range s.WorksOf(b) {
		switch {
		case work.Terminating:
		case !wanted.Has(work.Cluster):
			surplus = append(surplus, work)
			writes = append(writes, remove(mode, b, work, b.Preserves(), "no longer targets the cluster"))
		case !work.Preserve && preserved.Has(b, work.Cluster):
			w := plan.ByAssist(plan.PreserveWork, prism.JobCleanup, "a cleanup must leave the object in the cluster")
			writes = append(writes, Preserving(w, work))
		}
	}
	return surplus, writes
}

// remove returns the next step in deleting a Work. If its binding came to preserve
// objects while Prism was away, the Work must first say so too.
func remove(mode plan.Mode, b *model.Binding, work *model.Work, preserves bool, why string) plan.Write {
	if mode.Full() && preserves && !work.Preserve {
		return Preserving(plan.ByFull(plan.PreserveWork, "%s %s, and members keep its objects", b.Key, why), work)
	}
	w := plan.ByKarmada(plan.DeleteWork, "%s %s", b.Key, why).Changing(work, nil)
	w.Evidence = []model.Key{b.Key}
	return w
}

// Preserving returns w as the write that makes a Work leave its object behind.
func Preserving(w plan.Write, work *model.Work) plan.Write {
	preserved := *work
	preserved.Preserve = true
	w.Type = plan.PreserveWork
	return w.Changing(work, &preserved)
}

// Idle plans what is due for the bindings that are not being rendered, so that
// neither their deletion nor their parents' hangs on a finalizer.
func Idle(r *store.Reader, in Input) Comparison {
	var c Comparison
	for _, b := range in.Subject.Bindings {
		switch {
		case b == in.Decision.Current && in.Decision.ToRender() != nil:
		case b.Terminating:
			writes, findings := dismantle(r, in, b)
			c.Writes, c.Findings = append(c.Writes, writes...), append(c.Findings, findings...)
		default:
			// If its Works cannot be written, then after a move the old ones are all that it has.
			if hasEveryWork(in.Subject, b) {
				surplus, writes := removeSurplus(in.Mode, in.Subject, b, in.Preserved)
				c.Surplus, c.Writes = append(c.Surplus, surplus...), append(c.Writes, writes...)
			}
			c.Writes = append(c.Writes, leaveParents(r, in.Gates, b)...)
		}
	}
	return c
}

func hasEveryWork(s store.Subject, b *model.Binding) bool {
	missing := util.ConvertToClusterNames(b.Targets(b.Spec.Clusters))
	for _, work := range s.WorksOf(b) {
		missing.Delete(work.Cluster)
	}
	return missing.Len() == 0
}

func leaveParents(r *store.Reader, gates karmada.Gates, b *model.Binding) []plan.Write {
	if !gates.Enabled(karmada.PropagateDeps) {
		return nil
	}
	w, next := plan.ByKarmada(plan.UpdateBinding, "a parent no longer takes it along"), bind.Editable(b)
	for _, entry := range b.Spec.RequiredBy {
		if parent := r.Binding(model.ParentKey(entry)); parent != nil && !parent.Distributes() {
			depend.Detach(next, parent.Key)
			w.Evidence = append(w.Evidence, parent.Key)
		}
	}
	if len(w.Evidence) == 0 {
		return nil
	}
	return []plan.Write{w.Changing(b, next)}
}

// dismantle deletes the Works of a binding that is being deleted, and then its finalizers.
func dismantle(r *store.Reader, in Input, b *model.Binding) ([]plan.Write, finding.List) {
	var writes []plan.Write
	next := bind.Editable(b)
	if slices.Contains(b.Finalizers, bind.Finalizer(b.Key)) {
		for _, work := range in.Subject.WorksOf(b) {
			if !work.Terminating {
				writes = append(writes, remove(in.Mode, b, work, guard.Preserves(r, b), "is being deleted"))
			}
		}
		if len(writes) == 0 {
			bind.RemoveFinalizer(next, bind.Finalizer(b.Key))
		}
	}
	distributing := in.Gates.Enabled(karmada.PropagateDeps)
	if distributing && depend.MayRelease(r, b) {
		bind.RemoveFinalizer(next, util.BindingDependenciesDistributorFinalizer)
	}
	if len(next.Finalizers) < len(b.Finalizers) {
		return append(writes, plan.ByKarmada(plan.ReleaseBinding, "%s is being deleted", b.Key).Changing(b, next)), nil
	}
	if distributing || len(writes) > 0 || !slices.Contains(b.Finalizers, util.BindingDependenciesDistributorFinalizer) {
		return writes, nil
	}

	// The finalizer dates from a time when Karmada or Prism distributed dependencies.
	bind.RemoveFinalizer(next, util.BindingDependenciesDistributorFinalizer)
	w := plan.ByAssist(plan.ReleaseBinding, prism.JobCleanup, "with PropagateDeps off, nobody else removes its finalizer")
	w.Wait = plan.Settle
	blocked := finding.DeletionBlocked.On(b).At("metadata.finalizers").Says(
		"{object} cannot be deleted: with PropagateDeps off, Karmada does not remove the finalizer %s. "+
			"Run Prism in assist mode, or remove it by hand.", util.BindingDependenciesDistributorFinalizer)
	return []plan.Write{w.Changing(b, next)}, finding.List{blocked}
}
