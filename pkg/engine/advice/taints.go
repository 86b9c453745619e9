package advice

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func (a *account) taintPolicy() {
	spec := &decoded[policyv1alpha1.ClusterTaintPolicy](a.t).Spec
	on := a.needsGate(karmada.Failover, "spec.taints", controllerManager) &&
		a.needsControllers("spec.taints", karmada.TaintPolicyController)
	var taints, targeted, tainted []string
	for _, taint := range spec.Taints {
		taints = append(taints, taint.Key+":"+string(taint.Effect))
	}
	for _, cluster := range a.r.Clusters() {
		if a.settings.Version.Selects(spec.TargetClusters, cluster.Object) {
			targeted = append(targeted, cluster.Name)
			if karmada.AddsTaints(spec, cluster.Object.Status.Conditions) {
				tainted = append(tainted, cluster.Name)
			}
		}
	}
	a.does("Watches %s", a.among(targeted, spec.TargetClusters != nil && len(spec.TargetClusters.ClusterNames) > 0))
	if len(spec.AddOnConditions) > 0 {
		a.does("Adds %s when %s, which now holds for %s",
			words.Few(taints), describeConditions(spec.AddOnConditions), a.among(tainted, false))
	}
	if len(spec.RemoveOnConditions) > 0 {
		a.does("Removes %s when %s", words.Few(taints), describeConditions(spec.RemoveOnConditions))
	}
	a.unlessOff(on, karmada.Failover)
	a.taintTargets(spec.TargetClusters, targeted)
	a.taintConditions(spec)
	if field := karmada.RefusedTaint(spec.Taints); field != "" && len(spec.AddOnConditions) > 0 {
		a.find(finding.TaintNeverAdded.On(a.t).At("%s", field), "A Cluster refuses {field} of {object}, so while its "+
			"conditions hold there, no policy's taint is added or removed. Write NoSchedule or NoExecute as the "+
			"effect, and a key and value as for a label.")
	}
	evicts := func(taint policyv1alpha1.Taint) bool { return taint.Effect == corev1.TaintEffectNoExecute }
	if i := slices.IndexFunc(spec.Taints, evicts); i >= 0 && a.settings.Gates.Enabled(karmada.Failover) {
		a.evictingTaint(i)
	}
}

func (a *account) taintTargets(affinity *policyv1alpha1.ClusterAffinity, targeted []string) {
	if affinity == nil {
		return
	}
	const field = "spec.targetClusters"
	known := a.knownClusters(field+".clusterNames[%d]", affinity.ClusterNames,
		"the cluster that was meant is never tainted")
	a.knownClusters(field+".exclude[%d]", affinity.ExcludeClusters, "the cluster that was meant is not left out")
	// Clusters that are only assumed from their names have nothing to select by.
	if len(targeted) == 0 && len(known) == len(affinity.ClusterNames) && len(a.r.Clusters()) > 0 &&
		!a.r.AssumesClusters() {
		a.find(finding.TaintNeverAdded.On(a.t).At(field),
			"{field} of {object} matches no cluster, so it taints none. Check it against the clusters' labels and "+
				"fields.")
	}
	if a.settings.Comparison.With != 0 {
		choices := []clusterChoice{{affinity: affinity, field: field}}
		a.findings = append(a.findings, comparison{a.settings}.zones(a.r, &a.t.Meta, choices)...)
	}
}

func (a *account) taintConditions(spec *policyv1alpha1.ClusterTaintPolicySpec) {
	add, remove := spec.AddOnConditions, spec.RemoveOnConditions
	before := len(a.findings)
	a.mistypedConditions(finding.TaintNeverAdded, "addOnConditions", add)
	a.mistypedConditions(finding.TaintNeverRemoved, "removeOnConditions", remove)
	switch mistyped := len(a.findings) > before; {
	case len(add)+len(remove) == 0:
		a.find(finding.TaintNeverAdded.On(a.t).At("spec.addOnConditions"), "{object} has no {field}, so it taints no "+
			`cluster. Add some, such as {conditionType: Ready, operator: NotIn, statusValues: ["True"]}.`)
	case len(add) == 0:
	case len(remove) > 0 && !mistyped && implies(add, remove):
		a.find(finding.TaintNeverAdded.On(a.t).At("spec.removeOnConditions"), "{field} of {object} hold whenever "+
			"addOnConditions do, and Karmada applies them last, so it taints no cluster. Make them the opposite.")
	case len(remove) == 0 && !a.removedByAnother(spec.Taints):
		a.find(finding.TaintNeverRemoved.On(a.t).At("spec.removeOnConditions"),
			"{object} has no {field}, so a cluster keeps its taint after it recovers. Add some, such as "+
				`{conditionType: Ready, operator: In, statusValues: ["True"]}.`)
	}
}

var conditionStatuses = []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown}

// mistypedConditions reports what nothing checks: operators, statuses, and a type that nearly is one of Karmada's own.
// Any other type may be a tool's that sets it only at times.
func (a *account) mistypedConditions(reason finding.Reason, field string, conditions []policyv1alpha1.MatchCondition) {
	for i, c := range conditions {
		if nearest := words.Nearest(c.ConditionType, slices.Values(karmada.ClusterConditions), slip); nearest != "" &&
			!slices.Contains(karmada.ClusterConditions, c.ConditionType) {
			a.find(reason.On(a.t).At("spec.%s[%d].conditionType", field, i),
				"{field} of {object} is %q, which Karmada never sets, so it never holds. Write %s.", c.ConditionType,
				nearest)
		}
		if c.Operator != policyv1alpha1.MatchConditionOpIn && c.Operator != policyv1alpha1.MatchConditionOpNotIn {
			a.find(reason.On(a.t).At("spec.%s[%d].operator", field, i),
				"{field} of {object} is %q, which Karmada does not know, so it never holds. Write In or NotIn.",
				c.Operator)
		}
		for j, status := range c.StatusValues {
			if slices.Contains(conditionStatuses, status) {
				continue
			}
			effect := ""
			if c.Operator == policyv1alpha1.MatchConditionOpNotIn {
				effect = ", so NotIn holds even for the one that was meant"
			}
			a.find(finding.SettingIgnored.On(a.t).At("spec.%s[%d].statusValues[%d]", field, i, j),
				`{field} of {object} is %q, which no condition has as its status%s. Write "True", "False" or Unknown.`,
				status, effect)
		}
	}
}

// implies reports whether the second conditions hold for every cluster that meets the first.
func implies(first, second []policyv1alpha1.MatchCondition) bool {
	return !slices.ContainsFunc(second, func(then policyv1alpha1.MatchCondition) bool {
		return !slices.ContainsFunc(first, func(given policyv1alpha1.MatchCondition) bool {
			return given.ConditionType == then.ConditionType && !slices.ContainsFunc(conditionStatuses,
				func(s metav1.ConditionStatus) bool { return karmada.Accepts(given, s) && !karmada.Accepts(then, s) })
		})
	})
}

// removedByAnother reports whether other policies remove each of the taints.
func (a *account) removedByAnother(taints []policyv1alpha1.Taint) bool {
	left := slices.Clone(taints)
	for _, listed := range a.r.Templates(karmada.TaintPolicyKind, "") {
		other := decoded[policyv1alpha1.ClusterTaintPolicy](a.r.Template(listed.Key)).Spec
		if len(other.RemoveOnConditions) > 0 {
			for _, removed := range other.Taints {
				left = slices.DeleteFunc(left,
					func(t policyv1alpha1.Taint) bool { return t.Key == removed.Key && t.Effect == removed.Effect })
			}
		}
	}
	return len(left) == 0
}

func (a *account) evictingTaint(index int) {
	switch off, unknown := a.settings.EvictionSwitches(); {
	case len(off) > 0:
		a.find(finding.SettingIgnored.On(a.t).At("spec.taints[%d].effect", index), "{field} of {object} is NoExecute, "+
			"but evicts nothing without %s. Turn that on in Karmada and tell Prism, or write NoSchedule.",
			strings.Join(off, " and "))
	case len(unknown) > 0:
		a.find(finding.SettingAssumed.On(a.t).At("spec.taints[%d].effect", index),
			"{field} of {object} evicts only with %s, which is off by default. Prism was not told: %s.",
			strings.Join(unknown, " and "), karmada.HowToTellEviction)
	default:
		a.does("Evicts from a tainted cluster all that does not tolerate the taint")
	}
}

func describeConditions(conditions []policyv1alpha1.MatchCondition) string {
	var clauses []string
	for _, c := range conditions {
		var values []string
		for _, value := range c.StatusValues {
			values = append(values, string(value))
		}
		verb := " is "
		if c.Operator == policyv1alpha1.MatchConditionOpNotIn {
			verb = " is not "
		}
		clauses = append(clauses, c.ConditionType+verb+strings.Join(values, " or "))
	}
	return strings.Join(clauses, " and ")
}
