package advice_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestFederatedAutoscalerFaultsGoWithTheirFix(t *testing.T) {
	scaler, inMembers := federated("all", "web"), hpa("local", "Deployment", 1)
	checkKindFaults(t, map[string]kindFault{
		"no workload": {documents: all(scaler), want: "Warning TargetMissing FederatedHPA/all|Create it",
			add: all(web, webInNorth)},
		"a slip": {
			documents: all(web, webInNorth, federated("all", "wbe")),
			want:      "Warning TargetUnknown FederatedHPA/all|web", edit: all("wbe", "web"),
		},
		"no policy": {documents: all(web, scaler), want: "Warning AutoscalerNeedsClaim FederatedHPA/all|Select it",
			add: all(webInNorth)},
		"no apiVersion": {
			documents: all(web, webInNorth, strings.Replace(scaler, "{apiVersion: apps/v1, kind", "{ kind", 1)),
			want:      "Warning TargetMissing FederatedHPA/all|Write apps/v1 in scaleTargetRef.apiVersion",
			edit:      all("{ kind", "{apiVersion: apps/v1, kind"),
		},
		"another apiVersion": {
			documents: all(web, webInNorth, strings.Replace(scaler, "apps/v1", "apps/v1beta2", 1)),
			want:      "Warning TargetMissing FederatedHPA/all|Write apps/v1", edit: all("v1beta2", "v1"),
		},
		"beside a member's autoscaler": {
			documents: all(workload("Deployment", retained, ""), policy("p", inNorth, deployments, hpas), scaler,
				inMembers),
			want: "Warning AutoscalersCompete FederatedHPA/all|HorizontalPodAutoscaler default/local|Delete one",
			edit: all(scaler, ""),
		},
		"a schedule without a workload": {
			documents: all(nightly), want: "Warning TargetMissing CronFederatedHPA/nightly|Create it", add: all(web),
		},
		"a schedule beside an autoscaler": {
			documents: all(web, webInNorth, scaler, nightly),
			want:      "Warning AutoscalersCompete CronFederatedHPA/nightly|targetMinReplicas",
			edit: all("{apiVersion: apps/v1, kind: Deployment, name: web}, rules",
				"{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, name: all}, rules",
				"targetReplicas", "targetMinReplicas"),
		},
	})
}

// leftIn is a binding that no policy claims any more.
func leftIn(cluster, apiVersion, kind string) string {
	return object("work.karmada.io/v1alpha2", "ResourceBinding", "web-"+strings.ToLower(kind),
		"spec: {resource: {apiVersion: "+apiVersion+", kind: "+kind+", namespace: default, name: web}, "+
			"placement: {}, clusters: [{name: "+cluster+"}]}")
}

func TestABindingThatOutlastsItsPolicyIsNoUseToAFederatedAutoscaler(t *testing.T) {
	s := scene{documents: all(web, leftIn("north", "apps/v1", "Deployment"), federated("all", "web"))}
	NewWithT(t).Expect(s.explained(t, "fhpa/all").Findings).To(ConsistOf(HaveField("Reason", "AutoscalerNeedsClaim")))
}
