package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	zonedClusters = `---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: wide}, spec: {zones: [a, b]}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: narrow}, spec: {zones: [a]}}
`
	inZoneA     = "{fieldSelector: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}"
	webWorkload = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 4, selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: "nginx:1"}]}}}}
`
)

func webPolicy(spec string) string {
	return webWorkload + policy("p", selecting("apps/v1", "Deployment")+"\n  "+spec)
}

func overrideOf(rule string) string {
	return "---\n{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {overrideRules: [" + rule + "]}}\n"
}

// snapshotOn makes files a snapshot of a Karmada with these settings.
func snapshotOn(settings, files string) string {
	return `{apiVersion: karmada-prism.io/v1alpha1, kind: Snapshot, metadata: {name: snapshot}, settings: {` + settings + `}, kinds: [
  {group: apps, kind: Deployment, versions: [v1], resource: deployments, namespaced: true},
  {group: policy.karmada.io, kind: PropagationPolicy, versions: [v1alpha1], resource: propagationpolicies, namespaced: true},
  {group: policy.karmada.io, kind: OverridePolicy, versions: [v1alpha1], resource: overridepolicies, namespaced: true},
  {group: cluster.karmada.io, kind: Cluster, versions: [v1alpha1], resource: clusters}]}
` + files
}

func TestZoneInSelectsAsEachVersionDoes(t *testing.T) {
	for name, test := range map[string]struct{ files, onlyIfOneZoneIsEnough string }{
		"placement": {webPolicy("placement: {clusterAffinity: " + inZoneA + "}"), "wide  Applied"},
		"weights": {webPolicy(`placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted,
    weightPreference: {staticWeightList: [{weight: 1, targetCluster: ` + inZoneA + `}]}}}`), "2 replicas"},
		"override": {webPolicy("placement: {clusterAffinity: {clusterNames: [wide]}}") +
			overrideOf("{targetCluster: "+inZoneA+", overriders: {labelsOverrider: [{operator: add, value: {x: z}}]}}"), "rule 0"},
	} {
		for version, enough := range map[string]bool{"v1.16": false, "v1.17": false, "v1.18": true, "v1.19": true} {
			g := NewWithT(t)
			answer := run(t, zonedClusters+test.files, "explain deploy/web --offline -f - --karmada-version="+version)
			g.Expect(answer).To(exits(0, "Propagated"))
			g.Expect(strings.Contains(strings.ReplaceAll(answer.Out, "    Applied", "  Applied"), test.onlyIfOneZoneIsEnough)).
				To(Equal(enough), "%s on %s: %s", name, version, answer.Out)
			g.Expect(answer.Out).NotTo(ContainSubstring("DependsOnVersion"))
		}
		NewWithT(t).Expect(run(t, zonedClusters+test.files, "explain deploy/web --offline -f -")).
			To(exits(0, "DependsOnVersion", "wide", "v1.18", "assumes v1.19"))
	}
}

func TestEachVersionRefusesWhatItsOwnSchemaAndWebhookDo(t *testing.T) {
	const failover = "placement: {}\n  propagateDeps: true\n  failover: {application: {decisionConditions: {}, purgeMode: "
	for name, test := range map[string]struct{ files, takenBy string }{
		"Graciously":      {webPolicy(failover + "Graciously}}"), "v1.16 v1.17 v1.18"},
		"a grace period":  {webPolicy(failover + "Graciously, gracePeriodSeconds: 5}}"), "v1.16 v1.17 v1.18"},
		"a needless one":  {webPolicy(failover + "Immediately, gracePeriodSeconds: 5}}"), ""},
		"Gt":              {webPolicy(`placement: {clusterTolerations: [{key: k, operator: Gt, value: "1"}]}`), "v1.16 v1.17"},
		"an empty patch":  {overrideOf("{overriders: {fieldOverrider: [{fieldPath: /data/a}]}}"), "v1.16 v1.17"},
		"a foreign scope": {policy("p", "resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: other}]\n  placement: {}"), "v1.16"},
		"workloadAffinity": {
			webPolicy("placement: {workloadAffinity: {affinity: {groupByLabelKey: app}}}"), "v1.17 v1.18 v1.19",
		},
	} {
		var takers []string
		for _, version := range []string{"v1.16", "v1.17", "v1.18", "v1.19"} {
			if run(t, cluster+test.files, "check --offline -f - --karmada-version="+version).Code != 2 {
				takers = append(takers, version)
			}
		}
		NewWithT(t).Expect(strings.Join(takers, " ")).To(Equal(test.takenBy), name)
	}
	NewWithT(t).Expect(run(t, cluster+webPolicy(failover+"Graciously}}"), "check --offline -f -")).
		To(fails("v1.19 refuses what v1.18 takes", "--karmada-version", `Unsupported value: "Graciously"`))
}

func TestCheckListsWhatTheNextVersionWouldDo(t *testing.T) {
	g := NewWithT(t)
	const check = "check --offline -f - --karmada-version="
	files := zonedClusters + webPolicy("placement: {clusterAffinity: "+inZoneA+`}
  propagateDeps: true
  schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: high}
  failover: {application: {decisionConditions: {}, purgeMode: Graciously}}`)
	old := snapshotOn("karmada-version: v1.17", files)
	g.Expect(run(t, old, check+"v1.19")).To(exits(1, "RefusedAfterUpgrade", "Write Gracefully",
		"ChangesWithUpgrade", "selects wide only", "ChangesWithUpgrade", "PriorityClass high", "1 error, 2 warnings"))
	g.Expect(run(t, old, check+"v1.18")).To(exits(0, "selects wide only", "0 errors, 1 warning"))
	g.Expect(run(t, old, check+"v1.17")).To(exits(0, "0 errors, 0 warnings"))
	g.Expect(run(t, old, check+"v1.19 --feature-gates=PriorityBasedScheduling=false").Out).NotTo(ContainSubstring("PriorityClass high"))
	g.Expect(run(t, snapshotOn("", files), check+"v1.19")).To(exits(1, "1 error, 1 warning"), "a snapshot without a version is of v1.18")
}

func TestATaintPolicyIsComparedAcrossVersionsToo(t *testing.T) {
	files := zonedClusters + webPolicy("placement: {}") + `---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterTaintPolicy, metadata: {name: down},
  spec: {taints: [{key: down, effect: NoSchedule}], targetClusters: ` + inZoneA + `,
    removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["True"]}]}}`
	NewWithT(t).Expect(run(t, files, "check --offline -f - --karmada-version=v1.18 --feature-gates=Failover=true")).
		To(exits(0, "DependsOnVersion  ClusterTaintPolicy down", "selects wide only", "0 errors, 0 warnings, 1 info"))
}

func TestAKindIsAWorkloadOnlyWhereItsScriptIsBundled(t *testing.T) {
	g := NewWithT(t)
	files := cluster + policy("p", selecting("ray.io/v1", "RayService")+"\n  placement: {}") + `---
{apiVersion: ray.io/v1, kind: RayService, metadata: {name: r}, spec: {rayClusterConfig: {
  headGroupSpec: {template: {spec: {containers: [{name: c, image: ray}]}}}}}}`
	const explain = "explain rayservice/r --offline -f - --karmada-version="
	g.Expect(run(t, files, explain+"v1.17")).To(exits(0, "1 replica"))
	g.Expect(run(t, files, explain+"v1.16")).To(And(exits(0, "paris"), Not(exits(0, "replica"))))
	g.Expect(run(t, files, "check --offline -f - --karmada-version=v1.17")).To(exits(0, "DependsOnVersion", "only from v1.17"))
}

func TestAnAnswerNamesOnlyTheDefaultsThatItRestsOn(t *testing.T) {
	g := NewWithT(t)
	const explain = "explain deploy/storefront --offline -f EXAMPLES"
	g.Expect(run(t, "", explain)).To(exits(0, "Assumed: The feature gate PropagateDeps is taken to be on"))
	g.Expect(run(t, "", "explain cm/storefront-settings --offline -f EXAMPLES")).To(exits(0, "Assumed: The feature gate PropagateDeps"))
	g.Expect(run(t, "", explain+" --feature-gates=PropagateDeps=true").Out).NotTo(ContainSubstring("Assumed"))
	g.Expect(run(t, cluster+webPolicy("placement: {}"), "check --offline -f -").Out).To(HavePrefix("No findings"))

	preempting := cluster + webWorkload + policy("p",
		"resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]\n  placement: {}\n  preemption: Always")
	const check = "check --offline -f - --fail-on=warning"
	g.Expect(run(t, preempting, check)).To(exits(0, "SettingAssumed", "PropagationPolicyPreemption=true or false"))
	g.Expect(run(t, preempting, check+" --feature-gates=PropagationPolicyPreemption=false")).To(exits(1, "SettingIgnored"))
	g.Expect(run(t, preempting, check+" --feature-gates=AllAlpha=true,StagedPropagation=true")).
		To(And(exits(0, "No findings"), HaveField("Err", ContainSubstring("does not know the feature gate StagedPropagation"))))
}

func TestNoNamespaceIsSyncedWithoutItsController(t *testing.T) {
	g := NewWithT(t)
	const check = "explain ns/shop --offline -f -"
	const files = cluster + `---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: nearly},
  spec: {resourceSelectors: [{apiVersion: v2, kind: Namespace, name: shop}], placement: {}}}
`
	g.Expect(run(t, files, check)).To(exits(0, "NamespaceSynced"))
	g.Expect(run(t, files, check+" --controllers=*,-namespace")).To(And(exits(0), Not(exits(0, "NamespaceSynced"))))
}
