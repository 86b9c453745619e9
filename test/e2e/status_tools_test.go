package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

// withRolloutStatus has the members run pods, and Karmada use artifacts/interpreters, for a container's specs.
func withRolloutStatus() {
	GinkgoHelper()
	runPods()
	DeferCleanup(plane.RemoveInterpreters, ctx)
	Expect(plane.InstallInterpreters(ctx)).To(Succeed())
}

func toolWorkloads(fault, image string) []toolWorkload {
	return []toolWorkload{
		{kind: "Deployment", spread: "divided", fault: fault, image: image},
		{kind: "Deployment", spread: "duplicated", fault: fault, image: image},
		{kind: "StatefulSet", spread: "divided", fault: fault, image: image},
		{kind: "StatefulSet", spread: "duplicated", fault: fault, image: image},
		{kind: "DaemonSet", spread: "duplicated", fault: fault, image: image},
	}
}

var _ = Describe("With the rollout status, tools", Label("status"), Ordered, ContinueOnFailure, func() {
	crash := fmt.Sprintf(toolFault, "crash", toolImagePath, `"`+controlplane.CrashingImage+`"`)
	unready := fmt.Sprintf(toolFault, "unready", toolImagePath, `"`+controlplane.UnreadyImage+`"`)
	const onlyMember2 = `message:member2 has [^;\]]*\d of \d[^;\]]*reason:AwaitingClusters`

	BeforeAll(func() {
		usePrism(observe)
		withRolloutStatus()
	})

	It("wait through a crash and a stuck rollout in one cluster, and pass once each is mended", func() {
		s := newToolScene()
		held := fmt.Sprintf(toolFault, "held", "/spec/suspend", "true")
		s.apply(crash + unready + held)
		workloads := toolWorkloads("crash", "app:1")
		jobs := []toolWorkload{
			{kind: "Job", spread: "divided", fault: "held", image: "app:1"},
			{kind: "Job", spread: "duplicated", fault: "held", image: "app:1"},
		}
		runs := s.deploy("Complete", append(jobs, workloads...)...)
		for _, w := range workloads {
			s.expectStatus(w, onlyMember2)
		}
		for _, w := range jobs {
			s.expectStatus(w, "type:Suspended.*succeeded:")
		}
		runs.expectWaiting()
		s.delete(crash + held)
		runs.expectExit(0)

		By("upgrading, while the version before is healthy and stays so in member2")
		workloads = toolWorkloads("unready", "app:2")
		runs = s.deploy("", workloads...)
		for _, w := range workloads {
			s.expectStatus(w, onlyMember2)
		}
		runs.expectWaiting()
		s.delete(unready)
		runs.expectExit(0)

		By("asking Prism, which the customizations must not disturb")
		Expect(runPluginIn(s.forFlux, "", "check")).To(pluginExits(0, `0 errors, 0 warnings`))
		Expect(runPluginIn(s.forFlux, "", "wait", "-l", "spread")).To(pluginExits(0, `7 of 7 objects healthy`))

		By("having Karmada aggregate again, which must write nothing")
		expectStockIdle()
		mark, err := plane.Mark()
		Expect(err).NotTo(HaveOccurred())
		kubectl("label", "deploy,sts,ds,job", "--all", "--overwrite", "fault=none", "--namespace="+s.forFlux)
		expectStockIdle()
		here := HaveField("Namespace", s.forFlux)
		binding, status := HaveField("Resource", "resourcebindings"), HaveField("Subresource", "status")
		Expect(plane.WritesSince(mark)).
			To(And(ContainElement(And(here, binding)), Not(ContainElement(And(here, status, Not(binding))))))
	})

	It("fail on a progress deadline and on a failed Job in one cluster", func() {
		s := newToolScene()
		s.apply(crash)
		runs := s.deploy("Failed",
			toolWorkload{"Deployment", "duplicated", "crash", "app:1", "progressDeadlineSeconds: 1"},
			toolWorkload{"Job", "duplicated", "crash", "app:1", ""})
		runs.named("condition=Failed").expectExit(0)
		for _, tool := range []string{"helm upgrade", "flux-apply", "rollout status"} {
			runs.named(tool).expectExit(1)
		}
		runs.named("condition=Available").expectWaiting()
		Expect(runs.named("rollout status").String()).To(ContainSubstring("exceeded its progress deadline"))
	})
})
