package cli_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// withScripts makes the working folder one with app.yaml, a customization in right.yaml, and broken ones beside it.
func withScripts(t *testing.T) *WithT {
	g, folder := NewWithT(t), t.TempDir()
	g.Expect(os.CopyFS(folder, os.DirFS("testdata/scripts"))).To(Succeed())
	t.Chdir(folder)
	right, err := os.ReadFile("customization.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for name, edit := range map[string][2]string{
		"right":        {"", ""},
		"syntax":       {"InterpretHealth(obj)", "InterpretHealth(obj) then"},
		"typo":         {"replicaRevision", "replicaRevison"},
		"twin":         {"name: rollout", "name: twin"},
		"field":        {"spec.replicas = n", "spec.replica = n"},
		"throws":       {"return obj.spec.replicas,", "return obj.spek.replicas,"},
		"nonsense":     {"return obj\n", "return n\n"},
		"dependencies": {"obj.metadata.namespace", "obj.meta.namespace"},
		"health":       {"obj.status ~= nil and ", ""},
	} {
		g.Expect(os.WriteFile(name+".yaml", []byte(strings.Replace(string(right), edit[0], edit[1], 1)), 0o600)).To(Succeed())
	}
	return g
}

func TestABrokenScriptFailsACheck(t *testing.T) {
	g := withScripts(t)
	const check, named = "check --offline -f app.yaml -f ", "ResourceInterpreterCustomization rollout"
	g.Expect(run(t, "", check+"right.yaml --fail-on warning")).To(exits(0, "No findings"))
	g.Expect(run(t, "", check+"syntax.yaml")).To(fails("syntax.yaml:20", "InterpretHealth", "syntax error"))
	g.Expect(run(t, "", check+"typo.yaml")).To(fails("typo.yaml:13", "unknown field"))
	g.Expect(run(t, "", check+"right.yaml -f twin.yaml")).To(fails("twin.yaml:8", "conflicting with"))
	g.Expect(run(t, "", check+"field.yaml --allow-unknown")).To(exits(1, "ReplicasNotRevised", named, "has 5"))
	for _, name := range []string{"throws", "nonsense", "dependencies"} {
		g.Expect(run(t, "", check+name+".yaml --allow-unknown")).To(exits(1, "ScriptFailed", named), name)
	}
}

func TestAClusterWithTheWrongReplicasHasNoTick(t *testing.T) {
	g := withScripts(t)
	const explain = "explain rollout/demo -n canary --offline -f app.yaml -f "
	g.Expect(run(t, "", explain+"right.yaml")).To(exits(0, "Propagated", "✓ member1"))
	g.Expect(run(t, "", explain+"field.yaml")).To(exits(0, "Failed", "! member1", "5 in the manifest", "! member2", "ReplicasNotRevised"))
}

func TestAnOverrideOfTheReplicasIsNoFaultOfTheScript(t *testing.T) {
	const override = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: nine, namespace: canary}, spec: {
  resourceSelectors: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout}],
  overrideRules: [{overriders: {plaintext: [{path: /spec/replicas, operator: replace, value: 9}]}}]}}`
	withScripts(t).Expect(run(t, override, "explain rollout/demo -n canary --offline -f app.yaml -f right.yaml -f -")).
		To(And(exits(0, "Propagated", "9 in the manifest"), HaveField("Out", Not(ContainSubstring("ReplicasNotRevised")))))
}

func TestDiffPreviewsAChangedScript(t *testing.T) {
	g := withScripts(t)
	diff := func(from, to string) outcome {
		return run(t, "", "diff --fail-on ScaledUp --base app.yaml --base "+from+".yaml -f "+to+".yaml")
	}
	g.Expect(diff("right", "health")).To(exits(0))
	g.Expect(diff("right", "syntax")).To(fails("syntax.yaml:20", "syntax error"))
	g.Expect(diff("right", "twin")).To(fails("twin.yaml:8", "conflicting with"))
	g.Expect(diff("right", "field")).To(exits(1, "member1, from 3 to 5", "ReplicasNotRevised"))
	g.Expect(diff("right", "throws")).To(exits(1, "ScriptFailed"))
	g.Expect(diff("field", "throws")).To(And(exits(1, "ScriptFailed"), HaveField("Out", Not(ContainSubstring("Fixes")))))

	g.Expect(diff("syntax", "right")).To(And(exits(0), HaveField("Err", holds("in the base", "syntax.yaml:20"))))
	g.Expect(diff("syntax", "syntax")).To(fails("syntax.yaml:20"))
	g.Expect(diff("field", "right")).To(exits(0, "member1, from 5 to 3", "ReplicasNotRevised"))
	g.Expect(diff("throws", "right")).To(exits(0, "member1", "ScriptFailed"))

	g.Expect(run(t, "", "diff --base app.yaml --base right.yaml -f app.yaml --prune")).To(exits(1, "member1, from 3 to 5", "ReplicasNotDivided"))
	g.Expect(run(t, "", "diff --base app.yaml --base right.yaml -f app.yaml -f twin.yaml --prune")).To(exits(0))
}

func TestAnObjectWhoseScriptThrowsLeavesAGap(t *testing.T) {
	g := withScripts(t)
	g.Expect(run(t, "", "diff --fail-on any --base app.yaml --base throws.yaml --delete pp/demo -o json")).
		To(exits(1, `"reason": "InterpreterFailed"`))
	g.Expect(run(t, "", "drill member1 --offline -f app.yaml -f throws.yaml -o json")).To(exits(1, `"reason": "InterpreterFailed"`))
}

func TestASuiteRunsInterpretHealth(t *testing.T) {
	g := withScripts(t)
	test := func(script, object, health string) outcome {
		suite := "tests: [{files: [app.yaml, " + script + ".yaml], namespace: canary, expect: [{object: " + object + ", health: [" + health + "]}]}]"
		g.Expect(os.WriteFile("prism-test.yaml", []byte(suite), 0o600)).To(Succeed())
		return run(t, "", "test")
	}
	const all = "{status: {phase: Healthy}, healthy: true}, {cluster: member2, status: {phase: Degraded}, healthy: false}, {healthy: false}"
	g.Expect(test("right", "rollout/demo", all)).To(exits(0, "1 passed"))
	g.Expect(test("health", "rollout/demo", all)).To(exits(1, "health[2] in member1", "failed in InterpretHealth"))
	g.Expect(test("right", "rollout/demo", "{status: {phase: Paused}, healthy: true}")).To(exits(1, "health[0] in member1 gives healthy: false, want true"))
	g.Expect(test("right", "rollout/demo", "{status: {phase: Healthy}}")).To(fails("needs healthy"))
	g.Expect(test("right", "cm/canary-config", "{healthy: true}")).To(exits(1, "no healthInterpretation script"))
}

func TestASuiteJudgesHealthByEachClustersManifest(t *testing.T) {
	const status = "status: {observedGeneration: 1, replicas: 4, updatedReplicas: 4, availableReplicas: 4}"
	withSuite(t, storefrontSuite+"    health: [{cluster: member1, "+status+", healthy: true}, {cluster: member1, healthy: false}]\n")
	NewWithT(t).Expect(run(t, "", "test")).To(exits(0, "1 passed"))
}
