package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The verdict", Label("verdict"), func() {
	policy := func(name, selector, clusters string) string {
		return explainPolicy("PropagationPolicy", name,
			"resourceSelectors: [{apiVersion: v1, kind: ConfigMap"+selector+"}], placement: {clusterAffinity: {clusterNames: ["+clusters+"]}}")
	}
	// expectGates runs those that cover one namespace. The change is harmless.
	expectGates := func(ns string, matcher OmegaMatcher, flags ...string) {
		GinkgoHelper()
		for _, gate := range []string{"check", "actions", "diff -f - --fail-on any"} {
			words := append(strings.Fields(gate), flags...)
			Eventually(func() pluginOutcome {
				return runPluginIn(ns, policy("all", "", "member2, member1"), words[0], words[1:]...)
			}).Should(matcher, gate)
		}
	}
	healthy := func() string {
		ns := newNamespace()
		applyYAML(ns, policy("all", "", "member1, member2")+pipelineSettings("red"))
		Expect(runPluginIn(ns, "", "wait", "cm/settings", "--timeout=2m")).To(HaveField("Code", 0))
		return ns
	}

	It("cannot tell while Prism is cut off from Karmada", func() {
		kubeconfig, setCut := apiCuttableLink()
		usePrism(observe, "--kubeconfig="+kubeconfig)
		DeferCleanup(prism.Stop, ctx)
		ns := healthy()
		expectGates(ns, HaveField("Code", 0))
		setCut(true)
		DeferCleanup(setCut, false)
		expectGates(ns, pluginExits(1, `Could not tell \(CutOff\)`))
		expectGates(ns, pluginExits(0, `Could not tell \(CutOff\)`), "--allow-unknown")
		Expect(runPlugin("", "drill", "member1", "--brief")).To(pluginExits(1, `Could not tell \(CutOff\)`))
	})

	It("cannot tell without a server if the user may not list a kind that a policy selects, and can if none does", func() {
		usePrism(observe)
		ns := healthy()
		grant := func(name, resources string) {
			applyYAML("", explainObject("rbac.authorization.k8s.io/v1", "ClusterRole", name, `rules: [{verbs: [get, list, watch], `+resources+`}]`)+
				explainObject("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", name,
					"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "+name+"}\nsubjects: [{kind: User, name: "+ns+"}]"))
		}
		grant(ns+"-karmada", `resources: ["*"], apiGroups: [policy.karmada.io, work.karmada.io, cluster.karmada.io, config.karmada.io, apiextensions.k8s.io]`)
		Eventually(runPluginIn).WithArguments(ns, "", "check", "--direct", "--as="+ns).Should(pluginExits(1, `Could not tell \(NotVisible\).*configmaps`))
		Eventually(runPluginIn).WithArguments(ns, policy("all", "", "member1"), "diff", "-f", "-", "--fail-on=any", "--direct", "--as="+ns).
			Should(pluginExits(1, `Could not tell \(NotVisible\)`))
		grant(ns+"-configmaps", `resources: [configmaps], apiGroups: [""]`)
		expectGates(ns, HaveField("Code", 0), "--direct", "--as="+ns)
	})

	It("names an order of deletions that moves an object, and one that does not", func() {
		usePrism(observe)
		ns, byName := newNamespace(), ", name: settings"
		applyYAML(ns, policy("a", byName, "member1")+pipelineSettings("red"))
		Expect(runPluginIn(ns, "", "wait", "cm/settings", "--timeout=2m")).To(HaveField("Code", 0))
		applyYAML(ns, policy("z", byName, "member2"))
		next := policy("next", "", "member1")
		Eventually(runPluginIn).WithArguments(ns, next, "diff", "-f", "-", "--delete=pp/a,pp/z", "--fail-on=DependsOnOrder").
			Should(pluginExits(1, `goes to member2 and is deleted from member1 once you delete \S+ \S+/a\. A safe order .*/next, .*/z, .*/a\.`))
		Expect(runPluginIn(ns, next, "diff", "-f", "-", "--delete=pp/z,pp/a", "--fail-on=any")).To(HaveField("Code", 0))

		By("seeing that Karmada does move it")
		applyYAML(ns, next)
		kubectl("delete", "-n", ns, "pp", "a")
		Eventually(objectIn(member2, "v1", "ConfigMap", ns, "settings")).ShouldNot(BeNil())
	})
})
