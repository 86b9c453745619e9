package report

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

const maxDue = 500

// deferredChanges are the findings about changes that wait for a restart of Karmada's controller manager, for full
// mode or for a person.
var deferredChanges = finding.OneOf(
	finding.LazyChangeWaiting, finding.PreemptionWaiting, finding.HandoverRefused, finding.WildcardOverrideIgnored, finding.WriteStopped,
)

// Due returns every object for which something is, in the order of the views, and the report of the name actions.
func (v *Views) Due() (all []prism.DueObject, status prism.PropagationReportStatus) {
	var braked, guarded, others []prism.DueObject
	for i := range v.Bindings {
		object := dueFor(&v.Bindings[i])
		switch {
		case len(object.Actions)+len(object.Findings)+len(object.FrozenIn) == 0:
			continue
		case object.HeldByBrake:
			braked = append(braked, object)
		case slices.ContainsFunc(object.Actions, func(a prism.Action) bool { return a.Guarded }):
			guarded = append(guarded, object)
		default:
			others = append(others, object)
		}
		all = append(all, object)
	}
	actions := &prism.ActionsReport{Due: int32(len(all)), HeldByBrake: int32(len(braked)), Guarded: int32(len(guarded))}
	actions.Objects, _ = atMost(maxDue, slices.Concat(braked, guarded, others))
	gaps := verdict.OnOutcomes(v.Gaps, v.Bindings)
	return all, prism.PropagationReportStatus{
		Verdict: verdict.Of(len(all) > 0, gaps), Gaps: gaps, Objects: int32(len(v.Bindings)), Actions: actions,
	}
}

// Actions returns the report of that name, which fails if anything is due.
func (v *Views) Actions() prism.PropagationReportStatus {
	_, status := v.Due()
	return status
}

func dueFor(view *prism.EffectiveBinding) prism.DueObject {
	object := prism.DueObject{Resource: view.Spec.Resource, Actions: view.Status.Actions}
	for _, f := range view.Status.Findings {
		switch {
		case f.Reason == finding.HeldByBrake.Code:
			object.HeldByBrake = true
		case deferredChanges(f):
			object.Findings = append(object.Findings, f)
		}
	}
	for _, cluster := range view.Status.Clusters {
		if cluster.Work == prism.WorkHeld && len(cluster.DriftedPaths) > 0 {
			object.FrozenIn = append(object.FrozenIn, cluster.Name)
		}
	}
	return object
}
