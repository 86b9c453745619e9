package engine

import (
	"errors"
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/karmada-io/karmada/pkg/util/names"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/state"
)

// planWorks renders every cluster's manifest and holds it against the Work.
func (e *evaluation) planWorks() {
	e.targets = render.Targets(e.schedule(), e.Desired.Spec.RequiredBy)
	renderer := e.renderer(e.r, e.Result)
	renderer.Previous = e.memo.variants
	for _, target := range e.targets {
		e.Copies = append(e.Copies, e.renderCopy(renderer, target))
	}
	e.memo.variants = renderer.Variants

	var rescheduled, purging bool
	if e.Binding != nil {
		rescheduled, purging = e.removeSurplusWorks(e.Binding, !e.held)
	}
	prompted := e.held && (rescheduled || slices.ContainsFunc(e.Copies, e.promptsRendering))
	writable := e.writableTargets(purging)
	for i := range e.Copies {
		if c := &e.Copies[i]; c.State == "" {
			e.judge(c, writable[c.target], prompted)
		}
	}
	e.listOtherWorks()
	e.reportCopies()
}

// schedule returns the binding's own clusters.
func (e *evaluation) schedule() []workv1alpha2.TargetCluster {
	actual := e.Desired.Spec.Clusters
	if e.Desired.Spec.Placement == nil {
		return actual
	}
	placement := place.Plan(e.r, e.Binding, e.Desired)
	e.status.RejectedClusters = placement.Rejected
	switch {
	case e.holder == nil && placement.Predicted:
		// The scheduler takes no interest in a binding without a claim.
		return actual
	case placement.Failure != "":
		e.fail()
		e.findings.Add(finding.Unschedulable, "%s cannot be scheduled: %s. See the rejected clusters, and widen the placement or mend the clusters.", e.Key, strings.TrimSuffix(placement.Failure, "."))
		return actual
	case placement.Waiting != "":
		if e.Desired.Spec.SchedulingSuspended() {
			e.reach(prism.StateSuspended)
		}
		e.findings.Add(finding.SchedulingWaits, "%s waits to be scheduled: %s.", e.Key, strings.TrimSuffix(placement.Waiting, "."))
		if e.reach(prism.StatePending); len(actual) > 0 {
			return actual
		}
	}
	if e.status.Predicted = placement.Predicted; placement.Predicted {
		e.reach(prism.StatePending)
	}
	return placement.Clusters
}

// fail marks a failure that keeps the Works from being as they should.
func (e *evaluation) fail() {
	e.reach(prism.StateFailed)
	e.unrendered = true
}

func (e *evaluation) renderCopy(renderer *render.Renderer, target workv1alpha2.TargetCluster) Copy {
	v := renderer.For(target)
	c := Copy{Cluster: target.Name, target: target, variant: v}
	for _, step := range v.Steps {
		c.Overrides = append(c.Overrides, prism.AppliedOverride{Policy: step.Policy.Ref(), Rule: int32(step.Rule)})
	}
	name := v.WorkName
	if name == "" {
		name = names.GenerateWorkName(e.Key.Kind, e.Key.Name, e.Key.Namespace)
	}
	c.Work = e.r.Work(state.WorkKey(names.GenerateExecutionSpaceName(target.Name), name))
	// An override can rename the manifest, and so aim at another object's Work.
	foreign := c.Work != nil && c.Work.Subject != e.Key && (c.Work.BindingID() == "" || c.Work.BindingID() != e.Desired.ID())
	if foreign {
		c.Work = nil
	}
	var interpreterError *render.InterpreterError
	switch {
	case errors.As(v.Err, &interpreterError):
		c.State, c.Err = prism.WorkUnknown, v.Err.Error()
		e.interpreterFailed("replicas per cluster", v.Err)
	case v.Err != nil:
		c.State, c.Err = prism.WorkRenderFailed, v.Err.Error()
		e.fail()
	case foreign:
		c.State, c.Err = prism.WorkRenderFailed, "the Work's name belongs to another object"
		e.fail()
	case c.Work != nil && c.Work.Terminating:
		c.State = prism.WorkRemoving
		e.reach(prism.StatePending)
	case c.Work != nil && c.Work.BindingID() != e.Desired.ID() && c.Work.BindingID() != "" && e.r.HasBindingID(c.Work.BindingID()):
		// Another binding has this Work, and taking it would start a fight.
		c.State = prism.WorkHeld
		e.unrendered = true
	case c.Work != nil:
		c.paths = e.differences(&c)
	}
	return c
}

// writableTargets are those on which the real binding and the prediction agree.
// The others wait for the binding or the scheduler.
func (e *evaluation) writableTargets(purging bool) map[workv1alpha2.TargetCluster]bool {
	// A Job's completions are split over all of its clusters at once.
	if e.Binding == nil || e.unsettled || purging || e.status.Predicted && e.Key.Kind == util.JobKind {
		return nil
	}
	writable := make(map[workv1alpha2.TargetCluster]bool, len(e.targets))
	for _, target := range render.Targets(e.Binding.Spec.Clusters, e.Binding.Spec.RequiredBy) {
		writable[target] = true
	}
	return writable
}

// removeSurplusWorks deletes the Works in clusters that a binding has left. It
// reports whether there are any, and whether rendering must wait for them to go.
func (e *evaluation) removeSurplusWorks(b *state.Binding, followsEdits bool) (surplus, purging bool) {
	wanted, purged := helper.ObtainBindingSpecExistingClusters(b.Spec), helper.ObtainClustersWithPurgeModeDirectly(b.Spec)
	for _, work := range e.works {
		if work.BindingID() != b.ID() {
			continue
		}
		purging = purging || purged.Has(work.Cluster)
		if !wanted.Has(work.Cluster) && !work.Terminating {
			surplus = true
			e.removeWork(stock(ActionDeleteWork, "%s no longer targets the cluster", b.Key), work, b.Key)
			e.reportSurplusWork(b, work, followsEdits)
		} else if wanted.Has(work.Cluster) && !work.Preserve && !work.Terminating && e.cleanupPreserves(b, work.Cluster) {
			e.preserveWork(assist(ActionPreserveWork, prism.JobCleanup, "a cleanup must leave the object in the cluster"), work)
		}
	}
	return surplus, purging
}

// judge finds the state of a rendered copy and plans its write.
func (e *evaluation) judge(c *Copy, writable, prompted bool) {
	switch {
	case c.Work != nil && len(c.paths) == 0:
		c.State = e.delivery(c)
		return
	case c.Work == nil:
		c.State = prism.WorkMissing
		e.reach(prism.StatePending)
	case e.held:
		c.State = prism.WorkHeld
		e.unrendered = true
	case !writable:
		c.State = prism.WorkOutdated
		e.reach(prism.StatePending)
	default:
		c.State = prism.WorkDrifted
		e.reach(prism.StateDrifted)
		e.missedEdit = e.missedEdit || e.betraysEdit(c)
	}
	if writable {
		e.writeWork(c, prompted)
	}
}

func (e *evaluation) delivery(c *Copy) prism.WorkState {
	switch {
	case c.Work.Suspended:
		return prism.WorkSuspended
	case c.Work.Applied == metav1.ConditionTrue:
		return prism.WorkApplied
	case c.Work.Applied == metav1.ConditionFalse:
		e.reach(prism.StateFailed)
		if c.Err = withoutValues(c.Work.AppliedMessage); e.Key.Group == "" && e.Key.Kind == util.SecretKind {
			c.Err = "the member refused it; the Work's Applied condition has the cause"
		}
		return prism.WorkApplyFailed
	}
	return prism.WorkRendered
}

// listOtherWorks shows the Works outside the targets.
func (e *evaluation) listOtherWorks() {
	if len(e.works) == 0 {
		return
	}
	targeted, kept := util.ConvertToClusterNames(e.targets), helper.ObtainBindingSpecExistingClusters(e.Desired.Spec)
	for _, work := range e.works {
		evicting := slices.ContainsFunc(e.Desired.Spec.GracefulEvictionTasks, func(task workv1alpha2.GracefulEvictionTask) bool { return task.FromCluster == work.Cluster })
		switch {
		case targeted.Has(work.Cluster) || work.BindingID() == "":
		case work.BindingID() != e.Desired.ID():
			e.addUnrendered(work, prism.WorkHeld)
		case evicting && kept.Has(work.Cluster):
			e.addUnrendered(work, prism.WorkEvicting)
		default:
			e.addUnrendered(work, prism.WorkRemoving)
			e.reach(prism.StatePending)
		}
	}
}

// reportCopies adds one finding for each trouble, with the clusters that have it.
func (e *evaluation) reportCopies() {
	type trouble struct {
		reason         finding.Reason
		format, detail string
	}
	var order []trouble
	clusters := map[trouble][]string{}
	for _, c := range e.Copies {
		note := func(reason finding.Reason, format, detail string) {
			t := trouble{reason, format, detail}
			if clusters[t] == nil {
				order = append(order, t)
			}
			clusters[t] = append(clusters[t], c.Cluster)
		}
		var overrideError *render.OverrideError
		switch {
		case c.variant == nil:
			continue
		case errors.As(c.variant.Err, &overrideError):
			note(finding.OverrideFailed, "No Work can be written for %s: %s. Mend the rule, or narrow the override's selectors.", c.Err)
		case c.State == prism.WorkRenderFailed:
			note(finding.RenderFailed, "No Work can be written for %s: %s.", c.Err)
		case c.State == prism.WorkApplyFailed:
			note(finding.ApplyFailed, "The object was not applied in %s: %s", c.Err)
		case c.State == prism.WorkDrifted:
			note(finding.WorkDrifted, "The Work for %s differs at %s. Unless Karmada catches up in a moment, Prism's assist mode or any edit of the object rewrites it.", someOf(c.paths))
		}
		if p := c.variant.DigestDroppedBy; p != nil {
			note(finding.ImageDigestDropped, "In %s, %s drops the digest of an image that has both tag and digest. Pin by digest alone to keep it.", p.String())
		}
		if bind.Suspends(e.Desired, c.Cluster) {
			e.reach(prism.StateSuspended)
			note(finding.DispatchSuspended, "Changes do not reach %s until the %s is lifted in the policy.", "suspension")
		}
	}
	for _, t := range order {
		slices.Sort(clusters[t])
		e.findings.Add(t.reason, t.format, someOf(clusters[t]), t.detail)
	}
}
