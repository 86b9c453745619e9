package cli_test

import (
	"maps"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const shopInProd = `apiVersion: rules.karmada-prism.io/v1alpha1
kind: PlacementRule
metadata: {name: in-prod}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment}
  onlyIn:
    labelSelector: {matchLabels: {env: prod}}
`

func TestARuleIsAFileLikeAnyOther(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, tree{
		"m/rule.yaml": shopInProd, "m/clusters.yaml": osloAndRome, "m/app.yaml": shopApp, "m/policy.yaml": shopIn("oslo"),
		"wider.yaml":      shopIn("oslo, rome"),
		"prism-test.yaml": "tests: [{name: a, files: [m], failOn: warning, expect: [{object: placementrule/in-prod, findings: []}]}]",
	})
	g.Expect(run(t, "", "check --offline -f m --fail-on warning")).To(exits(0))
	g.Expect(run(t, "", "test")).To(exits(0))
	const wider = " --offline -f m --exclude m/policy.yaml -f wider.yaml"
	g.Expect(run(t, "", "check"+wider)).To(exits(1, "RuleViolated", "wider.yaml:2", "goes to rome"))
	g.Expect(run(t, "", "diff --base m -f wider.yaml --fail-on BreaksRule")).To(exits(1, "breaking a rule",
		"goes to rome"))
	g.Expect(run(t, strings.Replace(shopInProd, "env: prod", "env: test", 1), "diff --base m -f - --fail-on BreaksRule")).
		To(exits(1, "breaking a rule", "goes to oslo"))
	g.Expect(run(t, shopIn("oslo, oslo"), "diff --base m -f - --fail-on BreaksRule")).To(exits(0))
	g.Expect(run(t, strings.Replace(shopInProd, "  onlyIn:", "  minClusters: 2\n  onlyIn:", 1), "diff --base m -f -")).
		To(exits(1, "is in 1 cluster (oslo)"))
}

func TestAMistakeInARuleHasItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{"onlyIn", "onlyin", "rule.yaml:7: PlacementRule in-prod: unknown field spec.onlyin; did you mean onlyIn?"},
		{"  onlyIn:\n    labelSelector: {matchLabels: {env: prod}}\n", "", "rule.yaml:1: "},
		{"kind: Deployment", "name: shop", "rule.yaml:6: "},
		{"env: prod", "env: not valid", "rule.yaml:8: "},
		{"  onlyIn:", "  minRegions: 0\n  onlyIn:", "rule.yaml:7: "},
	} {
		inRepository(t, tree{"rule.yaml": strings.Replace(shopInProd, c[0], c[1], 1), "app.yaml": shopApp + osloAndRome})
		g := NewWithT(t)
		g.Expect(run(t, "", "explain deploy/shop --offline -f .")).To(fails(c[2]))
		g.Expect(run(t, "", "diff --base app.yaml -f rule.yaml")).To(fails(c[2]))
	}
}

func TestWithoutClustersARuleIsAGapForFindingsOnly(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, tree{
		"m/rule.yaml": shopInProd, "m/app.yaml": shopApp + shopIn("oslo"),
		"prism-test.yaml": "tests: [{name: a, files: [m], expect: [{object: deploy/shop, clusters: [oslo]}]}]",
	})
	g.Expect(run(t, "", "check --offline -f m -o json")).To(And(
		exits(1, `"verdict": "Unknown"`, "RulesUnjudged"), HaveField("Out", Not(ContainSubstring("RuleViolated")))))
	g.Expect(run(t, "", "explain placementrule/in-prod --offline -f m")).
		To(exits(0, "Could not tell: The files hold no Cluster"))
	g.Expect(run(t, "", "render --offline -f m")).To(exits(0))
	g.Expect(run(t, "", "test")).To(exits(0))
}

func TestARepositoryLendsItsRulesToEveryEnvironment(t *testing.T) {
	g := NewWithT(t)
	ofProd := strings.Replace(shopInProd, "kind: Deployment", "kind: Deployment, namespace: prod", 1)
	with := func(rule string) tree {
		contents := maps.Clone(overlays)
		contents["compliance/rule.yaml"] = rule
		return contents
	}
	inRepository(t, with(ofProd))
	g.Expect(run(t, "", "check --repo . --fail-on warning")).To(exits(0), "staging has nothing that it selects")
	inRepository(t, with(strings.Replace(ofProd, "namespace: prod", "namespace: prd", 1)))
	g.Expect(run(t, "", "check --repo . --fail-on warning")).To(exits(1, "RuleSelectsNothing"))

	changed(t, with(ofProd), tree{"base/policy.yaml": shopIn("oslo, rome")})
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "RuleViolated", "Deployment prod/shop goes to rome"))
	g.Expect(run(t, "", diffRepo+" --fail-on BreaksRule")).To(exits(1, "breaking a rule"))
	changed(t, with(ofProd), tree{"compliance/rule.yaml": strings.Replace(ofProd, "env: prod", "env: test", 1)})
	g.Expect(run(t, "", diffRepo+" --fail-on BreaksRule")).To(exits(1, "breaking a rule"))
}

func TestAMultiClusterServiceIsARouteOfItsService(t *testing.T) {
	sharedWith := func(consumers string) string {
		return `{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: pay},
  spec: {types: [CrossCluster], providerClusters: [{name: oslo}], consumerClusters: [` + consumers + `]}}`
	}
	ofServices := strings.Replace(shopInProd, "apps/v1, kind: Deployment", "v1, kind: Service", 1)
	inRepository(t, tree{
		"m/rule.yaml":     ofServices + "  minClusters: 1\n",
		"m/clusters.yaml": osloAndRome, "m/shared.yaml": sharedWith("{name: oslo}"), "wider.yaml": sharedWith(""),
		"m/service.yaml": "{apiVersion: v1, kind: Service, metadata: {name: pay}, spec: {ports: [{port: 80}]}}",
	})
	const gate = " --feature-gates MultiClusterService="
	const wider = "check --offline -f m --exclude m/shared.yaml -f wider.yaml"
	g := NewWithT(t)
	g.Expect(run(t, "", "check --offline -f m --fail-on warning"+gate+"true")).To(exits(0))
	g.Expect(run(t, "", wider+gate+"true")).To(exits(1, "RuleViolated", "goes to rome", "spec.consumerClusters"))
	g.Expect(run(t, "", wider+" --fail-on warning")).To(exits(1, "RuleAtRisk", "if the feature gate"))
	g.Expect(run(t, "", wider+gate+"false")).To(exits(1, "no policy selects it"))
	g.Expect(run(t, "", "diff --base m -f wider.yaml --fail-on BreaksRule"+gate+"true")).To(exits(1, "breaking a rule"))
}
