package advice_test

import (
	"strings"
	"testing"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

var keptTogether = []edit{
	{field: "placement.spreadConstraints", value: inOneCluster},
	{field: "placement.replicaScheduling", value: strings.TrimPrefix(aggregated, "replicaScheduling: ")},
}

func partitioned(partition string) []string {
	return all(north, south, sized("StatefulSet", 4, "",
		"updateStrategy: {rollingUpdate: {partition: "+partition+"}},"),
		placed(equally, statefulSets), ownOrdinals)
}

var ownOrdinals = overrideRules("o", "{targetCluster: {clusterNames: [south]}, overriders: "+
	"{plaintext: [{operator: add, path: /spec/ordinals, value: {start: 2}}]}}", statefulSets)

var noPartition = []edit{{"StatefulSet/web", "spec.updateStrategy.rollingUpdate.partition", "0", ""}}

func rolling(replicas int, update string) []string {
	return all(north, south, sized("Deployment", replicas, "", "strategy: {rollingUpdate: {"+update+"}},"),
		placed(equally))
}

func TestWhatDividingBreaksIsMended(t *testing.T) {
	const indexed = "parallelism: 4, completions: 4, completionMode: Indexed"
	surge := []edit{{"Deployment/web", "spec.strategy.rollingUpdate", "{maxUnavailable: 0, maxSurge: 1}", ""}}
	mend(t, finding.BrokenByDividing, map[string]mending{
		"an Indexed Job": {
			documents: all(north, south, job(indexed, ""), placed(equally, jobs)), says: "north, south|from 0",
			edits: keptTogether,
		},
		"a partition above each share": {documents: partitioned("3"), says: "reaches no pod", edits: noPartition},
		"all may be unavailable": {documents: rolling(4, "maxUnavailable: 2"), says: "stops every pod",
			edits: surge},
		"no surge, and one pod each": {documents: rolling(2, "maxSurge: 0"), edits: surge},
	})
	expectQuiet(t, map[string][]string{
		"an Indexed Job in one cluster": all(north, south, job(indexed, ""), placed(aggregated, jobs)),
		"a duplicated Indexed Job":      all(north, south, job(indexed, ""), placed("", jobs)),
		"a plain Job": all(north, south, job("parallelism: 4, completions: 8", ""),
			placed(equally, jobs)),
		"a work queue":                all(north, south, job("parallelism: 4", ""), placed(equally, jobs)),
		"a partition that pauses all": partitioned("4"),
		"the default rollout":         rolling(2, "maxUnavailable: 25%, maxSurge: 25%"),
		"one cluster keeps a pod":     rolling(3, "maxUnavailable: 1"),
		"members keep their own replicas": all(north, south, placed(equally),
			strings.Replace(rolling(2, "maxUnavailable: 1")[2], "{name: web}",
				`{name: web, labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}`, 1)),
		"it stops all anyway": rolling(2, "maxUnavailable: 100%"),
	})
}

func TestWhatDividingChangesIsOnlyMentioned(t *testing.T) {
	mend(t, finding.ChangedByDividing, map[string]mending{
		"ordinals": {
			documents: all(north, south, sized("StatefulSet", 4, "", ""), placed(equally, statefulSets)),
			says:      "/spec/ordinals",
			adds:      func(string) []string { return all(ownOrdinals) },
		},
		"a partition": {documents: partitioned("1"), says: "fewer pods", edits: noPartition},
		"a shared claim": {
			documents: all(north, south, workload("Deployment", "web",
				"volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"),
				placed(equally)),
			says: "PersistentVolumeClaim default/data|claims and their data", edits: keptTogether,
		},
	})
}
