package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

var _ = Describe("Karmada's other kinds, at length", Label("kinds", "soak"), func() {
	for _, mode := range []string{assist, full} {
		It("a quota refuses what previews say it will, in "+mode, func() {
			useKindGates(mode)
			playQuota(newScene())
		})
	}

	It("they do nothing while their gates are off", func() {
		usePrism(observe, "--feature-gates=FederatedQuotaEnforcement=false,MultiClusterService=false,Failover=false")
		s := newScene()
		service := s.webService()
		for _, t := range []thing{s.quota(`overall: {cpu: "1"}`), s.sharedService(""),
			s.taintPolicy("addOnConditions: " + whenReady)} {
			Eventually(t.view).Should(explainFinding(finding.SettingIgnored, "feature gate"))
		}
		s.webInMember1(3)
		expectStockIdle()
		Expect(errorOf(service.in(member2))()).To(beNotFound())
		Expect(s.taintsOfMember2()).NotTo(ContainSubstring(s.ns))
	})

	It("an import gets endpoints only through an export that is where its Service is", func() {
		usePrism(observe)
		s := newScene()
		service := s.webService()
		s.policy(placing{name: "service", selects: byName(service)})
		expectIn(member1, service)
		s.serveFrom(member1)
		imported := thing{"multicluster.x-k8s.io/v1alpha1", "ServiceImport", s.ns, "web"}
		derived := thing{"v1", "Service", s.ns, "derived-web"}
		s.own(imported, "type: Headless, ports: [{port: 80}]")
		ingress := s.own(thing{"networking.karmada.io/v1alpha1", "MultiClusterIngress", s.ns, "web"},
			"defaultBackend: {service: {name: web, port: {number: 80}}}")
		Eventually(imported.view).Should(And(explainFinding(finding.SettingIgnored, "Headless"),
			showFinding(finding.ServiceNotExported.Code)))
		Eventually(ingress.view).Should(showFinding(finding.ServiceNotExported.Code))
		expectStockIdle()
		Expect(errorOf(derived.in(plane.Karmada))()).To(beNotFound())
		s.own(imported, "type: ClusterSetIP, ports: [{port: 80}]")
		Eventually(errorOf(derived.in(plane.Karmada))).Should(Succeed())

		By("exporting from a member that lacks the CRD")
		export := s.create(thing{imported.apiVersion, "ServiceExport", s.ns, "web"}, nil)
		s.policy(placing{name: "export", selects: byName(export), to: on(member2)})
		Eventually(export.view).Should(explainFinding(finding.Unschedulable, "serviceexports.multicluster.x-k8s.io",
			"ClusterPropagationPolicy"))
		kindsChanged = true
		crd := thing{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "serviceexports.multicluster.x-k8s.io"}
		s.policy(placing{name: "crd", clusterWide: true, selects: byName(crd), to: on(member1, member2)})
		DeferCleanup(func() {
			// Deleting a policy leaves its bindings, and the CRD is the control plane's own.
			kubectl("delete", "clusterpropagationpolicy", s.ns+"-crd", "--ignore-not-found")
			kubectl("delete", "clusterresourcebinding", crd.binding().name, "--ignore-not-found")
		})
		expectAPIEnabled(member1, export.apiVersion)
		expectAPIEnabled(member2, export.apiVersion)

		By("exporting from where the Service is not")
		s.policy(placing{name: "export", selects: byName(export),
			spec: tree{"placement": tree{"clusterAffinity": tree{"exclude": []string{member1.Name}}}}})
		expectIn(member2, export)
		Eventually(export.view).Should(explainFinding(finding.DependencyNotPropagated, "exports nothing"))
		expectStockIdle()
		Expect(s.endpointsIn(plane.Karmada)()).To(BeEmpty())

		s.policy(placing{name: "export", selects: byName(export)})
		Eventually(s.endpointsIn(plane.Karmada)).Should(ConsistOf(HaveField("Labels",
			HaveKeyWithValue("kubernetes.io/service-name", derived.name))))
		for _, t := range []thing{export, imported, ingress} {
			Eventually(t.view).Should(haveNoFindings())
		}
	})

	It("a FederatedHPA undoes what a schedule sets, and a schedule without a workload fails", func() {
		usePrism(observe)
		s := newScene()
		web := s.webInMember1(1)
		everyMinute := func(target string) thing {
			return s.own(thing{"autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", s.ns, target},
				"scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+
					""+target+`}, rules: [{name: up, schedule: "* * * * *", targetReplicas: 9}]`)
		}
		s.own(thing{"autoscaling.karmada.io/v1alpha1", "FederatedHPA", s.ns, "web"},
			"minReplicas: 1, maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}")
		rival, idle := everyMinute("web"), everyMinute("absent")
		Eventually(rival.view).Should(showFinding(finding.AutoscalersCompete.Code))
		Eventually(idle.view).Should(And(showFinding(finding.TargetMissing.Code), haveEffect("rule up failed")))
		Eventually(web.field(plane.Karmada, "spec", "replicas")).Should(BeEquivalentTo(3))
	})
})
