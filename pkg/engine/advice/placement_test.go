package advice_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

func spread(regions, clusters string) string {
	var constraints []string
	if regions != "" {
		constraints = append(constraints, "{spreadByField: region, "+regions+"}")
	}
	return "spreadConstraints: [" + strings.Join(append(constraints, "{spreadByField: cluster, "+clusters+"}"),
		", ") + "]"
}

const two = "minGroups: 2, maxGroups: 2"

func TestASpreadThatIsNotMetIsCountedAndItsFixWorks(t *testing.T) {
	weights := []edit{
		{field: "placement.replicaScheduling",
			value: "{replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
				"weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [north, south]}, weight: 1}]}}"},
		{field: "placement.spreadConstraints"},
	}
	mend(t, finding.SpreadNotMet, map[string]mending{
		"a share rounds to none": {
			documents: all(small, large, web, placed(spread(two, two)+", "+byRoom)),
			says:      "only in south: 1 region of 2 and 1 cluster of 2|free capacity", edits: weights,
		},
		"Aggregated packs them": {
			documents: all(north, south, web, placed(spread("", two)+", "+aggregated)),
			says:      ": 1 cluster of 2|Aggregated then packs", edits: weights,
		},
		"the affinity names more clusters than it needs": {
			documents: all(north, south, bare("west", ""), web,
				placed("clusterAffinity: {clusterNames: [north, south, west]}, "+spread("", two)+", "+aggregated)),
			edits: append(weights, edit{field: "placement.clusterAffinity.clusterNames", value: "[north, south]"}),
		},
		"the clusters in use stay": {
			documents: all(member("north", "region: eu", "cpu: 1, pods: 5"), large,
				strings.Replace(large, "name: south", "name: west", 1), web,
				placed(spread(two, "minGroups: 2, maxGroups: 3")+", "+byRoom)),
			says: "only in south, west",
			edits: []edit{weights[1],
				{field: weights[0].field, value: strings.Replace(weights[0].value, "south", "south, west", 1)}},
		},
		"the other region has no GPU": {
			documents: all(small, large, sized("Deployment", 2, gpu, ""), placed(spread(two, two)+", "+byRoom)),
			says:      "even one replica", hides: "weight",
			edits: []edit{
				{"", "placement.spreadConstraints[0].minGroups", "1", "lower minGroups"},
				{"", "placement.spreadConstraints[1].minGroups", "1", "lower minGroups"},
			},
		},
		"there are too few replicas": {
			documents: all(north, south, sized("Deployment", 1, "", ""), placed(spread("", two)+", "+byRoom)),
			edits:     append(weights, edit{"Deployment/web", "replicas", "2", "at least 2 replicas"}),
		},
		"each region gets one cluster without a maxGroups": {
			documents: all(north, south, bare("west", "region: us"), web, placed(spread(two, "minGroups: 3"))),
			says:      "2 clusters of 3|unset maxGroups is 0",
			edits:     []edit{{field: "placement.spreadConstraints[1].maxGroups", value: "3"}},
		},
	})
	expectQuiet(t, map[string][]string{
		"by room":     all(north, south, web, placed(spread(two, two)+", "+byRoom)),
		"duplicated":  all(small, large, web, placed(spread(two, two))),
		"at most two": all(small, large, web, placed(spread("", "maxGroups: 2")+", "+aggregated)),
		"no replicas": all(small, large, sized("Deployment", 0, "", ""), placed(spread(two, two)+", "+byRoom)),
	})
}

func TestWhatCannotBeScheduledNamesTheFieldToChange(t *testing.T) {
	const onlyNorth = "clusterAffinity: {clusterNames: [north]}"
	hungry := sized("Deployment", 10, `requests: {cpu: "30", memory: 1Gi}`, "")
	tainted := func(taints string) string { return bare("north", "taints: ["+taints+"]") }
	mend(t, finding.Unschedulable, map[string]mending{
		"no maxGroups": {
			documents: all(north, south, web, placed(spread("", "minGroups: 2"))), says: "An unset maxGroups is 0",
			edits: []edit{{field: "placement.spreadConstraints[0].maxGroups", value: "2"}},
		},
		"no maxGroups for regions either": {
			documents: all(north, south, web, placed(spread("minGroups: 2", "minGroups: 2")+", "+byRoom)),
			edits: []edit{
				{field: "placement.spreadConstraints[0].maxGroups", value: "2"},
				{field: "placement.spreadConstraints[1].maxGroups", value: "2"},
			},
		},
		"too few clusters": {
			documents: all(north, south, web, placed(spread("", "minGroups: 3, maxGroups: 3"))),
			says:      "only 2 clusters",
			edits:     []edit{{field: "placement.spreadConstraints[0].minGroups", value: "2"}},
		},
		"too few regions, as one is tainted": {
			documents: all(bare("north", "region: eu, taints: [{key: full, effect: NoSchedule}]"), south, web,
				placed(spread(two, two))),
			says: "only 1 region and 1 cluster",
			edits: []edit{{"", "placement.clusterTolerations", "[{key: full, operator: Exists}]",
				"Add {key: full, operator: Exists} to"}},
		},
		"more clusters than the regions allowed have": {
			documents: all(north, south, web, placed(spread("minGroups: 1, maxGroups: 1", two))),
			says:      "At most 1 of|in 1 region",
			edits:     []edit{{field: "placement.spreadConstraints[1].minGroups", value: "1"}},
		},
		"a spread by label": {
			documents: all(north, south, web, placed("spreadConstraints: [{spreadByLabel: rack, minGroups: 2}]")),
			edits: []edit{{"", "placement.spreadConstraints", "[{spreadByField: cluster, " + two + "}]",
				"spreadByField: cluster"}},
		},
		"clusters without a region": {
			documents: all(bare("north", ""), web, placed(spread("maxGroups: 1", "maxGroups: 1"))),
			says:      "on the Cluster north",
			edits:     []edit{{"Cluster/north", "region", "eu", "Set spec.region"}},
		},
		"a name": {
			documents: all(north, web, placed("clusterAffinity: {clusterNames: [rome]}")),
			edits: []edit{{"", "placement.clusterAffinity.clusterNames", "[north]",
				"clusterAffinity.clusterNames so that it lets in a cluster such as north"}},
		},
		"labels, in every term": {
			documents: all(north, web, placed("clusterAffinities: [{affinityName: a, labelSelector: {matchLabels: "+
				"{a: b}}}, {affinityName: b, exclude: [north]}]")),
			edits: []edit{{field: "placement.clusterAffinities[0].labelSelector"}},
		},
		"two taints": {
			documents: all(tainted("{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}"), south,
				web, placed(onlyNorth)),
			edits: []edit{{"", "placement.clusterTolerations",
				"[{key: a, operator: Exists}, {key: b, operator: Exists}]",
				"{key: a, operator: Exists}, {key: b, operator: Exists} to placement.clusterTolerations"}},
		},
		"a cluster that is down": {
			documents: all(tainted("{key: cluster.karmada.io/not-ready, effect: NoSchedule}"), south, web,
				placed(onlyNorth)),
			says: "north is down", hides: "clusterTolerations",
			edits: []edit{{"", "placement.clusterAffinity", "{clusterNames: [north, south]}",
				"placement.clusterAffinity select another"}},
		},
		"a missing API": {
			documents: all(small, south, object("v1", "ServiceAccount", "a", ""),
				placed(onlyNorth, "v1 ServiceAccount")),
			says: "north does not list v1 ServiceAccount in status.apiEnablements",
			edits: []edit{{"", "placement.clusterAffinity", "{clusterNames: [south]}",
				"placement.clusterAffinity select a cluster that has it"}},
		},
		"no room": {
			documents: all(small, large, hungry, placed(onlyNorth+", "+byRoom)),
			says:      "short of cpu|resources.requests.cpu",
			edits: []edit{{"", "placement.clusterAffinity.clusterNames", "[north, south]",
				"clusterNames so that it lets in a cluster such as south"}},
		},
		"no room in one cluster": {
			documents: all(small, large, hungry, placed(spread("", "maxGroups: 1")+", "+aggregated)),
			edits: []edit{{"", "placement.spreadConstraints[0].maxGroups", "2",
				"raise placement.spreadConstraints[0].maxGroups"}},
		},
		"no room for so many pods": {
			documents: all(small, sized("Deployment", 60, "", ""), placed(byRoom)), says: "short of pods",
			edits: []edit{{"Deployment/web", "replicas", "50", "Lower the object's replicas"}},
		},
		"no capacity is reported": {
			documents: all(strings.Replace(member("north", "", ""), "resourceSummary: {allocatable: {}},", "", 1),
				web, placed(byRoom)),
			edits: []edit{{field: "placement.replicaScheduling",
				value: strings.TrimPrefix(equally, "replicaScheduling: ")}},
		},
	})
}

func TestWhatOnePlacementLeavesBehindIsBroughtAlong(t *testing.T) {
	// With north too small for it, the Deployment goes to south, and all else stays in north.
	hungry := sized("Deployment", 2, `requests: {cpu: "50"}`, "")
	hungry = strings.Replace(hungry, "{name: web}",
		`{name: web, labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}`, 1)
	parts := func(placement, kind, companion string) mending {
		return mending{
			documents: all(small, large, hungry, companion, placed(placement+", "+byRoom, deployments, kind)),
			hides:     "one policy",
			edits:     []edit{{field: "resourceSelectors[1]", said: "out of its policy's resourceSelectors"}},
			adds: func(message string) []string {
				asked := regexp.MustCompile(`placement.clusterAffinity alone .*: (\[.*\])`)
				clusters := asked.FindStringSubmatch(message)[1]
				return all(policy("own", "placement: {clusterAffinity: {clusterNames: "+clusters+"}}", kind))
			},
		}
	}
	const overflow = "clusterAffinities: [{affinityName: a, clusterNames: [north], overflowAffinities: " +
		"[{affinityName: b, clusterNames: [south]}]}]"
	service := object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{port: 80}]}")
	mend(t, finding.DependencyNotPropagated, map[string]mending{
		"a Service, by terms":    parts(homeThenSpare, "v1 Service", service),
		"a Service, by a spread": parts("spreadConstraints: "+inOneCluster, "v1 Service", service),
		"a Service, by overflow": parts(overflow, "v1 Service", service),
		"a budget": parts(homeThenSpare, "policy/v1 PodDisruptionBudget",
			object("policy/v1", "PodDisruptionBudget", "web",
				"spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}")),
		"a NetworkPolicy": parts(homeThenSpare, "networking.k8s.io/v1 NetworkPolicy",
			object("networking.k8s.io/v1", "NetworkPolicy", "web", "spec: {podSelector: {matchLabels: {app: web}}}")),
		"an autoscaler": parts(homeThenSpare, hpas, object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
			"spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}")),
		"a ConfigMap": {
			documents: all(small, large, strings.Replace(hungry, "containers:",
				"volumes: [{name: v, configMap: {name: c}}], containers:", 1),
				object("v1", "ConfigMap", "c", ""), placed(homeThenSpare+", "+byRoom, deployments, "v1 ConfigMap")),
			says: "each object picks its own term", hides: "same clusters",
			edits: []edit{{field: "propagateDeps", value: "true"}},
		},
	})
	expectQuiet(t, map[string][]string{
		"both on the first term": all(small, large, web, service,
			placed(homeThenSpare+", "+byRoom, deployments, "v1 Service")),
		"an ExternalName Service": all(north, south, web, policy("p", inNorth, deployments),
			strings.Replace(service, "spec: {", "spec: {type: ExternalName, externalName: example.com, ", 1),
			policy("own", inSouth, "v1 Service")),
		"a Service for some of the clusters": all(small, large, web, service, placed(""),
			policy("own", "placement: {"+homeThenSpare+"}", "v1 Service")),
	})
}

func cronJob(resources string) string {
	return object("batch/v1", "CronJob", "web", `spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: main, image: "web:1", resources: {`+resources+`}}]}}}}}`)
}

func TestACronJobIsToldThatWeightsSwitchItsSpreadOff(t *testing.T) {
	once := edit{field: "placement.spreadConstraints", value: inOneCluster}
	mend(t, finding.CronJobRunsSeveralTimes, map[string]mending{
		"duplicated": {documents: all(north, south, cronJob(""), placed("", "batch/v1 CronJob")), edits: []edit{once}},
		"with weights": {
			documents: all(north, south, cronJob(""), placed(equally, "batch/v1 CronJob")),
			edits:     []edit{once, {field: "placement.replicaScheduling"}},
		},
	})
}

func TestANamespaceHasAFindingOnlyIfAPolicyNearlySelectsIt(t *testing.T) {
	g := NewWithT(t)
	documents := all(north, object("v1", "Namespace", "shop", ""))
	g.Expect(findingsIn(t, documents, "")).To(BeEmpty())
	g.Expect(ask(t, documents, "explain ns/shop --offline")).To(ContainSubstring("creates it in every member"))
	documents = append(documents, object("policy.karmada.io/v1alpha1", "ClusterPropagationPolicy", "p",
		"spec: {resourceSelectors: [{apiVersion: v2, kind: Namespace, name: shop}], placement: {}}"))
	g.Expect(findingsIn(t, documents, "")).To(ContainElement(HaveField("Reason", finding.NamespaceSynced.Code)))
}
