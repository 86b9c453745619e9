package advice

import (
	"slices"

	autoscalingv1alpha1 "github.com/karmada-io/karmada/pkg/apis/autoscaling/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/tidwall/gjson"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

const scaleTarget = "spec.scaleTargetRef"

func (a *account) federatedAutoscaler() {
	on, wanted := a.needsControllers(scaleTarget, karmada.AutoscalerController), scaledBy(a.t)
	a.does("Sets the replicas of %s on the control plane, by its pods' metrics in all its clusters", wanted)
	if target := a.scaled(wanted); target != nil {
		a.scalesThroughBinding(target)
		a.rivals(target, hpaKind, kedaKind, karmada.AutoscalerKind)
	}
	a.unlessOff(on, "")
	for _, c := range decoded[autoscalingv1alpha1.FederatedHPA](a.r.Reported(a.t.Key)).Status.Conditions {
		if c.Status == corev1.ConditionFalse && c.Type != autoscalingv2.ScalingLimited {
			a.does("Is not scaling: Karmada reports %s=False, for the reason %s", c.Type, c.Reason)
		}
	}
}

// scaled returns the object that an autoscaler names, which must be on the control plane.
func (a *account) scaled(wanted *model.Meta) *model.Template {
	if a.r.Template(wanted.Key) == nil {
		if mistyped := mistypedTarget(a.r, a.t, wanted); mistyped != nil {
			a.findings = append(a.findings, mistyped...)
			return nil
		}
	}
	target := a.target(scaleTarget, wanted, "will scale nothing")
	// Karmada has no default for it, and a FederatedHPA compares it with the binding's to the letter.
	stated := gjson.GetBytes(a.t.JSON, scaleTarget+".apiVersion").Str
	if target != nil && stated != target.APIVersion && (stated == "" || a.t.GroupKind() == karmada.AutoscalerKind) {
		a.find(finding.TargetMissing.On(a.t).At(scaleTarget+".apiVersion").With(target),
			"{object} will scale nothing, as Karmada finds {related} only by its apiVersion. Write %s in {field}.",
			target.APIVersion)
	}
	return target
}

// scalesThroughBinding is about the binding that tells a FederatedHPA the clusters. It finds that by the claim.
func (a *account) scalesThroughBinding(target *model.Template) {
	facts, bindings := finding.AutoscalerNeedsClaim.On(a.t).At(scaleTarget).With(target), a.r.BindingsOf(target.Key)
	switch {
	case slices.ContainsFunc(bindings, (*model.Binding).ManagedByPrism):
		a.find(facts, "{object} will never scale {related}, because a wildcard holds it and so it has no claim label. "+
			"Add a selector with its apiVersion and kind to the policy.")
	// A binding outlasts its policy, but loses the claim.
	case target.Claim() == nil && match.Choose(a.r, a.settings, &target.Meta, nil).Winner == nil && a.settled(target):
		a.find(facts, "{object} will never scale {related}, because no policy claims it. Select it with one.")
	case len(bindings) == 0:
	case bindings[0].Divides():
		a.does("Its minimum and maximum are for the total, which is divided among %s",
			orNoCluster(clustersOf(a.r, target.Key)))
	default:
		// Karmada divides the pods that it needs by the number of copies, so this is no fault.
		a.does("The workload is Duplicated, so the minimum and maximum hold for each of %s, and all scale alike",
			orNoCluster(clustersOf(a.r, target.Key)))
	}
}

// rivals reports the other autoscalers of a workload. One of a member's kinds counts only where it meets the workload.
func (a *account) rivals(target *model.Template, kinds ...schema.GroupKind) {
	for _, kind := range kinds {
		// One that matters is propagated, and so leaves a gap of its own.
		if kind != karmada.AutoscalerKind && len(a.r.Refused(store.RangeOf(kind, a.t.Namespace))) > 0 {
			continue
		}
		for _, listed := range a.r.Templates(kind, a.t.Namespace) {
			other := a.r.Template(listed.Key)
			if other.Key == a.t.Key || scaledBy(other).Key != target.Key {
				continue
			}
			facts := finding.AutoscalersCompete.On(a.t).At(scaleTarget).With(other).With(target)
			const both = "{object} and {related} both scale {related2}"
			switch {
			case a.t.GroupKind() == karmada.CronAutoscalerKind:
				a.find(facts, both+", and the second undoes what the first sets. Name the FederatedHPA in {field}, "+
					"and write targetMinReplicas in the rules.")
			case kind == karmada.AutoscalerKind:
				a.find(facts, both+", and undo each other. Keep one, with the metrics of both.")
			case slices.ContainsFunc(clustersOf(a.r, other.Key), shares(a.r, target.Key).Has):
				a.find(facts,
					both+", one on the control plane and one in members, so only one can have its way. Delete one.")
			}
		}
	}
}

func (a *account) cronAutoscaler() {
	on, wanted := a.needsControllers("spec.rules", karmada.CronAutoscalerController), scaledBy(a.t)
	cron := decoded[autoscalingv1alpha1.CronFederatedHPA](a.r.Reported(a.t.Key))
	var active, suspended []string
	for _, rule := range cron.Spec.Rules {
		if helper.IsCronFederatedHPARuleSuspend(rule) {
			suspended = append(suspended, rule.Name)
		} else {
			active = append(active, rule.Name)
		}
	}
	what := "replicas"
	if wanted.GroupKind() == karmada.AutoscalerKind {
		what = "minimum or maximum"
	}
	if len(active) > 0 {
		a.does("Sets the %s of %s on the control plane, at the times of the rules %s", what, wanted, words.Few(active))
	}
	if len(suspended) > 0 {
		a.does("Does nothing for the suspended rules %s", words.Few(suspended))
	}
	a.unlessOff(on, "")
	for _, history := range cron.Status.ExecutionHistories {
		// The newest of each list comes first.
		failed, passed := history.FailedExecutions, history.SuccessfulExecutions
		if len(failed) > 0 && (len(passed) == 0 || passed[0].ExecutionTime.Before(failed[0].ExecutionTime)) {
			a.does("The last run of the rule %s failed; its status says why", history.RuleName)
		}
	}
	if target := a.scaled(wanted); target != nil && len(active) > 0 {
		a.rivals(target, karmada.AutoscalerKind)
	}
}
