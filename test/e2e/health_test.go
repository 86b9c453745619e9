package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("Health", Label("health"), Ordered, ContinueOnFailure, func() {
	var p pipeline

	scaleIn := func(member *controlplane.APIServer, replicas string) {
		GinkgoHelper()
		Expect(member.Kubectl(ctx, "scale", "deploy/web", "-n", p.ns, "--replicas="+replicas)).NotTo(BeEmpty())
	}

	BeforeAll(runPods)

	BeforeEach(func() {
		usePrism(observe, "--feature-gates=Failover=false", "--enable-no-execute-taint-eviction=false")
		p = newPipeline()
	})

	It("calls the scheduled replicas, the manifest's and the member's each by its name", func() {
		p.deploy(pipelineOverride("/spec/replicas", "5") + strings.Replace(pipelineDeployment("nginx:1"),
			"{name: web}", `{name: web, labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}`, 1))
		By("scaling in a member, as its autoscaler would")
		scaleIn(member1, "9")
		Eventually(p.explain).WithArguments("deploy/web").Should(And(
			pluginExits(0, `✓ member1  Applied  3 replicas  Healthy  9/9 ready in the member\n`),
			pluginExits(0, `✓ member2  Applied  3 replicas scheduled, 5 in the manifest  Healthy  5/5 ready`)))
		Expect(p.wait("1m", "deploy/web")).To(pluginExits(0, `1 of 1 object healthy`))
		Expect(bindingStatus(p.ns, explainWeb)()).NotTo(explainFinding(finding.MemberFight))
	})

	It("finds a fight with a writer in the member", func() {
		p.deploy(pipelineDeployment("nginx:1"))
		round := func() {
			GinkgoHelper()
			scaleIn(member2, "4")
			Eventually(member2.Kubectl).
				WithArguments(ctx, "get", "deploy/web", "-n", p.ns, "-o", "jsonpath={.spec.replicas}").
				Should(Equal("3"))
		}
		round()
		Expect(p.wait("1m", "deploy/web")).To(pluginExits(0, `1 of 1 object healthy`))
		Expect(bindingStatus(p.ns, explainWeb)()).NotTo(explainFinding(finding.MemberFight), "one edit is no fight")
		round()
		round()
		Eventually(p.explain).WithArguments("deploy/web").Should(pluginExits(0,
			`MemberFight.*Something in member2 keeps changing.*Karmada keeps changing it back.*retain-replicas`))
	})

	// outage pushes a new image while member2 is out, and brings the member back.
	outage := func(begin func()) {
		GinkgoHelper()
		applyYAML(p.ns, explainObject("v1", "ServiceAccount", "alone", "")+explainPolicy("PropagationPolicy", "alone",
			"resourceSelectors: [{apiVersion: v1, kind: ServiceAccount, name: alone}], "+explainToMember2))
		Expect(p.wait("2m", "sa/alone")).To(pluginExits(0, `1 of 1 object healthy`))
		p.deploy(pipelineDeployment("nginx:1"))
		clusters := watchClusters(metav1.ListOptions{FieldSelector: "status.ready=False"})

		begin()
		p.deployInVain(pipelineDeployment("nginx:2"), `\? Deployment \S+/web  Unknown\n.. member2  Unknown.*not ready.*Could not tell \(NoEvidence\)`)
		Expect(p.wait("0", "deploy/web", "--for=applied")).To(pluginExits(1, `member2  Unknown`))
		Expect(bindingStatus(p.ns, explainWeb)()).To(And(
			HaveField("Health", prismv1alpha1.HealthUnknown), explainCluster("member2", prismv1alpha1.WorkUnknown),
			Not(explainCondition(prismv1alpha1.ConditionApplied, metav1.ConditionTrue))))
		const advice = `never evict from it: the feature gate Failover and --enable-no-execute-taint-eviction ` +
			`are off\. Check that its API server is up`
		Expect(p.explain("deploy/web")).To(pluginExits(0, `! member2  Unknown.*Cluster member2 is not ready.*`+advice))
		Expect(p.explain("cluster/member2")).
			To(pluginExits(0, `^Cluster member2  Not ready  Unknown\n.*It alone has.*`+advice))
		Expect(p.explain("cluster/member2")).To(pluginExits(0, `ServiceAccount `+p.ns+`/alone [^\n]*only here`))
		checked := runPluginIn(p.ns, "", "check")
		Expect(checked.Code).To(Equal(1))
		Expect(strings.Count(checked.Out, "ClusterNotReady")).To(Equal(1))
		Eventually(clusters).Should(Receive(beClusterEvent("ADDED", "member2")))
		Eventually(clusterMetric("member2", "ready")).Should(BeZero())
		Eventually(clusterMetric("member2", "objects", "health", "Healthy")).Should(BeZero())
		Eventually(clusterMetric("member2", "objects_only_here")).Should(BeNumerically(">=", 1))

		reviveMember(member2)
		p.deploy(pipelineDeployment("nginx:2"))
		Expect(p.imagesIn(member2)).To(HaveExactElements("nginx:2", "nginx:2", "nginx:2"))
		Eventually(clusters).Should(Receive(beClusterEvent("DELETED", "member2")))
		Eventually(clusterMetric("member2", "ready")).Should(BeEquivalentTo(1))
		Expect(p.explain("deploy/web")).To(HaveField("Out", Not(ContainSubstring("Findings"))))
	}

	It("is unknown, loudly and once, while a member is frozen", func() {
		outage(func() { freezeMember(member2) })
	})

	It("is not green even before Karmada notices that a member was killed", func() {
		outage(func() {
			DeferCleanup(reviveMember, member2)
			member2.Kill()
		})
	})
})
