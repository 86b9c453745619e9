package e2e

import (
	"fmt"
	"os"
	"path/filepath"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("Full mode, like stock Karmada", Label("reconcile", full, "like-stock"), func() {
	var s scene
	preserving := tree{"propagateDeps": true, "preserveResourcesOnDeletion": true}
	BeforeEach(func() { s = newScene() })

	It("carries an edit to the Works while the scheduler is down", func() {
		usePrism(full, briskFlags()...)
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web)})
		copies := expectIn(member1, web)
		scheduler := plane.Component(controlplane.Scheduler)
		scheduler.Kill()
		DeferCleanup(scheduler.Start, ctx)

		web.patch(`{"spec":{"replicas":5,"template":{"spec":{"containers":[{"name":"main","image":"nginx:2"}]}}}}`)
		s.policy(placing{name: "web", selects: byName(web), spec: preserving})
		Eventually(web.field(member1, "spec", "template", "spec", "containers")).Should(ConsistOf(HaveKeyWithValue("image", "nginx:2")))
		Eventually(web.work(member1).field(plane.Karmada, "spec", "preserveResourcesOnDeletion")).Should(BeEquivalentTo(true))
		Expect(web.field(member1, "spec", "replicas")()).To(BeEquivalentTo(1), "replicas wait for the scheduler")
		web.remove()
		expectGone(plane.Karmada, web.binding())
		expectKept(copies)
	})

	It("takes up the binding of a dependency that was orphaned and created again", func() {
		usePrism(full, briskFlags()...)
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		policy := placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}}
		s.policy(policy)
		expectIn(member1, settings)
		// This is what --cascade=orphan does, but a garbage collector that has just started would not.
		settings.binding().patch(`{"metadata":{"ownerReferences":null}}`)
		kubectl("delete", "configmap", "-n", s.ns, settings.name, "--cascade=orphan")

		s.create(settings, tree{"data": tree{"from": "rebirth"}})
		Eventually(settings.field(member1, "data", "from")).Should(Equal("rebirth"))
		policy.to = on(member2)
		s.policy(policy)
		expectIn(member2, settings)
		expectGone(member1, settings)
	})

	It("keeps what a binding came to preserve while Prism was down, dependencies too", func() {
		usePrism(full, briskFlags()...)
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		copies := expectIn(member1, web, settings)
		expectPropagated(web, settings)

		prism.Kill()
		s.policy(placing{name: "web", selects: byName(web), spec: preserving})
		Eventually(web.binding().field(plane.Karmada, "spec", "preserveResourcesOnDeletion")).Should(BeEquivalentTo(true))
		web.remove()
		Eventually(web.binding().field(plane.Karmada, "metadata", "deletionTimestamp")).ShouldNot(BeNil())
		Expect(prism.Start(ctx)).To(Succeed())
		expectGone(plane.Karmada, web.binding())
		Eventually(settings.field(member1, "metadata", "labels")).ShouldNot(HaveKey(util.ManagedByKarmadaLabel))
		expectKept(copies)
	})

	It("reports no fight over a template that is replaced again and again", func() {
		useSetup(controlplane.Setup{StarveDetector: true, Prism: controlplane.PrismOptions{Mode: full, Flags: briskFlags()}})
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web)})
		file := filepath.Join(GinkgoT().TempDir(), "web.json")
		for i := range 8 {
			expectPropagated(web)
			// Every second text is the same as the one before it.
			manifest := web.manifest(tree{"labels": tree{"tint": fmt.Sprint(i / 2)}}, deploymentFields(web.name))
			Expect(os.WriteFile(file, []byte(manifest), 0o600)).To(Succeed())
			kubectl("replace", "-f", file)
			Eventually(web.field(plane.Karmada, "metadata", "labels")).Should(HaveKey(policyv1alpha1.PropagationPolicyPermanentIDLabel))
			Eventually(web.tint(member1)).Should(Equal(fmt.Sprint(i / 2)))
		}
		Expect(reconcileMetric(prism, "actions_total", "action", "Claim", "result", "undone")()).To(BeZero())
		Expect(web.events("WriteUndone")()).To(BeEmpty())
	})

	It("changes in members only what the check before the switch listed, with PropagateDeps off", func() {
		const gateOff = "--feature-gates=PropagateDeps=false"
		stock := func(mode string) controlplane.Setup {
			return controlplane.Setup{ControllerManagerFlags: []string{gateOff}, Prism: controlplane.PrismOptions{Mode: mode, Flags: briskFlags(gateOff)}}
		}
		useSetup(stock(observe))
		settings := s.configMap("settings")
		web, waiting := s.deployment("web", settings), thing{"v1", "ConfigMap", s.ns, "waiting"}
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		lazy := placing{name: "lazy", selects: byName(waiting), to: on(member1, member2), spec: tree{"activationPreference": "Lazy"}}
		s.policy(lazy)
		s.configMap(waiting.name)
		edits := 0
		Eventually(func() error {
			edits++
			waiting.patch(`{"data":{"edit":"%d"}}`, edits)
			return errorOf(waiting.in(member2))()
		}).Should(Succeed())
		copies := expectIn(member1, web, waiting)
		expectStockIdle()
		expectPropagated(web, waiting)
		Expect(prismActions("-n", s.ns)).To(HavePrefix("Nothing is due"))

		lazy.to = on(member1)
		s.policy(lazy)
		Eventually(prismActions).WithArguments("-n", s.ns).Should(And(
			ContainSubstring("restart of karmada-controller-manager"), ContainSubstring("out of member2"), ContainSubstring("due for 1 of")))
		usePrism(full, briskFlags(gateOff)...)
		expectGone(member2, waiting)
		expectPropagated(web)
		expectKept(copies)
		Expect(errorOf(settings.in(member1))()).To(beNotFound())

		By("leaving the distributor's finalizer behind, as full does with the gate on")
		Expect(web.binding().field(plane.Karmada, "metadata", "finalizers")()).To(ConsistOf(util.BindingControllerFinalizer))
		web.binding().patch(`{"metadata":{"finalizers":[%q,%q]}}`, util.BindingControllerFinalizer, util.BindingDependenciesDistributorFinalizer)
		useSetup(stock(assist))
		web.remove()
		expectGone(plane.Karmada, web.binding())
		expectGone(member1, web)
	})
})
