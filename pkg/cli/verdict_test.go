package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const (
	osloAndRome = `---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: oslo, labels: {env: prod}}}
---
{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: rome}}
`
	brokenOverride = `---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: broken}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
  overrideRules: [{overriders: {plaintext: [{path: /spec/no/such, operator: replace, value: 1}]}}]}}
`
	deploymentHook = `---
{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterWebhookConfiguration, metadata: {name: hook}, webhooks: [{name: hook.example.com,
  rules: [{operations: [InterpretReplica], apiGroups: [apps], apiVersions: [v1], kinds: [Deployment]}]}]}
`
)

// A world is some files, and each gate's question is about shop.
var gates = map[string]string{
	"check":   "check --offline -f now",
	"diff":    "diff --base now -f next --prune --fail-on RemovedFromCluster",
	"drill":   "drill --each --offline -f now",
	"actions": "actions --offline -f now",
	"test":    "test now",
}

// inWorld makes the revisions now and next from the texts of a policy. What is empty is left out.
func inWorld(t *testing.T, now, next string, shared map[string]string) {
	tree := map[string]string{"now/prism-test.yaml": "tests: [{files: [.], failOn: error}]", "now/policy.yaml": now, "next/policy.yaml": next}
	for name, text := range shared {
		tree["now/"+name], tree["next/"+name] = text, text
	}
	inRepository(t, tree)
}

func TestNoGatePassesOnAGap(t *testing.T) {
	byLabel := func(value string) string {
		return shopPolicy("placement: {clusterAffinity: {labelSelector: {matchLabels: {env: " + value + "}}}}")
	}
	// With everything in sight, shop is only in oslo, its override fails, and the change takes it out.
	t.Run("the truth", func(t *testing.T) {
		inWorld(t, byLabel("prod"), byLabel("test"), map[string]string{"app.yaml": shopApp + osloAndRome})
		g := NewWithT(t)
		g.Expect(run(t, "", gates["diff"]+" --allow-unknown")).To(exits(1, "deleted from oslo"))
		g.Expect(run(t, "", gates["drill"]+" --allow-unknown")).To(exits(1, "running nowhere"))
		g.Expect(run(t, brokenOverride, gates["check"]+" -f - --allow-unknown")).To(exits(1, "OverrideFailed"))
	})
	const known = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: known}}\n"
	anchor := known + policy("known", selecting("v1", "ConfigMap")+"\n  placement: {clusterAffinity: {clusterNames: [oslo, rome]}}")
	for name, world := range map[string]struct {
		now, next, reason string
		shared            map[string]string
	}{
		"no Clusters":      {byLabel("prod"), byLabel("test"), "ClustersUnknown", map[string]string{"app.yaml": shopApp + brokenOverride + anchor}},
		"an unread policy": {byLabel("{{ .now }}"), byLabel("{{ .next }}"), "FileUnread", map[string]string{"app.yaml": shopApp + brokenOverride + osloAndRome}},
		"an unread object": {byLabel("prod"), byLabel("test"), "FileUnread", map[string]string{"app.yaml": shopTemplate, "rest.yaml": brokenOverride + osloAndRome}},
		"an unread override": {shopIn("oslo, rome"), shopIn("rome, oslo"), "FileUnread", map[string]string{
			"app.yaml": shopApp + osloAndRome, "override.yaml": strings.Replace(brokenOverride, "value: 1", "value: {{ .Values.one }}", 1),
		}},
		"a webhook": {shopIn("oslo, rome"), shopIn("rome, oslo"), "InterpreterFailed", map[string]string{"app.yaml": shopApp + osloAndRome + deploymentHook}},
	} {
		for gate, line := range gates {
			t.Run(name+"/"+gate, func(t *testing.T) {
				inWorld(t, world.now, world.next, world.shared)
				g, got := NewWithT(t), run(t, "", line)
				g.Expect(got).To(exits(1, "Could not tell ("+world.reason+")"), got.Err)
				g.Expect(got.Out).NotTo(MatchRegexp("✓|No findings|No change|Nothing is due"))
				g.Expect(run(t, "", line+" --allow-unknown")).To(exits(0, "Could not tell"))
			})
		}
	}
}

func TestAGapWithNoBearingLeavesACleanPass(t *testing.T) {
	unselected := "apiVersion: batch/v1\nkind: CronJob\nmetadata:\n  name: {{ .Release.Name }}\n"
	for name, shared := range map[string]map[string]string{
		"nothing unseen":                     {"app.yaml": shopApp + osloAndRome},
		"no Clusters, and all named":         {"app.yaml": shopApp},
		"an unread object that none selects": {"app.yaml": shopApp + osloAndRome, "job.yaml": unselected},
		"a webhook for another kind":         {"app.yaml": shopApp + osloAndRome + strings.Replace(deploymentHook, "[Deployment]", "[DaemonSet]", 1)},
	} {
		for gate, line := range gates {
			t.Run(name+"/"+gate, func(t *testing.T) {
				inWorld(t, shopIn("oslo, rome"), shopIn("rome, oslo"), shared)
				got := run(t, "", line)
				NewWithT(t).Expect(got).To(And(exits(0), HaveField("Out", Not(ContainSubstring("Could not tell")))), got.Out)
			})
		}
	}
}

func TestAClusterThatLeavesLosesItsNamespacesOfflineToo(t *testing.T) {
	const namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"
	kept := shopApp + osloAndRome + shopPolicy("preserveResourcesOnDeletion: true\n  placement: {}")
	g, line := NewWithT(t), "diff -n shop --base - --delete cluster/rome --fail-on DeletesData"
	g.Expect(run(t, kept+namespace, line+" --allow-unknown")).To(exits(1, "Namespace shop", "rome loses everything in it"))
	g.Expect(run(t, kept, line)).To(exits(1, "Could not tell", "Namespace shop"))
}

func TestAJobWhoseCompletionsAreDividedAnewIsRefused(t *testing.T) {
	const job = `---
{apiVersion: batch/v1, kind: Job, metadata: {name: crunch}, spec: {parallelism: 2, completions: 10,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: crunch}]}}}}
`
	dividedOver := func(clusters string) string {
		return policy("crunch", selecting("batch/v1", "Job")+"\n  placement: {clusterAffinity: {clusterNames: ["+clusters+"]}, "+
			"replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}")
	}
	inRepository(t, map[string]string{"base.yaml": job + osloAndRome + dividedOver("oslo, rome")})
	got := run(t, dividedOver("oslo"), "diff --base base.yaml -f - --fail-on Refused")
	NewWithT(t).Expect(got).To(And(exits(1, "oslo will refuse it, as spec.completions cannot change"), HaveField("Out", Not(ContainSubstring("scales up")))))
}

const claim = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: books}, spec: {accessModes: [ReadWriteOnce]}}\n"

func claimIn(name, cluster, more string) string {
	return policy(name, selecting("v1", "PersistentVolumeClaim")+"\n  placement: {clusterAffinity: {clusterNames: ["+cluster+"]}}\n  "+more)
}

func TestALossOfDataThatIsPutOffOrLeftToChanceDoesNotPass(t *testing.T) {
	inRepository(t, map[string]string{"base.yaml": claim + osloAndRome + claimIn("a", "oslo", "priority: 2") + claimIn("z", "rome", "priority: 1")})
	g, line := NewWithT(t), "diff --base base.yaml -f - --fail-on DeletesData"
	g.Expect(run(t, claimIn("a", "rome", "activationPreference: Lazy"), line)).To(exits(1, "oslo loses", "at its next edit"))
	g.Expect(run(t, claimIn("a", "rome", "preserveResourcesOnDeletion: true"), line)).To(exits(1, "Could not tell", "Apply that setting first"))
	g.Expect(run(t, claimIn("next", "oslo", ""), line+" --delete pp/a,pp/z")).To(exits(1, "In that order, oslo loses"))
	g.Expect(run(t, claimIn("next", "oslo", ""), line+" --delete pp/z,pp/a")).To(exits(0))
}

func TestDefaultsInTheBaseAreNoChangeOfAnImmutableField(t *testing.T) {
	database := func(replicas, defaults string) string {
		return strings.NewReplacer("Deployment", "StatefulSet", "replicas: 4", "replicas: "+replicas).Replace(shopApp) +
			"  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}\n  volumeClaimTemplates: [{metadata: {name: data}, spec: {" + defaults + "}}]\n"
	}
	inRepository(t, map[string]string{"base.yaml": database("3", "volumeMode: Filesystem") + osloAndRome + policy("db", selecting("apps/v1", "StatefulSet")+"\n  placement: {}")})
	g, line := NewWithT(t), "diff --base base.yaml -f - --fail-on DeletesData"
	g.Expect(run(t, database("1", ""), line)).To(And(exits(1, "oslo loses"), HaveField("Out", Not(ContainSubstring("refuse")))))
	g.Expect(run(t, database("1", "volumeMode: Block"), line)).To(exits(1, "oslo loses", "will refuse it"))
}

func TestAGapOfOneObjectReachesEveryQuestionAboutIt(t *testing.T) {
	standby := `---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: standby}, spec: {overrideRules: [{
  targetCluster: {labelSelector: {matchLabels: {role: standby}}}, overriders: {plaintext: [{path: /spec/replicas, operator: replace, value: 0}]}}]}}
`
	g, both := NewWithT(t), shopApp+shopIn("oslo, rome")
	g.Expect(run(t, both+standby, "drill oslo --offline -f -")).To(exits(1, "Could not tell (ClustersUnknown)"))
	inRepository(t, map[string]string{
		"base.yaml": both + deploymentHook, "prism-test.yaml": "tests: [{files: [base.yaml], expect: [{object: deploy/shop, clusters: [oslo, rome]}]}]",
	})
	g.Expect(run(t, "", "test")).To(exits(1, "Could not tell (InterpreterFailed)"))
	g.Expect(run(t, strings.Replace(shopApp, "shop:1", "shop:2", 1), "diff --base base.yaml -f - --fail-on any")).To(exits(1, "Could not tell (InterpreterFailed)"))
}
