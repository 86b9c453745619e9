package advice_test

import (
	"testing"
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
