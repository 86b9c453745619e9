package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// quota covers both ways to limit: a ResourceQuota in each assigned member, and the webhook's count of all bindings.
func (a *account) quota() {
	spec := quota.Spec(a.t)
	assigned := a.staticAssignments(spec.StaticAssignments)
	var counted, uncounted []string
	reliesOnGate := false
	for _, name := range slices.Sorted(maps.Keys(spec.Overall)) {
		switch {
		case quota.Counted(name):
			counted, reliesOnGate = append(counted, string(name)), reliesOnGate || !assigned[name]
		case !assigned[name]:
			uncounted = append(uncounted, string(name))
		}
	}
	if len(uncounted) > 0 {
		a.does("Does not limit %s", words.Few(uncounted))
		a.find(finding.QuotaNotCounted.On(a.t).At("spec.overall"), "{field} of {object} does not limit %s, as Karmada "+
			"counts only what pods request, under plain names. %s", words.Few(uncounted), howToCount(uncounted))
	}
	if len(counted) == 0 {
		return
	}
	const gate = karmada.FederatedQuotaEnforcement
	if reliesOnGate && a.needsGate(gate, "spec.overall", "karmada-webhook and "+controllerManager) &&
		a.settings.Gates.Enabled(gate) && !a.settings.Controllers.Runs(karmada.QuotaEnforcementController) {
		a.find(finding.SettingIgnored.On(a.t).At("spec.overall"),
			"Karmada will not count deleted or earlier workloads towards {object}: its controller %s is off. Turn it "+
				"on in --%s of %s and of Prism.",
			karmada.QuotaEnforcementController, karmada.ControllersFlag, controllerManager)
	}
	limits := fmt.Sprintf("the %s that the workloads of %s request in all clusters", words.Few(counted), a.t.Namespace)
	switch {
	case a.settings.Gates.Enabled(gate):
		a.does("Limits %s. This is enforced: Karmada refuses a schedule that exceeds it", limits)
		if over := quota.Overdrawn(a.r, a.t); len(over) > 0 {
			a.find(finding.QuotaOverdrawn.On(a.t).At("spec.overall"), "The workloads of the namespace already request "+
				"more %s than {object} allows. They stay, but Karmada refuses every change of what they request, "+
				"even a scale-down, unless it ends within the quota. Raise spec.overall, or delete a workload.",
				words.Few(over))
		}
	case a.settings.AssumesGate(gate):
		a.does("Limits %s, but only if the feature gate %s is on", limits, gate)
		if over := quota.Overdrawn(a.r, a.t); len(over) > 0 {
			a.find(finding.QuotaMayRefuse.On(a.t).At("spec.overall"), "The workloads of the namespace request more %s "+
				"than {object} allows, so with a feature gate Karmada refuses some. %s", words.Few(over),
				a.settings.GateAssumption(gate))
		}
	default:
		a.does("Does not limit %s, as the feature gate %s is off", limits, gate)
	}
}

// staticAssignments returns the resources that they limit.
func (a *account) staticAssignments(assignments []policyv1alpha1.StaticClusterAssignment) map[corev1.ResourceName]bool {
	if len(assignments) == 0 {
		return nil
	}
	assigned := map[corev1.ResourceName]bool{}
	var names, resources, others []string
	for _, assignment := range assignments {
		names = append(names, assignment.ClusterName)
		for name := range assignment.Hard {
			assigned[name], resources = true, append(resources, string(name))
		}
	}
	known := a.knownClusters("spec.staticAssignments[%d].clusterName", names,
		"the cluster that was meant gets no ResourceQuota")
	if !a.needsControllers("spec.staticAssignments", karmada.QuotaSyncController) {
		known = nil
	}
	for _, cluster := range a.r.Clusters() {
		if !slices.Contains(known, cluster.Name) {
			others = append(others, cluster.Name)
		}
	}
	if len(known) > 0 {
		slices.Sort(resources)
		a.does("Gives a ResourceQuota to %s, where the member limits %s", words.Few(known),
			words.Few(slices.Compact(resources)))
	}
	if len(others) > 0 {
		a.does("Gives no ResourceQuota to %s", words.Few(others))
	}
	return assigned
}

func howToCount(keys []string) string {
	for _, key := range keys {
		if plain, found := strings.CutPrefix(key, "requests."); found && quota.Counted(corev1.ResourceName(plain)) {
			return "Write " + plain + " for " + key + ". Take out what has no such name, or list it under " +
				"staticAssignments, which members enforce."
		}
	}
	return "Use a name such as cpu or memory, or list it under staticAssignments, which members enforce."
}
