package advice_test

import (
	"fmt"
	"testing"
)

const retained = `web, labels: {resourcetemplate.karmada.io/retain-replicas: "true"}`

func hpa(name, kind string, minimum int) string {
	return object("autoscaling/v2", "HorizontalPodAutoscaler", name, fmt.Sprintf(
		"spec: {minReplicas: %d, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: web}}", minimum, kind))
}

func TestAutoscalersWhoseWorkKarmadaUndoes(t *testing.T) {
	const reset = "Warning ReplicasReset HorizontalPodAutoscaler/web"
	scaler, both := hpa("web", "Deployment", 2), policy("p", everywhere, deployments, hpas)
	statefulSet := all(workload("StatefulSet", retained, ""), hpa("web", "StatefulSet", 2),
		policy("p", everywhere, "apps/v1 StatefulSet", hpas))
	checkScenes(t, map[string]scene{
		"no label": {documents: all(web, scaler, both), want: all(reset + "|north, south|retain-replicas=true")},
		"label":    {documents: all(workload("Deployment", retained, ""), scaler, both)},
		"label from an override": {documents: all(web, scaler, both, override("o",
			`labelsOverrider: [{operator: add, value: {resourcetemplate.karmada.io/retain-replicas: "true"}}]`, deployments))},
		"wildcard": {
			documents: all(web, scaler, policy("p", everywhere, wildcard)), flags: "--reconcile=assist",
			want: all(reset + "|retain-replicas=true|hpaScaleTargetMarker will not"),
		},
		"StatefulSet": {documents: statefulSet, want: all(reset + "|Deployments only|retention")},
		"StatefulSet with a script": {documents: append(all(object("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "keep",
			`spec: {target: {apiVersion: apps/v1, kind: StatefulSet}, customizations: {retention: {luaScript:
  "function Retain(desired, observed) desired.spec.replicas = observed.spec.replicas return desired end"}}}`)), statefulSet...)},
	})
}

func TestABudgetInPercentIsRoundedUpInEachCluster(t *testing.T) {
	budget := func(minimum string) []string {
		return all(web, policy("p", divided, deployments), policy("q", everywhere, "policy/v1 PodDisruptionBudget"),
			object("policy/v1", "PodDisruptionBudget", "web", "spec: {selector: {matchLabels: {app: web}}, minAvailable: "+minimum+"}"))
	}
	checkScenes(t, map[string]scene{
		"75%": {documents: budget("75%"), want: all("Warning BudgetExceedsShare PodDisruptionBudget/web")},
		"50%": {documents: budget("50%")},
	})
}
