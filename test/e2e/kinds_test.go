package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// playQuota holds each preview against what Karmada then does.
func playQuota(s scene) {
	limit := s.quota(`overall: {requests.cpu: "1", limits.cpu: "1"}`)
	web := s.webInMember1(3)
	Eventually(limit.view).Should(explainFinding(finding.QuotaNotCounted, "Write cpu for requests.cpu"))

	s.quota(`overall: {cpu: "1"}`)
	Eventually(limit.view).Should(And(showFinding(finding.QuotaOverdrawn.Code), haveEffect("This is enforced")))
	refusal := explainFinding(finding.QuotaExceeded, "FederatedResourceQuota "+s.ns+"/cap", "cpu")
	expectRefused := func(change string) {
		GinkgoHelper()
		Expect(previewOf(previewSpec(s.ns, change, ""))).To(HaveField("Objects", ConsistOf(And(
			HaveField("After.State", prismv1alpha1.StateFailed),
			HaveField("FindingsIntroduced", ContainElement(HaveField("Reason", finding.QuotaExceeded.Code)))))))
		applyYAML(s.ns, change)
		Eventually(web.view).Should(And(explainState(prismv1alpha1.StateFailed), refusal))
	}

	By("scaling down, but not far enough")
	expectRefused(requestingWeb(2, 1))
	Eventually(web.binding().conditions).Should(haveReason("QuotaExceeded"))
	Expect(web.field(member1, "spec", "replicas")()).To(BeEquivalentTo(3))
	Expect(runPluginIn(s.ns, "", "explain", "deploy/web", "--direct")).To(pluginExits(0, "QuotaExceeded"))

	By("raising the quota")
	raised := explainPolicy("FederatedResourceQuota", "cap", `overall: {cpu: "2"}`)
	Expect(previewOf(previewSpec(s.ns, raised, ""))).To(HaveField("Objects", ContainElement(And(
		HaveField("After.State", prismv1alpha1.StatePropagated),
		HaveField("Risks", ContainElement(HaveField("Type", prismv1alpha1.RiskScaledDown)))))))
	applyYAML(s.ns, raised)
	Eventually(web.field(member1, "spec", "replicas")).Should(BeEquivalentTo(2))
	Eventually(limit.view).Should(haveNoFindings())
	expectPropagated(web)

	By("requesting more for each pod")
	expectRefused(requestingWeb(2, 2))
	Eventually(func() string {
		return kubectl("get", "events", "-n", s.ns, "--field-selector=involvedObject.kind=Deployment")
	}).
		Should(ContainSubstring("requested sum 4, limit 2"))
	Expect(web.binding().field(plane.Karmada, "spec", "replicaRequirements", "resourceRequest", "cpu")()).To(Equal("1"))
}

var _ = Describe("Karmada's other kinds", Label("kinds"), Ordered, ContinueOnFailure, func() {
	var s scene
	BeforeAll(func() { useKindGates(observe) })
	BeforeEach(func() { s = newScene() })

	It("a quota refuses what previews say it will", func() { playQuota(s) })

	It("a MultiClusterService shares only its Service, and only from its providers", func() {
		s.webInMember1(1)
		shared := s.sharedService("providerClusters: [{name: member2}, {name: nowhere}]")
		Eventually(shared.conditions).Should(haveReason("ServiceAppliedFailed"))
		Eventually(shared.view).Should(And(showFinding(finding.TargetMissing.Code),
			showFinding(finding.ClusterUnknown.Code)))

		service := s.webService()
		expectIn(member1, service)
		s.serveFrom(member1)
		Eventually(shared.view).Should(explainFinding(finding.ProvidersRunNoPods, "member1"))
		expectStockIdle()
		Expect(s.endpointsIn(member2)()).To(BeEmpty())

		By("naming the providers in a field that nothing reads")
		s.sharedService("serviceProvisionClusters: [member2]")
		Eventually(s.endpointsIn(member2)).Should(HaveLen(1))
		Eventually(shared.view).Should(And(showFinding(finding.SettingIgnored.Code),
			haveEffect("collects: member1, member2")))

		s.sharedService("providerClusters: [{name: member1}]")
		Eventually(shared.view).Should(And(haveNoFindings(), explainState(prismv1alpha1.StateControlPlane)))
	})

	It("a rebalancer runs once, and misses a workload of another kind", func() {
		web := s.webInMember1(1)
		again := thing{"apps.karmada.io/v1alpha1", "WorkloadRebalancer", "", s.ns}
		text := explainObject(again.apiVersion, again.kind, s.ns, fmt.Sprintf(`spec: {workloads: [
  {apiVersion: apps/v1, kind: Deployment, namespace: %[1]s, name: web}, {apiVersion: apps/v1, kind: StatefulSet, namespace: %[1]s, name: web}]}`, s.ns))
		applyYAML("", text)
		Eventually(again.view).Should(And(
			haveEffect("place anew: Deployment"), haveEffect("no binding, for: StatefulSet"),
			explainFinding(finding.TargetMissing, "There is a Deployment"), showFinding(finding.RebalancerHasRun.Code)))
		Expect(previewOf(previewSpec("", text, ""))).To(And(
			HaveField("Objects", BeEmpty()), HaveField("Warnings", ContainElement(ContainSubstring("runs once")))))

		asked := web.binding().field(plane.Karmada, "spec", "rescheduleTriggeredAt")
		first, err := asked()
		Expect(first, err).NotTo(BeNil())
		applyYAML("", strings.Replace(text, "StatefulSet", "DaemonSet", 1))
		Eventually(again.view).Should(haveEffect("no binding, for: DaemonSet"))
		Expect(asked()).To(Equal(first))
	})

	It("a FederatedHPA needs a claimed workload, and bounds each copy of a Duplicated one", func() {
		scaler := s.own(thing{"autoscaling.karmada.io/v1alpha1", "FederatedHPA", s.ns, "web"},
			"minReplicas: 2, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}")
		Eventually(scaler.view).Should(And(showFinding(finding.TargetMissing.Code),
			haveEffect("FailedGetScaleTargetRef")))
		web := s.deployment("web")
		Eventually(scaler.view).Should(And(showFinding(finding.AutoscalerNeedsClaim.Code),
			haveEffect("FailedGetBinding")))
		s.policy(placing{name: "web", selects: byName(web), to: on(member1, member2)})
		Eventually(scaler.view).Should(And(haveNoFindings(), haveEffect("hold for each of member1, member2")))
		for _, member := range plane.Members[:2] {
			Eventually(web.field(member, "spec", "replicas")).Should(BeEquivalentTo(2))
		}
	})

	It("a taint stays until a policy removes it", func() {
		const target = "targetClusters: {clusterNames: [member2]}, addOnConditions: "
		DeferCleanup(func() {
			kubectl("patch", "cluster", member2.Name, "--type=merge", "-p",
				`{"spec":{"taints":null}}`)
		})
		refused := s.own(thing{"policy.karmada.io/v1alpha1", "ClusterTaintPolicy", "", s.ns + "-refused"},
			"taints: [{key: other, effect: PreferNoSchedule}], "+target+whenReady)
		policy := s.taintPolicy(target + whenReady)
		Eventually(refused.view).Should(explainFinding(finding.TaintNeverAdded, "taints[0].effect"))
		expectStockIdle()
		Expect(s.taintsOfMember2()).NotTo(ContainSubstring(s.ns))
		s.own(refused, "taints: [{key: other, effect: NoSchedule}], "+target+whenNotReady)
		Eventually(s.taintsOfMember2).Should(ContainSubstring(s.ns))
		Eventually(policy.view).Should(And(showFinding(finding.TaintNeverRemoved.Code),
			haveEffect("now holds for member2")))
		s.taintPolicy(target + whenNotReady)
		expectStockIdle()
		Expect(s.taintsOfMember2()).To(ContainSubstring(s.ns))

		s.taintPolicy(target + whenReady + ", removeOnConditions: " + whenReady)
		Eventually(s.taintsOfMember2).ShouldNot(ContainSubstring(s.ns))
		Eventually(policy.view).Should(showFinding(finding.TaintNeverAdded.Code))
		s.taintPolicy(target + whenNotReady + ", removeOnConditions: " + whenReady)
		Eventually(policy.view).Should(haveNoFindings())
	})

	It("their views are the same served, direct and from a snapshot, and hold up no wait", func() {
		web := s.webInMember1(1)
		s.webService()
		// A quota shows that its gate is on only until a member reports on it, and Prism remembers that.
		Eventually(s.quota(`overall: {cpu: "4"}`).view).Should(haveEffect("This is enforced"))
		things := []thing{
			s.quota(`overall: {cpu: "4"}, staticAssignments: [{clusterName: member1, hard: {cpu: "4"}}]`),
			s.sharedService(""),
			s.taintPolicy("removeOnConditions: " + whenReady),
			s.own(thing{"networking.karmada.io/v1alpha1", "MultiClusterIngress", s.ns, "web"},
				"defaultBackend: {service: {name: wbe, port: {number: 80}}}"),
			s.own(thing{"autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", s.ns, "web"},
				`scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, rules: [{name: never, schedule: "0 0 29 2 *", targetReplicas: 1}]`),
		}
		var targets []string
		for _, t := range things {
			Eventually(t.view).Should(And(explainState(prismv1alpha1.StateControlPlane),
				HaveField("Effects", Not(BeEmpty()))))
			targets = append(targets, t.kind+"/"+t.name)
		}
		Eventually(func(g Gomega) {
			served := runPluginIn(s.ns, "", "explain", targets...)
			g.Expect(served).To(pluginExits(0, "This is enforced.*Providers"))
			g.Expect(runPluginIn(s.ns, "", "explain",
				append(targets, "--direct", "--feature-gates=Failover=true")...).Out).To(Equal(served.Out))
			g.Expect(runPluginIn(s.ns, runPlugin("", "snapshot").Out, "explain",
				append(targets, "--offline", "-f", "-")...).Out).To(Equal(served.Out))
		}).Should(Succeed())
		Expect(runPluginIn(s.ns, "", "wait",
			append(targets, "deploy/"+web.name, "--for=applied", "--timeout=1m")...)).To(HaveField("Code", 0))
		Expect(runPluginIn(s.ns, "", "drift")).To(HaveField("Out", Not(ContainSubstring("MultiCluster"))))
	})
})
