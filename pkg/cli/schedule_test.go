package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	byRoom     = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, weightPreference: {dynamicWeight: AvailableReplicas}}"
	packed     = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}"
	parisFirst = "clusterAffinities: [{affinityName: home, clusterNames: [paris]}, {affinityName: spare, clusterNames: [ohio]}]"
	pickOne    = "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]"
)

var threeSizes = sizedCluster("paris", "eu", 20) + sizedCluster("ohio", "us", 10) + sizedCluster("lima", "sa", 1)

// weighted takes entries such as "paris=2".
func weighted(entries ...string) string {
	for i, entry := range entries {
		name, weight, _ := strings.Cut(entry, "=")
		entries[i] = fmt.Sprintf("{targetCluster: {clusterNames: [%s]}, weight: %s}", name, weight)
	}
	return "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted, " +
		"weightPreference: {staticWeightList: [" + strings.Join(entries, ", ") + "]}}"
}

// withReal returns a Deployment named web as a snapshot has it: with its policy, and a binding that is scheduled to some clusters.
func withReal(replicas int, placement, clusters, term string) string {
	const claim = `labels: {propagationpolicy.karmada.io/permanent-id: p1%s}, annotations: {propagationpolicy.karmada.io/namespace: default,
    propagationpolicy.karmada.io/name: web%s}`
	applied, _ := json.Marshal(asJSON("{" + placement + "}"))
	objects := strings.Replace(placed("Deployment", "web", replicas, placement, ""), "metadata: {name: web}",
		"metadata: {name: web, uid: u1, resourceVersion: \"1\", "+fmt.Sprintf(claim, "", "")+"}", 1)
	objects = strings.Replace(objects, "metadata: {name: web}", "metadata: {name: web, labels: {propagationpolicy.karmada.io/permanent-id: p1}}", 1)
	return objects + fmt.Sprintf(`---
{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {name: web-deployment, namespace: default, uid: b1, generation: 1,
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: u1, controller: true}], %s},
  spec: {resource: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: web, uid: u1}, replicas: %d, placement: {%s}, clusters: [%s]},
  status: {schedulerObservedGeneration: 1, schedulerObservingAffinityName: "%s", lastScheduledTime: "2026-01-01T00:00:00Z"}}
`, fmt.Sprintf(claim, ", resourcebinding.karmada.io/permanent-id: b1", ", policy.karmada.io/applied-placement: "+string(applied)),
		replicas, placement, clusters, term)
}

func asJSON(text string) string {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return string(data)
}

func scheduleOf(t *testing.T, files, target string) (schedule prism.Schedule) {
	t.Helper()
	result := run(t, files, "explain "+target+" --all-clusters --offline -f - -o json")
	NewWithT(t).Expect(json.Unmarshal([]byte(result.Out), &schedule)).To(Succeed(), result.Err)
	return schedule
}

func TestExplainSaysWhyAClusterGetsThatMany(t *testing.T) {
	overflow := "clusterAffinities: [{affinityName: home, clusterNames: [ohio], overflowAffinities: [{affinityName: more, clusterNames: [paris]}]}], " + byRoom
	for name, c := range map[string]struct {
		replicas           int
		placement, cluster string
		want               []string
	}{
		"rounded up":           {7, weighted("paris=2", "ohio=1"), "paris", []string{"weight is 2 of 3, so its share is 4.67 of 7, rounded up to 5"}},
		"rounded down":         {7, weighted("paris=2", "ohio=1"), "ohio", []string{"2.33 of 7, rounded down to 2"}},
		"no weight":            {7, weighted("paris=2", "ohio=1"), "lima", []string{"Weight", "has no weight in staticWeightList"}},
		"rounds to none":       {2, weighted("paris=9", "ohio=1"), "ohio", []string{"0.2 of 2, which rounds to none"}},
		"a tiny share":         {1, weighted("paris=9999", "ohio=1"), "ohio", []string{"0.0001 of 1"}},
		"the highest weight":   {4, weighted("paris=1", "paris=3", "ohio=1"), "paris", []string{"weight is 3 of 4"}},
		"no weighted one fits": {3, weighted("rome=1"), "lima", []string{"all count alike", "1 of 3"}},
		"a tie":                {4, evenly, "lima", []string{"1.33 of 4", "UID breaks the tie"}},
		"by room":              {9, byRoom, "ohio", []string{"ROOM", "10     cpu", "weight is 10 of 31", "estimators"}},
		"packed":               {9, packed, "ohio", []string{"Resources", "Aggregated uses the fewest"}},
		"spread":               {1, pickOne, "ohio", []string{"SpreadConstraint", "highest score, and then the most room"}},
		"overflow":             {12, overflow, "paris", []string{"20 of 20, so its share is 2 of 2"}},
		"no overflow":          {4, overflow, "paris", []string{"only the replicas that the earlier groups have no room for"}},
		"a term that is full":  {25, "clusterAffinities: [{affinityName: home, clusterNames: [lima]}, {affinityName: spare}], " + byRoom, "lima", []string{`"home" does not work`, `uses the term "spare"`}},
		"too many":             {40, byRoom, "paris", []string{"cannot take all the replicas", "A fresh schedule fails"}},
		"none at all":          {0, evenly, "paris", []string{"has no replicas"}},
		"not in the affinity":  {1, onlyParis, "ohio", []string{"Affinity", "clusterNames has only paris"}},
	} {
		t.Run(name, func(t *testing.T) {
			answer := run(t, threeSizes+placed("Deployment", "web", c.replicas, c.placement, ""), "explain deploy/web --offline -f - --cluster "+c.cluster)
			NewWithT(t).Expect(answer).To(And(exits(0, c.want...), Not(exits(0, "history"))))
		})
	}
}

func TestAViewTellsNoWeightFromAShareThatRoundsToNone(t *testing.T) {
	NewWithT(t).Expect(run(t, threeSizes+placed("Deployment", "web", 2, weighted("paris=9", "ohio=1"), ""), "explain deploy/web --offline -f -")).
		To(exits(0, "Divided by static weights", "lima", "has no weight", "ohio", "rounds to none"))
}

func TestExplainSaysWhenASplitIsHistory(t *testing.T) {
	g := NewWithT(t)
	schedule := scheduleOf(t, twoRegions+withReal(6, evenly, "{name: ohio, replicas: 6}", ""), "deploy/web")
	g.Expect(schedule.History).To(holds("2026-01-01", "It is in ohio (6), and a fresh schedule would give ohio (3), paris (3)"))
	g.Expect(schedule.Clusters[1]).To(And(HaveField("Verdict", "NotRescheduled"), HaveField("Now", BeNil()), HaveField("ExactShare", "3")))

	// What a cluster has of the object counts as room for it.
	schedule = scheduleOf(t, twoRegions+withReal(6, byRoom, "{name: ohio, replicas: 6}", ""), "deploy/web")
	g.Expect(schedule.Clusters[0]).To(And(HaveField("Room", HaveValue(BeEquivalentTo(10))), HaveField("Weight", HaveValue(BeEquivalentTo(16)))))

	onSpare := twoRegions + withReal(2, parisFirst, "{name: ohio, replicas: 2}", "spare")
	g.Expect(scheduleOf(t, onSpare, "deploy/web").History).To(ContainSubstring("would give paris (2)"))
	g.Expect(scheduleOf(t, onSpare, "deploy/web --karmada-version=v1.18").History).To(BeEmpty(), "which keeps the term in use")
}

func TestExplainShowsTheFitOfEachComponent(t *testing.T) {
	flink := `---
{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: {name: job}, spec: {job: {parallelism: 4},
  flinkConfiguration: {taskmanager.numberOfTaskSlots: "1"},
  jobManager: {replicas: 1, resource: {cpu: 1, memory: 1Gi}}, taskManager: {resource: {cpu: 3, memory: 1Gi}}}}
` + policy("job", selecting("flink.apache.org/v1beta1", "FlinkDeployment")+"\n  placement: {"+pickOne+"}")
	NewWithT(t).Expect(run(t, threeSizes+flink, "explain flinkdeployment/job --all-clusters --offline -f - --feature-gates=MultiplePodTemplatesScheduling=true")).
		To(exits(0, "All its components", "paris", "Scheduled", "ohio", "jobmanager, with 1 replica, fits", "taskmanager, with 4 replicas, finds too little room: cpu leaves room for 3"))
}

func TestExplainTakesAMemberAsItsCluster(t *testing.T) {
	g := NewWithT(t)
	const files = " --offline -f EXAMPLES"
	g.Expect(run(t, "", "explain cm/storefront-settings --cluster member2"+files)).To(exits(0, "Deployment shop/storefront goes there"))
	g.Expect(run(t, "", "explain ns/shop --cluster member2"+files)).To(exits(0, "namespace controller"))
	g.Expect(run(t, "", "explain deploy/storefront --cluster membr2"+files)).To(fails(`no cluster named "membr2"; did you mean member2?`))
	g.Expect(run(t, "", "explain pp/storefront --all-clusters"+files)).To(fails("objects that Karmada schedules"))
	g.Expect(run(t, placed("Deployment", "web", 1, "clusterAffinity: {labelSelector: {matchLabels: {a: b}}}", ""), "explain deploy/web --cluster paris --offline -f -")).
		To(exits(0, "Could not tell (ClustersUnknown)"))
}
