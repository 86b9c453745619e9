package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// inRepository moves to a new folder that holds the files.
func inRepository(t *testing.T, contents map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	g := NewWithT(t)
	for path, text := range contents {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	}
}

const shopApp = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers: [{name: main, image: "shop:1"}]
`

func shopPolicy(more string) string {
	return policy("shop", selecting("apps/v1", "Deployment")+"\n  "+more)
}

func shopIn(clusters string) string {
	return shopPolicy("placement: {clusterAffinity: {clusterNames: [" + clusters + "]}}")
}

func stderrLines(o outcome) []string { return strings.Split(strings.TrimSpace(o.Err), "\n") }

func TestClustersThatTheFilesNameAreAssumed(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, map[string]string{"a/app.yaml": shopApp + shopIn("oslo, rome"), "b/app.yaml": shopApp + shopIn("oslo, bern")})
	got := run(t, "", "check --offline -f a --fail-on warning")
	g.Expect(got).To(exits(0))
	g.Expect(stderrLines(got)).To(ConsistOf(And(HavePrefix("Note: "), HaveSuffix("assumed: oslo, rome"))))
	g.Expect(run(t, "", "render deploy/shop --cluster rome --offline -f a")).To(exits(0, "replicas: 4"))
	g.Expect(run(t, "", "diff --base a -f b --prune")).To(exits(1, "oslo (4), rome (4) → bern (4), oslo (4)"))
	g.Expect(run(t, cluster, "check --offline -f a -f -")).To(And(exits(1, "Unschedulable"), HaveField("Err", "")))
}

func TestWhatNamesCannotDecideIsUnknown(t *testing.T) {
	mounted := shopApp + "      volumes: [{name: v, secret: {secretName: db}}]\n" + secret
	for name, c := range map[string]struct{ placement, example string }{
		"labels":        {"{clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}", `labels: {env: "prod"}`},
		"absent labels": {"{clusterAffinity: {clusterNames: [oslo], labelSelector: {matchExpressions: [{key: old, operator: DoesNotExist}]}}}", "name: oslo"},
		"fields":        {"{clusterAffinity: {fieldSelector: {matchExpressions: [{key: zone, operator: In, values: [z1]}]}}}", `spec: {zones: ["z1"]}`},
		"spread":        {"{clusterAffinity: {clusterNames: [oslo]}, spreadConstraints: [{spreadByField: region, maxGroups: 1}, {spreadByField: cluster, maxGroups: 1}]}", "region"},
		"anywhere":      {"{}", "name: member1"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			input := mounted + shopPolicy("propagateDeps: true\n  placement: "+c.placement)
			got := run(t, input, "check --offline -f - --fail-on warning")
			g.Expect(got).To(And(exits(1, "Could not tell (ClustersUnknown)", "found nothing"), HaveField("Err", holds("unknown", "PropagationPolicy default/shop", c.example))))
			g.Expect(stateOf(t, input, "deploy/shop -f -")).To(Equal(prism.StateUnknown))
			g.Expect(stateOf(t, input, "secret/db -f -")).To(Equal(prism.StateUnknown))
			g.Expect(run(t, input, "explain pp/shop --offline -f -").Out).To(And(ContainSubstring("Unknown"), Not(ContainSubstring("ailed"))))
			g.Expect(run(t, input, "render --offline -f -").Out).To(BeEmpty())

			example := regexp.MustCompile(`\{apiVersion: cluster.*`).FindString(got.Err)
			g.Expect(stateOf(t, input+"---\n"+example, "deploy/shop -f -")).To(Equal(prism.StatePropagated))
		})
	}
}

func TestADiffLeavesOutWhatIsUnknown(t *testing.T) {
	byLabel := shopPolicy("placement: {clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}}")
	inRepository(t, map[string]string{"a.yaml": shopApp + shopIn("oslo"), "b.yaml": byLabel})
	got := run(t, "", "diff --base a.yaml -f b.yaml")
	NewWithT(t).Expect(got).To(exits(1, "Could not tell (ClustersUnknown)", "Deployment default/shop"))
	NewWithT(t).Expect(got.Out).NotTo(ContainSubstring("Unschedulable"))
}

func TestAPlacementThatNamesCannotMeetStillFails(t *testing.T) {
	input := shopApp + shopPolicy("placement: {clusterAffinity: {clusterNames: [oslo]}, spreadConstraints: [{minGroups: 2, maxGroups: 2}]}")
	NewWithT(t).Expect(run(t, input, "check --offline -f -")).To(exits(1, "Unschedulable"))
}

func TestVariablesInPoliciesAreNeverSilent(t *testing.T) {
	inRepository(t, map[string]string{
		"app.yaml": shopApp, "a.yaml": shopIn(`oslo, "${SECOND}"`),
		"b.yaml": policy("b", selecting("v1", "Secret")+"\n  conflictResolution: ${HOW}"),
	})
	g, got := NewWithT(t), run(t, "", "render --offline -f .")
	g.Expect(got).To(exits(0, "# Cluster: oslo"))
	g.Expect(stderrLines(got)).To(ConsistOf(
		holds("Warning: a.yaml:7: ", "${SECOND}"), holds("Warning: b.yaml:7: ", "leaves out", "${HOW}"), HaveSuffix("assumed: oslo")))
	g.Expect(run(t, "", "check --offline -f b.yaml")).To(fails("b.yaml:7: spec.conflictResolution holds ${HOW}"))
}

func TestCustomKindsNeedNoCRD(t *testing.T) {
	release := "---\napiVersion: example.com/v2\nkind: Release\nmetadata: {name: cache}\n"
	input := cluster + release + policy("cache", selecting("example.com/v2", "Release"))
	g := NewWithT(t)
	g.Expect(run(t, input, "explain release/cache --offline -f -")).To(And(exits(0, "Release default/cache  Propagated"), HaveField("Err", "")))
	g.Expect(run(t, cluster+release, "check --offline -f -").Err).To(holds("Note: ", "namespaced", "Release.example.com"))
}

func TestCopiesLoadOnlyIfEqual(t *testing.T) {
	inRepository(t, map[string]string{
		"east/app.yaml": shopApp, "west/app.yaml": shopApp, "one.yaml": cluster + shopIn("paris"), "two.yaml": shopIn("rome"),
	})
	g := NewWithT(t)
	g.Expect(run(t, "", "check --offline -f .")).To(fails("two.yaml:2: PropagationPolicy default/shop", "one.yaml:6", "--exclude"))
	g.Expect(run(t, "", "check --offline -f . --exclude two.yaml")).To(And(
		exits(0, "in 1 object and 1 policy"), HaveField("Err", holds("equal copies", "east/app.yaml:2 and west/app.yaml:2"))))
	g.Expect(run(t, "", "diff --base . -f . --exclude two.yaml --prune")).To(exits(0, "No change"))
}

func TestOneRunReportsEveryMistake(t *testing.T) {
	inRepository(t, map[string]string{
		"good.yaml": cluster,
		"r/1.yaml":  shopPolicy("priorty: 3"),
		"r/2.yaml":  strings.Replace(shopApp, "apps/v1", "extensions/v1beta1", 1),
		"r/3.yaml":  policy("zero", selecting("v1", "Secret")+"\n  conflictResolution: Sometimes"),
		"r/4.yaml":  shopApp + "      - name: [\n",
		"r/5.yaml":  shopApp + "      restartPolcy: Always\n",
		"r/6.yaml": "apiVersion: autoscaling.karmada.io/v1alpha1\nkind: FederatedHPA\nmetadata: {name: h}\nspec:\n" +
			"  scaleTargetRef: {kind: Deployment, name: shop}\n  minReplicas: 5\n  maxReplicas: 2\n",
	})
	for _, line := range []string{"check --offline -f r", "diff --base good.yaml -f r"} {
		got := run(t, "", line)
		NewWithT(t).Expect(got).To(fails())
		NewWithT(t).Expect(stderrLines(got)).To(HaveExactElements(
			holds("r/1.yaml:7: ", "did you mean priority?"), holds("r/2.yaml:2: ", "use apps/v1"), holds("r/3.yaml:7: ", "Sometimes"),
			holds("r/4.yaml:", "invalid YAML"), holds("r/5.yaml:12: ", "did you mean restartPolicy?"), holds("r/6.yaml:7: ", "maxReplicas")))
	}
}

func TestAnAutoscalerOfTheFirstVersionIsConverted(t *testing.T) {
	hpa := "---\napiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata: {name: shop}\n" +
		"spec: {scaleTargetRef: {kind: Deployment, name: shop}, maxReplicas: 6, targetCPUUtilizationPercentage: 70}\n"
	input := cluster + hpa + policy("hpa", selecting("autoscaling/v2", "HorizontalPodAutoscaler"))
	NewWithT(t).Expect(run(t, input, "render --offline -f -")).To(And(
		exits(0, "apiVersion: autoscaling/v2", "averageUtilization: 70"), HaveField("Err", "")))
}

func TestALazyPolicyTakesNewObjectsInAnyOrder(t *testing.T) {
	lazy := shopPolicy("activationPreference: Lazy")
	for _, input := range []string{cluster + lazy + shopApp, shopApp + lazy + cluster} {
		NewWithT(t).Expect(run(t, input, "render --offline -f -")).To(exits(0, "# Cluster: paris", "replicas: 4"))
	}
}

func TestANewClusterIsTheSameInTheBaseAndInTheChange(t *testing.T) {
	rome := strings.Replace(cluster, "paris", "rome", 1)
	dynamic := shopPolicy("placement: {replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}")
	inRepository(t, map[string]string{"paris.yaml": cluster, "rome.yaml": rome, "app.yaml": shopApp + dynamic})
	g := NewWithT(t)
	g.Expect(run(t, "", "diff --base paris.yaml --base rome.yaml -f app.yaml")).To(exits(1, "paris (2), rome (2)"))
	g.Expect(run(t, "", "diff --base paris.yaml -f rome.yaml -f app.yaml")).To(exits(1, "paris (2), rome (2)"))
}

func TestCheckAnswersForTheObjectsWithoutMistakes(t *testing.T) {
	g := NewWithT(t)
	broken := policy("typo", selecting("v1", "Secret")+"\n  priorty: 1")
	g.Expect(run(t, cluster+shopApp+shopIn("rome")+broken, "check --offline -f - --fail-on never")).To(And(
		fails("did you mean priority?"), HaveField("Out", ContainSubstring("Unschedulable"))))
	g.Expect(run(t, cluster+shopApp+shopIn("paris")+broken, "check --offline -f -")).To(And(fails(), HaveField("Out", "")))
	g.Expect(run(t, cluster+shopApp+shopIn("paris")+broken, "render --offline -f -")).To(And(fails(), HaveField("Out", "")))
}

func TestNothingToCheckIsNoPass(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, cluster, "check --offline -f -")).To(And(fails("nothing to check"), HaveField("Out", "")))
	g.Expect(run(t, cluster, "check --offline -f - -n shop")).To(fails("nothing to check"))
	g.Expect(run(t, "# Source: chart/templates/off.yaml\n", "check --offline -f EXAMPLES -f -")).To(fails("<stdin>: it is empty"))
}
