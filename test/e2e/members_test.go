package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

// runPods has the members run pods until the end of the spec, or from a BeforeAll, until the end of its container.
func runPods() {
	GinkgoHelper()
	DeferCleanup(plane.StopPods, ctx)
	Expect(plane.StartPods(ctx)).To(Succeed())
}

// killMember ends a member's API server until reviveMember or the end of the spec. Its Cluster is then not ready.
func killMember(member *controlplane.APIServer) {
	GinkgoHelper()
	DeferCleanup(reviveMember, member)
	Expect(plane.KillMember(ctx, member)).To(Succeed())
}

// freezeMember is killMember for a member whose requests hang.
func freezeMember(member *controlplane.APIServer) {
	GinkgoHelper()
	DeferCleanup(reviveMember, member)
	Expect(plane.FreezeMember(ctx, member)).To(Succeed())
}

// openProxy makes clusters/proxy work until the end of the spec, or from a BeforeAll, of its container.
func openProxy() {
	GinkgoHelper()
	DeferCleanup(plane.CloseProxy, ctx)
	Expect(plane.OpenProxy(ctx)).To(Succeed())
}

func reviveMember(member *controlplane.APIServer) {
	GinkgoHelper()
	Expect(plane.ReviveMember(ctx, member)).To(Succeed())
}

var _ = Describe("The local members", Label("soak"), func() {
	It("run pods as their images say, also after an outage", func() {
		runPods()
		namespace := newNamespace()
		Eventually(objectIn(member1, "v1", "Namespace", "", namespace)).ShouldNot(BeNil())
		expectPod := func(kind, name, image, want string) {
			GinkgoHelper()
			Expect(member1.Kubectl(ctx, "create", kind, name, "--image="+image, "-n", namespace)).NotTo(BeEmpty())
			DeferCleanup(member1.Kubectl, ctx, "delete", kind, name, "--namespace="+namespace)
			Eventually(member1.Kubectl).WithArguments(ctx, "get", "pods", "--namespace="+namespace).
				Should(MatchRegexp(fmt.Sprintf(`(?m)^%s-\S+ +%s`, name, want)))
		}
		expectPod("deployment", "web", "nginx", "1/1 +Running")
		expectPod("deployment", "crashing", controlplane.CrashingImage, "0/1 +CrashLoopBackOff")
		expectPod("deployment", "unready", controlplane.UnreadyImage, "0/1 +Running")
		expectPod("job", "done", "busybox", "0/1 +Completed")
		expectPod("job", "failing", controlplane.CrashingImage, "0/1 +Error")

		By("freezing the member")
		freezeMember(member1)
		reviveMember(member1)
		By("killing the member")
		killMember(member1)
		By("bringing it back")
		reviveMember(member1)
		expectPod("deployment", "slow", controlplane.SlowImage, "0/1 +Pending")
		Expect(member1.Kubectl(ctx, "rollout", "status", "deployment/slow", "--timeout=2m", "--namespace="+namespace)).
			To(ContainSubstring("successfully rolled out"))
	})
})
