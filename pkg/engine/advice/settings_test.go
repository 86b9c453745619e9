package advice_test

import (
	"fmt"
	"strings"
	"testing"
)

// weighted divides among all clusters, with a weight for each of those named.
func weighted(clusters ...string) string {
	var weights []string
	for _, cluster := range clusters {
		weights = append(weights, fmt.Sprintf("{targetCluster: {clusterNames: [%s]}, weight: 1}", cluster))
	}
	return `placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
  weightPreference: {staticWeightList: [` + strings.Join(weights, ", ") + `]}}}`
}

func TestSettingsThatKarmadaAcceptsAndIgnores(t *testing.T) {
	const ignored = "Warning SettingIgnored PropagationPolicy/p|"
	with := func(spec string) []string { return all(web, policy("p", spec, deployments)) }
	both := weighted("north", "south")
	checkScenes(t, map[string]scene{
		"weights":                 {documents: with(both)},
		"weights when Duplicated": {documents: with(strings.Replace(both, "Divided", "Duplicated", 1)), want: all(ignored + "Duplicated")},
		"weights when Aggregated": {documents: with(strings.Replace(both, "Weighted", "Aggregated", 1)), want: all(ignored + "Aggregated")},
		"a cluster without a weight": {
			documents: with(strings.Replace(weighted("north"), "{", "{clusterAffinity: {clusterNames: [north, south]}, ", 1)),
			want:      all(ignored + "names south"),
		},
		"a spread beside static weights": {
			documents: with(strings.Replace(both, "{", "{spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}], ", 1)),
			want:      all(ignored + "spreadConstraints"),
		},
		"association": {documents: with(everywhere + ", association: true"), want: all(ignored + "propagateDeps: true")},
		"propagateDeps without its gate": {
			documents: with(everywhere + ", propagateDeps: true"), flags: "--feature-gates=PropagateDeps=false",
			want: all(ignored + "PropagateDeps is off"),
		},
		"a conflict resolution with a capital": {
			documents: all(workload("Deployment", "web, annotations: {work.karmada.io/conflict-resolution: Overwrite}", ""),
				policy("p", everywhere, deployments)),
			want: all("Warning SettingIgnored Deployment/web|lower case"),
		},
		"a custom kind that nothing divides": {
			documents: all(object("example.com/v1", "Queue", "q, namespace: default", "spec: {replicas: 6}"),
				policy("p", divided, "example.com/v1 Queue")),
			want: all("Warning ReplicasNotDivided Queue/q|north, south"),
		},
	})
}

func TestWhatTheSplitDefeats(t *testing.T) {
	budget := func(limit string) []string {
		return all(web, object("policy/v1", "PodDisruptionBudget", "web", "spec: {"+limit+", selector: {matchLabels: {app: web}}}"),
			policy("p", divided, deployments, "policy/v1 PodDisruptionBudget"))
	}
	scaled := func(minimum int) []string {
		return all(workload("Deployment", retained, ""), hpa("web", "Deployment", minimum), policy("p", divided, deployments, hpas))
	}
	nightly := object("batch/v1", "CronJob", "nightly",
		`spec: {schedule: "0 0 * * *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, `+container+`}}}}}`)
	checkScenes(t, map[string]scene{
		"a budget for all":       {documents: budget("minAvailable: 3"), want: all("Warning BudgetExceedsShare PodDisruptionBudget/web")},
		"a budget for a share":   {documents: budget("minAvailable: 1")},
		"a budget by percentage": {documents: budget("minAvailable: 50%")},
		"a minimum for all":      {documents: scaled(4), want: all("Warning AutoscalerExceedsShare HorizontalPodAutoscaler/web")},
		"a minimum for a share":  {documents: scaled(2)},
		"a CronJob twice": {
			documents: all(nightly, policy("p", everywhere, "batch/v1 CronJob")), want: all("Info CronJobRunsSeveralTimes CronJob/nightly"),
		},
		"a CronJob once": {documents: all(nightly, policy("p", inNorth, "batch/v1 CronJob"))},
	})
}
