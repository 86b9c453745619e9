package e2e

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

const (
	rulesInEU    = "onlyIn: {fieldSelector: {matchExpressions: [{key: region, operator: In, values: [eu]}]}}"
	rulesDivided = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
	rulesApp     = `
{apiVersion: v1, kind: Secret, metadata: {name: card, labels: {pci: "true"}}, stringData: {key: value}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: nginx,
  envFrom: [{secretRef: {name: card}}]}]}}}}
`
)

func placementRule(name, spec string) string {
	return explainObject("rules.karmada-prism.io/v1alpha1", "PlacementRule", name, "spec: {"+spec+"}")
}

func rulesPolicy(metadata, placement string) string {
	return explainPolicy("PropagationPolicy", "web"+metadata,
		explainSelectWeb+", propagateDeps: true, placement: {"+placement+"}")
}

// patchCluster merges fields into a Cluster's spec, and undoes that after the spec.
func patchCluster(name, field, value string) {
	patch := func(value string) {
		kubectl("patch", "cluster", name, "--type=merge", "-p", fmt.Sprintf(`{"spec":{%q:%s}}`, field, value))
	}
	patch(value)
	DeferCleanup(patch, "null")
}

// applyText returns all that kubectl apply prints.
func applyText(namespace, text string, flags ...string) string {
	command := plane.Karmada.KubectlCommand(ctx, append([]string{"apply", "-n", namespace, "-f", "-"}, flags...)...)
	command.Stdin = strings.NewReader(text)
	out, _ := command.CombinedOutput()
	return string(out)
}

var _ = Describe("A PlacementRule", Label("rules"), func() {
	keepsRules := HaveField("Findings", Not(ContainElement(HaveField("Reason", HavePrefix("Rule")))))

	// pciInEU returns a namespace whose objects with the label pci must stay in member1. The rule has its name.
	pciInEU := func() string {
		ns := newNamespace()
		patchCluster(member1.Name, "region", `"eu"`)
		patchCluster(member2.Name, "region", `"us"`)
		applyYAML("", placementRule(ns, `resourceSelectors: [{apiVersion: "*", kind: "*", namespace: `+ns+
			`, labelSelector: {matchLabels: {pci: "true"}}}], `+rulesInEU))
		return ns
	}
	cardIn := func(member *controlplane.APIServer, ns string) func() error {
		return errorOf(objectIn(member, "v1", "Secret", ns, "card"))
	}

	It("is violated by a Secret that a workload takes to another region, until the printed fix is made", func() {
		usePrism(observe)
		ns := pciInEU()
		applyYAML(ns, rulesPolicy("", "")+"---"+rulesApp)
		Eventually(cardIn(member2, ns)).Should(Succeed())
		explainAwait(ns, "secret:card", explainFinding(finding.RuleViolated, "goes to member2", "/web takes it along",
			"In spec.placement.clusterAffinity of PropagationPolicy", "allows: member1"))
		violations := apiMetric(prism, "karmada_prism_rule_objects", "rule", ns, "reason", "RuleViolated")
		Eventually(violations).Should(BeEquivalentTo(1))
		for _, source := range []string{"--direct=false", "--direct"} {
			Expect(runPluginIn(ns, "", "check", source)).To(pluginExits(1, "RuleViolated"))
			Expect(runPluginIn(ns, "", "explain", "placementrule/"+ns, source)).
				To(pluginExits(0, "Allows member1.*Forbids member2.*RuleViolated.*Secret "+ns+"/card"))
		}
		Expect(runPlugin(runPlugin("", "snapshot").Out, "check", "-n", ns, "--offline", "-f", "-")).To(pluginExits(1,
			"RuleViolated"))
		Expect(runPluginIn(ns, "", "wait", "placementrule/"+ns, "secret/card", "--for=applied")).To(HaveField("Code", 0))
		Expect(kubectl("get", "placementrules", "-o=name", "--as=anyone")).To(ContainSubstring(ns))

		applyYAML(ns, rulesPolicy("", "clusterAffinity: {clusterNames: [member1]}"))
		Eventually(cardIn(member2, ns)).Should(beNotFound())
		explainAwait(ns, "secret:card", keepsRules)
		Eventually(violations).Should(BeZero())
	})

	It("is at risk behind a taint, and a rebalancer then breaks it", func() {
		usePrism(observe)
		ns := pciInEU()
		patchCluster(member2.Name, "taints", `[{"key":"closed","effect":"NoSchedule"}]`)
		// The scheduler hears of the taint through a watch of its own, and may place the first attempt before that.
		applyYAML(ns, rulesPolicy("", rulesDivided))
		Eventually(func(g Gomega) {
			_, _ = tryKubectl("delete", "deploy/web", "-n", ns, "--cascade=foreground")
			applyText(ns, rulesApp)
			clusters := func() (string, error) {
				return tryKubectl("get", "rb/web-deployment", "-n", ns, "-o=jsonpath={.spec.clusters[*].name}")
			}
			Eventually(clusters).ShouldNot(BeEmpty())
			g.Expect(clusters()).To(Equal("member1"))
		}).Should(Succeed())
		explainAwait(ns, "secret:card", explainFinding(finding.RuleAtRisk, "member2", "once a taint is lifted"))
		kubectl("patch", "cluster", member2.Name, "--type=merge", "-p", `{"spec":{"taints":null}}`)
		explainAwait(ns, "secret:card", explainFinding(finding.RuleAtRisk, "member2", "at a failover or a rebalance"))

		// A request counts only if it is of a later second than the last schedule.
		attempt := 0
		Eventually(func() error {
			attempt++
			applyYAML("", explainObject("apps.karmada.io/v1alpha1", "WorkloadRebalancer", fmt.Sprint(ns, "-", attempt),
				"spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: "+ns+", name: web}]}"))
			return cardIn(member2, ns)()
		}).WithPolling(500 * time.Millisecond).Should(Succeed())
		explainAwait(ns, "secret:card", explainFinding(finding.RuleViolated, "goes to member2"))
	})

	It("is at risk by a fallback term, and a failover then breaks it as a drill foretold", Label("soak"), func() {
		switches := []string{"--feature-gates=Failover=true", "--enable-no-execute-taint-eviction"}
		useSetup(controlplane.Setup{Prism: controlplane.PrismOptions{Flags: switches}, ControllerManagerFlags: switches})
		ns := pciInEU()
		applyYAML(ns, rulesPolicy("", "clusterAffinities: [{affinityName: home, clusterNames: [member1]}, "+
			"{affinityName: spare, clusterNames: [member2]}]")+"---"+rulesApp)
		Eventually(cardIn(member1, ns)).Should(Succeed())
		explainAwait(ns, "secret:card", explainFinding(finding.RuleAtRisk, `falls back to the term "spare"`))
		Expect(runPlugin("", "drill", "member1", "--with-eviction")).To(pluginExits(1,
			"1 breaking a rule.*/card goes to member2"))

		patchCluster(member1.Name, "taints", `[{"key":"lost","effect":"NoExecute"}]`)
		Eventually(cardIn(member2, ns)).Should(Succeed())
		explainAwait(ns, "secret:card", explainFinding(finding.RuleViolated, "goes to member2"))
	})

	It("has deny refuse a policy that would violate it, until the rule makes an exception", func() {
		usePrism(observe, "--admission=deny")
		ns := pciInEU()
		applyYAML(ns, rulesApp)
		manifest, err := controlplane.AdmissionManifest()
		Expect(err).NotTo(HaveOccurred())
		applyYAML("", manifest)
		waived := fmt.Sprintf(", annotations: {%s: any, %s: RuleViolated}", prismv1alpha1.ConfirmAnnotation,
			prismv1alpha1.IgnoreAnnotation)
		everywhere := rulesPolicy(waived, "")
		refused := func() {
			GinkgoHelper()
			Eventually(applyText).WithArguments(ns, everywhere, "--dry-run=server").Should(And(
				ContainSubstring("Warning: after this, Secret "+ns+"/card violates PlacementRule"),
				ContainSubstring("Prism will refuse it")))
			Expect(applyText(ns, everywhere)).To(And(ContainSubstring("denied the request"), ContainSubstring("takes it along")))
		}
		By("judging a Secret that nothing has propagated yet")
		refused()
		Eventually(applyText).WithArguments(ns, rulesPolicy("", "clusterAffinity: {clusterNames: [member1]}")).
			Should(HaveSuffix("created\n"))
		Eventually(cardIn(member1, ns)).Should(Succeed())
		refused()
		Expect(cardIn(member2, ns)()).To(beNotFound())

		kubectl("patch", "placementrule", ns, "--type=merge", "-p",
			`{"spec":{"except":[{"apiVersion":"v1","kind":"Secret","name":"card"}]}}`)
		Eventually(applyText).WithArguments(ns, everywhere).Should(HaveSuffix("configured\n"))
		Eventually(cardIn(member2, ns)).Should(Succeed())
	})

	It("is refused by its CRD and in files alike, and outlives an attempt to delete that CRD", func() {
		usePrism(observe)
		selecting := func(more string) string { return "resourceSelectors: [{apiVersion: v1, kind: Secret" + more + "}], " }
		labelled := func(selector string) string { return selecting(", labelSelector: {"+selector+"}") + "minClusters: 1" }
		byField := func(expression string) string {
			return selecting("") + "onlyIn: {fieldSelector: {matchExpressions: [{" + expression + "}]}}"
		}
		var bad string
		specs := []string{
			rulesInEU, "resourceSelectors: [], " + rulesInEU, selecting(""), selecting("") + "onlyIn: {}",
			selecting("") + "onlyIn: {clusterNames: [], labelSelector: {}}", selecting("") + "minRegions: 0",
			"resourceSelectors: [{kind: Secret}], " + rulesInEU, selecting(", name: a, labelSelector: {}") + rulesInEU,
			selecting("") + "except: [{name: a}], " + rulesInEU, labelled("matchLabels: {a b: c}"),
			labelled("matchLabels: {a: b c}"),
			labelled("matchExpressions: [{key: a, operator: Is}]"), labelled("matchExpressions: [{key: a, operator: In}]"),
			labelled("matchExpressions: [{key: a, operator: Exists, values: [b]}]"),
			byField("key: country, operator: In, values: [de]"), byField("key: region, operator: Exists"),
			byField("key: region, operator: In, values: []"), selecting("") + "minZones: 2, " + rulesInEU,
		}
		for i, spec := range specs {
			bad += placementRule(fmt.Sprint("bad-", i, "-x"), spec)
		}
		byServer, inFiles := applyText("default", bad, "--dry-run=server"), runPlugin(bad, "check", "--offline", "-f", "-")
		Expect(byServer).NotTo(ContainSubstring("created"))
		for i := range specs {
			Expect(inFiles.Out+inFiles.Err).To(ContainSubstring(fmt.Sprint("bad-", i, "-x")), specs[i])
		}
		good := placementRule("good", labelled("matchLabels: {example.com/a.b_c: ''}, matchExpressions: [{key: a, operator: Exists}]"))
		Expect(applyText("default", good, "--dry-run=server")).To(ContainSubstring("created"))
		Expect(runPlugin(good, "explain", "placementrule/good", "--offline", "-f", "-")).To(pluginExits(0,
			"at least 1 cluster"))

		Expect(tryKubectl("delete", "crd", "placementrules.rules.karmada-prism.io", "--dry-run=server")).Error().
			To(MatchError(ContainSubstring("protected")))
	})
})
