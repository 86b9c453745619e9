package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func sizedCluster(name, region string, cpus int) string {
	return fmt.Sprintf(`---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s}, spec: {region: %s},
  status: {resourceSummary: {allocatable: {cpu: "%d", pods: "110"}}}}
`, name, region, cpus)
}

// placed is a workload whose pods ask for one CPU each, and its policy.
func placed(kind, name string, replicas int, placement, more string) string {
	return fmt.Sprintf(`---
{apiVersion: apps/v1, kind: %[1]s, metadata: {name: %[2]s}, spec: {replicas: %[3]d, selector: {matchLabels: {app: %[2]s}}, %[4]s
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: c, image: c, resources: {requests: {cpu: "1"}}}]}}}}
`, kind, name, replicas, more) + policy(name, fmt.Sprintf(
		"{resourceSelectors: [{apiVersion: apps/v1, kind: %s, name: %s}], placement: {%s}}", kind, name, placement))
}

const (
	evenly      = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
	onlyParis   = "clusterAffinity: {clusterNames: [paris]}"
	evictionOn  = " --feature-gates=Failover=true --enable-no-execute-taint-eviction"
	taintPolicy = `---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterTaintPolicy, metadata: {name: down}, spec: {taints: [{key: down, effect: NoExecute}],
  addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}]}}
`
)

var twoRegions = sizedCluster("paris", "eu", 10) + sizedCluster("ohio", "us", 10)

func drillOf(t *testing.T, files, arguments string) (status prism.DrillStatus) {
	t.Helper()
	result := run(t, files, "drill --offline -f - -o json "+arguments)
	NewWithT(t).Expect(json.Unmarshal([]byte(result.Out), &status)).To(Succeed(), result.Err)
	return status
}

func fates(outcome *prism.DrillOutcome) map[string]prism.Fate {
	all := map[string]prism.Fate{}
	for _, object := range outcome.Objects {
		all[object.Resource.Name] = object.Fate
	}
	return all
}

func TestADrillFailsIfAVolumeStaysBehind(t *testing.T) {
	g, drill := NewWithT(t), "drill paris --offline -f -"
	g.Expect(run(t, twoRegions+placed("StatefulSet", "db", 2, evenly, ""), drill)).To(exits(0))
	withVolumes := placed("StatefulSet", "db", 2, evenly, "volumeClaimTemplates: [{metadata: {name: data}}],")
	g.Expect(run(t, twoRegions+withVolumes, drill)).To(exits(1, "1 losing data"))
}

func TestADrillShowsBothOutcomes(t *testing.T) {
	g := NewWithT(t)
	files := twoRegions + placed("Deployment", "split", 4, evenly, "") + placed("Deployment", "twice", 1, "", "") +
		placed("StatefulSet", "db", 1, onlyParis, "volumeClaimTemplates: [{metadata: {name: data}}],")
	status := drillOf(t, files, "paris")
	g.Expect(status.SwitchesOff).To(ConsistOf(ContainSubstring("ClusterTaintPolicy")))
	g.Expect(status.SwitchesUnknown).To(ConsistOf("the feature gate Failover", "--enable-no-execute-taint-eviction"))
	scenario := status.Scenarios[0]
	g.Expect(fates(&scenario.AsConfigured)).To(Equal(map[string]prism.Fate{
		"split": prism.FateStranded, "twice": prism.FateStranded, "db": prism.FateNowhere,
	}))
	g.Expect(fates(scenario.WithEviction)).To(Equal(map[string]prism.Fate{
		"split": prism.FateMoved, "twice": prism.FateReduced, "db": prism.FateNowhere,
	}))
	g.Expect(scenario.AsConfigured.Objects[0]).To(And(HaveField("OnlyCopy", true), HaveField("DataLost", true)))
	g.Expect(run(t, files, "drill paris --offline -f -")).To(exits(1, "does not evict", "Failover", "Losing paris", "upper bound"))
	g.Expect(run(t, files, "drill ohio --offline -f -")).To(exits(0))

	switchedOn := drillOf(t, files+taintPolicy, "paris"+evictionOn)
	g.Expect(switchedOn.SwitchesOff).To(BeEmpty())
	g.Expect(switchedOn.Scenarios[0].AsConfigured).To(Equal(*scenario.WithEviction))
}

func TestADrillAddsUpDemand(t *testing.T) {
	g := NewWithT(t)
	one := twoRegions + placed("Deployment", "a", 6, evenly, "")
	g.Expect(run(t, one, "drill paris --with-eviction --offline -f -")).To(exits(0, "ohio: cpu 3 → 6 of 10"))
	two := one + placed("Deployment", "b", 6, evenly, "")
	g.Expect(run(t, two, "drill paris --with-eviction --offline -f -")).To(exits(1, "ohio: cpu 6 → 12 of 10", "does not fit"))
}

func TestADrillChoosesItsClusters(t *testing.T) {
	g := NewWithT(t)
	files := twoRegions + sizedCluster("rome", "eu", 10) + placed("Deployment", "a", 1, "clusterAffinity: {exclude: [ohio]}", "")
	for arguments, want := range map[string]string{"-l region=eu": "paris rome", "--each": "ohio|paris|rome", "--each=region": "paris rome|ohio"} {
		var losses []string
		for _, scenario := range drillOf(t, files, arguments).Scenarios {
			losses = append(losses, strings.Join(scenario.Lost, " "))
		}
		g.Expect(strings.Join(losses, "|")).To(Equal(want))
	}
	for arguments, want := range map[string]string{
		"pariss": "did you mean paris?", "-l region=mars": "no cluster matches", "--each=zone": `no "zone" on`, "": "say which clusters",
	} {
		g.Expect(run(t, files, "drill --offline -f - "+arguments)).To(fails(want))
	}

	withSuite(t, "tests: [{name: one, files: [all.yaml], survives: [{each: cluster}]}, {name: region, files: [all.yaml], survives: [{each: region}]}]")
	g.Expect(os.WriteFile("all.yaml", []byte(files), 0o600)).To(Succeed())
	g.Expect(run(t, "", "test")).To(exits(1, "✓ prism-test.yaml: one", "not survive the loss of paris, rome: 1 running nowhere"))
}

func TestADiffFailsOnTheChosenRisks(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	base := twoRegions + placed("Deployment", "a", 6, evenly, "") + placed("Deployment", "b", 6, evenly, "")
	g.Expect(os.WriteFile("base.yaml", []byte(base), 0o600)).To(Succeed())
	g.Expect(run(t, "", "diff --base base.yaml --delete cluster/paris --fail-on DoesNotFit")).To(exits(1, "ohio"))
	smaller := placed("Deployment", "a", 4, evenly, "")
	g.Expect(run(t, smaller, "diff --base base.yaml -f - --fail-on RemovedFromCluster,DoesNotFit")).To(exits(0, "scales down"))
	g.Expect(run(t, smaller, "diff --base base.yaml -f - --fail-on scaleddown")).To(exits(1))
	g.Expect(run(t, smaller, "diff --base base.yaml -f - --fail-on Doom")).To(fails(`"Doom" is not one of`))
}

func TestADrillDoesNotPassOnSwitchesThatItDoesNotKnow(t *testing.T) {
	g := NewWithT(t)
	// These survive while they stay where they are, and do not fit if they move.
	files := twoRegions + taintPolicy + placed("Deployment", "a", 6, evenly, "") + placed("Deployment", "b", 6, evenly, "")
	const drill = "drill paris --offline -f -"
	g.Expect(run(t, files, drill)).To(exits(1, "It is not known whether", "--feature-gates=Failover=", "If eviction is off", "If it is on"))
	g.Expect(run(t, files, drill+evictionOn)).To(exits(1, "This Karmada evicts"))
	for off, lacks := range map[string]string{
		"--feature-gates=Failover=false":           "Failover",
		"--enable-no-execute-taint-eviction=false": "--enable-no-execute-taint-eviction",
		"--enable-taint-manager=false":             "--enable-taint-manager",
		"--controllers=*,-cluster":                 "the controller cluster ",
		"--controllers=*,-clustertaintpolicy":      "the controller clustertaintpolicy",
	} {
		g.Expect(run(t, files, drill+evictionOn+" "+off)).To(exits(0, "does not evict", lacks, "As it is set up: 2 partly stranded"))
	}
}

func TestADrillSaysHowLongEvictionsTake(t *testing.T) {
	g := NewWithT(t)
	files := twoRegions + taintPolicy
	for _, name := range strings.Fields("a b c d e f g") {
		files += placed("Deployment", name, 1, "", "")
	}
	const drill = "drill paris --offline -f -" + evictionOn
	g.Expect(run(t, files, drill)).To(exits(0, "7 evictions; the last starts 4s after", "was not given --resource-eviction-rate"))
	g.Expect(run(t, files, drill+" --resource-eviction-rate=0.1")).To(exits(0, "the last starts 20s after"))
}
