package advice

import (
	"fmt"
	"slices"

	appsv1alpha1 "github.com/karmada-io/karmada/pkg/apis/apps/v1alpha1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func (a *account) rebalancer() {
	// Its status is all that tells whether it has run.
	rebalancer := decoded[appsv1alpha1.WorkloadRebalancer](a.r.Reported(a.t.Key))
	on := a.needsControllers("spec.workloads", karmada.RebalancerController)
	results := map[appsv1alpha1.ObjectReference]appsv1alpha1.RebalanceResult{}
	for _, observed := range rebalancer.Status.ObservedWorkloads {
		results[observed.Workload] = observed.Result
	}
	byResult := map[appsv1alpha1.RebalanceResult][]string{}
	for i, ref := range rebalancer.Spec.Workloads {
		workload := referenceTo(ref.APIVersion, ref.Kind, ref.Namespace, ref.Name)
		byResult[results[ref]] = append(byResult[results[ref]], workload.String())
		if results[ref] != appsv1alpha1.RebalanceSuccessful {
			a.rebalanced(fmt.Sprintf("spec.workloads[%d]", i), workload, results[ref] == appsv1alpha1.RebalanceFailed)
		}
	}
	say := func(result appsv1alpha1.RebalanceResult, format string) {
		if names := byResult[result]; len(names) > 0 {
			a.does(format, words.Few(names))
		}
	}
	say("", "Asks the scheduler, once, to place anew: %s")
	say(appsv1alpha1.RebalanceSuccessful, "Has asked the scheduler to place anew: %s")
	say(appsv1alpha1.RebalanceFailed, "Has failed, as it found no binding, for: %s")
	a.unlessOff(on, "")
	switch {
	case rebalancer.Spec.TTLSecondsAfterFinished != nil:
		a.does("Karmada deletes it some time after it has run. Until then, applying it again does nothing")
	case rebalancer.Status.FinishTime != nil:
		a.find(finding.RebalancerHasRun.On(a.t), "{object} has run, and it runs once: applying it again does nothing. "+
			"Delete it, or set spec.ttlSecondsAfterFinished to have Karmada do so. A new one runs anew.")
	}
}

// rebalanced reports a workload that a rebalancer misses. Karmada finds the binding by its name, which leaves out
// the API group and the kind's case.
func (a *account) rebalanced(field string, workload *model.Meta, failed bool) {
	facts, again := finding.TargetMissing.On(a.t).At("%s", field).With(workload), ""
	if failed {
		again = " It does not try again, so delete it and create it anew."
	}
	if a.r.Binding(model.BindingKeyFor(workload.Key, workload.Namespace)) != nil {
		if failed {
			a.find(facts, "{object} found no binding for {related} when it ran.%s", again)
		}
		return
	}
	kind, served := a.r.Kind(workload.GroupKind())
	switch t := a.r.Template(workload.Key); {
	case served && kind.Namespaced && workload.Namespace == "":
		a.find(facts, "{object} misses {related}, as {field} has no namespace, and there is no default. Add it.%s",
			again)
	case served && !kind.Namespaced && workload.Namespace != "":
		a.find(facts, "{object} misses {related}, as its kind has no namespace. Take that out of {field}.%s", again)
	case t != nil && (failed || a.settled(t)):
		a.find(facts,
			"{object} misses {related}, which has no binding. Select it with a policy, or take out {field}.%s", again)
	case t == nil && a.r.Known(workload.GroupKind()):
		a.find(facts, "{object} misses {related}, which does not exist. %s%s", a.otherWorkload(workload.Key), again)
	}
}

// otherWorkload says which reference may have been meant.
func (a *account) otherWorkload(key model.Key) string {
	if nearest := nearestObject(a.r, key); nearest != "" {
		return "The nearest name is " + nearest + ". Correct it."
	}
	if i := slices.IndexFunc(model.ReplicatedKinds, func(kind string) bool {
		return a.r.Template(model.Key{Group: "apps", Kind: kind, Namespace: key.Namespace, Name: key.Name}) != nil
	}); i >= 0 {
		return "There is a " + model.ReplicatedKinds[i] + " of that name. Correct the kind."
	}
	return "Correct its kind, namespace or name."
}
