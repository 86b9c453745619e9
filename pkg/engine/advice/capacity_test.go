package advice_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

const gpu = "limits: {example.com/gpu: 1}"

func resizing(cluster, operation string) string {
	return overrideRules("o", "{targetCluster: {clusterNames: ["+cluster+"]}, overriders: {plaintext: "+
		"[{"+operation+"}]}}", deployments)
}

func TestWhatDoesNotFitNamesTheResourceAndItsFixWorks(t *testing.T) {
	const anywhere = "clusterAffinity: {}, "
	exclude := []edit{{field: "placement.clusterAffinity.exclude", value: "[north]"}}
	hungry := sized("Deployment", 3, `requests: {cpu: "30"}`, "")
	flink := object("flink.apache.org/v1beta1", "FlinkDeployment", "web", `spec: {job: {parallelism: 3},
  flinkConfiguration: {taskmanager.numberOfTaskSlots: "1"},
  jobManager: {resource: {cpu: 10, memory: 1G}}, taskManager: {resource: {cpu: 20, memory: 1G}}}`)
	mend(t, finding.DoesNotFit, map[string]mending{
		"a GPU that only a limit asks for": {
			documents: all(small, large, sized("Deployment", 2, gpu, ""), placed(anywhere+equally)),
			says:      "does not fit in north|too little example.com/gpu|static or equal weights", edits: exclude,
		},
		"a fallback that is never tried": {
			documents: all(small, large, hungry, placed(homeThenSpare)),
			says:      "too little cpu|Duplicated|no later clusterAffinities term|leaves it south|deletes from north",
			hides:     "30|64|90",
			edits:     []edit{{field: "placement.clusterAffinities[0].exclude", value: "[north]"}},
		},
		"no other cluster would hold it": {
			documents: all(small, large, sized("Deployment", 8, gpu, ""),
				placed("clusterAffinity: {clusterNames: [south]}")),
			hides: "exclude", edits: []edit{{"Deployment/web", "replicas", "4", "Lower the object's replicas"}},
		},
		"too many pods": {
			documents: all(small, large, sized("Deployment", 51, "", ""), placed(anywhere)),
			says:      "too little pods", edits: exclude,
		},
		"a Job": {documents: all(small, large, job("parallelism: 2", gpu), placed(anywhere+equally, jobs)),
			edits: exclude},
		"a CronJob": {documents: all(small, large, cronJob(gpu), placed(homeThenSpare, "batch/v1 CronJob")),
			edits: []edit{{field: "placement.clusterAffinities[0].exclude", value: "[north]"}}},
		"components": {
			documents: all(small, large, flink, placed(anywhere, "flink.apache.org/v1beta1 FlinkDeployment")),
			flags:     "--feature-gates=MultiplePodTemplatesScheduling=true", says: "too little cpu, so|components",
			edits: exclude,
		},
		"an override changes another request": {
			documents: all(small, large, sized("Deployment", 2, gpu, ""), placed(anywhere),
				resizing("north", "operator: add, path: /spec/template/spec/containers/0/resources/limits/cpu, "+
					"value: 1")),
			hides: "OverridePolicy", edits: exclude,
		},
		"an override asks for more": {
			documents: all(small, large, web, placed(""),
				resizing("north", "operator: add, path: /spec/template/spec/containers/0/resources, value: {"+gpu+"}")),
			says: "overrideRules[0] of OverridePolicy|does not see overrides",
			edits: []edit{{"OverridePolicy/o", "overrideRules[0].overriders.plaintext[0].value.limits", "{cpu: 1}",
				"Ask for less in that rule"}},
		},
	})
	expectQuiet(t, map[string][]string{
		"just enough":        all(small, sized("Deployment", 50, "requests: {cpu: 1280m}", ""), placed("")),
		"each has its share": all(small, large, hungry, placed(equally)),
		"divided by room":    all(small, large, sized("Deployment", 2, gpu, ""), placed(byRoom)),
		"assumed capacity":   all(north, sized("Deployment", 500_000, gpu, ""), placed("")),
		"assumed capacity, and an override": all(north, web, placed(""),
			resizing("north", "operator: add, path: /spec/template/spec/containers/0/resources, value: {"+gpu+"}")),
		"a suspended Job": all(small, job("suspend: true", gpu), placed("", jobs)),
		"a paused Job":    all(small, job("parallelism: 0", gpu), placed("", jobs)),
		"a CronJob that is suspended there": all(small, large, cronJob(gpu), placed("", "batch/v1 CronJob"),
			overrideRules("o", "{targetCluster: {clusterNames: [north]}, overriders: {plaintext: "+
				"[{operator: add, path: /spec/suspend, value: true}]}}", "batch/v1 CronJob")),
		"no nodes reported":  all(member("north", "", ""), hungry, placed("")),
		"no CPUs reported":   all(member("north", "", "pods: 110"), hungry, placed("")),
		"a Job's pods queue": all(small, job("parallelism: 9", `requests: {cpu: "30"}`), placed("", jobs)),
		"an override for one": all(small, large, hungry, placed(""),
			resizing("north", "operator: replace, path: /spec/replicas, value: 2")),
		"an override takes the GPU out": all(small, large, sized("Deployment", 2, gpu, ""), placed(""),
			resizing("north", "operator: remove, path: /spec/template/spec/containers/0/resources")),
	})
}

func TestAPreviewHasTheRiskOfAResourceThatAClusterLacks(t *testing.T) {
	base := fileOf(t, all(small, large, sized("Deployment", 2, "", ""), placed("")))
	preview := ask(t, all(sized("Deployment", 2, gpu, "")), "diff -o json --base "+base)
	NewWithT(t).Expect(gjson.Get(preview,
		`@dig:risks|@flatten|#(type=="DoesNotFit")#.cluster`).Raw).To(MatchJSON(`["north"]`))
}
