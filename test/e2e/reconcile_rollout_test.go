package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

func rolloutSpecs() {
	It("does only the chosen jobs, in the chosen namespaces", func() {
		inside, outside := newScene(), newScene()
		usePrism(assist, briskFlags("--reconcile-jobs=wildcards,orphans", "--delete-orphan-works", "--reconcile-namespaces="+inside.ns)...)
		chosen, relabelled := inside.configMap("chosen"), inside.deployment("relabelled")
		passedOver := []thing{outside.configMap("elsewhere"), inside.clusterRole("reader")}
		inside.policy(placing{name: "concrete", selects: inside.byLabel("apps/v1", "Deployment"), onUnmatch: "Delete"})
		for _, s := range []scene{outside, inside} {
			s.policy(placing{name: "all", clusterWide: true, selects: s.everything()})
		}
		copies, foreignOrphan := expectIn(member1, chosen, relabelled), expectIn(member1, outside.orphan())

		expectGone(plane.Karmada, inside.orphan().work(member1))
		relabelled.leaveScene()
		Eventually(relabelled.view).Should(showAction(prismv1alpha1.JobClaims))
		expectHeldBack(copies, foreignOrphan)
		Expect(relabelled.view()).To(showAction(prismv1alpha1.JobClaims))
		for _, t := range passedOver {
			Expect(t.view()).To(showAction(prismv1alpha1.JobWildcards))
			Expect(errorOf(t.binding().in(plane.Karmada))()).To(beNotFound())
		}
	})

	It("skips kube-system by default and names the flag, and lets a new match call off a cleanup", func() {
		usePrism(assist, "--leader-elect=false", "--cleanup-grace-period=1h")
		s := newScene()
		system, settings := s.create(thing{"v1", "ConfigMap", "kube-system", s.ns}, nil), s.configMap("settings")
		policy := s.policy(placing{name: "all", clusterWide: true, selects: s.everything(), onUnmatch: "Delete"})
		copies := expectIn(member1, settings)
		Eventually(clusterPolicyStatus(policy)).Should(HaveField("Findings", ContainElement(HaveField("Message", ContainSubstring("--wildcard-namespaces")))))
		expectSettled(prismv1alpha1.StateSkipped, system)

		policy.remove()
		Eventually(settings.view).Should(And(showFinding(finding.CleanupPending.Code), showAction(prismv1alpha1.JobCleanup)))
		expectHeldBack(copies)
		expectHeldBy(s.policy(placing{name: "next", selects: byName(settings)}), settings)
		expectKept(copies)
	})

	It("makes no cleanup while more than --max-pending-repairs are due", func() {
		s := newScene()
		// The namespace keeps other specs' leftovers out of the count.
		flags := briskFlags("--max-pending-repairs=3", "--reconcile-namespaces="+s.ns)
		usePrism(assist, flags...)
		var things []thing
		for i := range 5 {
			things = append(things, s.configMap(fmt.Sprint("c", i)))
		}
		policy := placing{name: "all", selects: s.everything(), onUnmatch: "Delete"}
		s.policy(policy)
		copies := expectIn(member1, things...)
		expectPropagated(things...)

		policy.selects = s.nothing()
		s.policy(policy)
		Eventually(reconcileMetric(prism, "repairs_held")).Should(BeEquivalentTo(1))
		Eventually(func() string {
			return kubectl("get", "events", "-n", s.ns, "--field-selector=reason=RepairsHeld")
		}).Should(ContainSubstring("and 5 wait"))
		Expect(prism.Restart(ctx)).To(Succeed())
		Eventually(prism.Log).Should(ContainSubstring("--max-pending-repairs=3"))
		expectHeldBack(copies)

		policy.selects = byName(things[:2]...)
		s.policy(policy)
		expectPropagated(things[:2]...)
		expectHeldBack(copies)
		Expect(prismActions(liftArguments(3)...)).To(ContainSubstring("The brake is lifted."))
		expectGone(member1, things[2:]...)
		expectPropagated(things[:2]...)
		Expect(reconcileMetric(prism, "repairs_held")()).To(BeZero())
		Expect(reconcileMetric(prism, "actions_total", "action", "DeleteBinding", "result", "done")()).To(BeEquivalentTo(3))
	})
}

func eventSpecs() {
	It("announce a finding once across restarts, and its end", func() {
		usePrism(assist, briskFlags("--events=findings")...)
		s := newScene()
		missing := thing{"v1", "ConfigMap", s.ns, "missing"}
		web := s.deployment("web", missing)
		s.policy(placing{name: "all", selects: s.byLabel("apps/*", "*"), spec: tree{"propagateDeps": true}})
		announced := web.events(finding.DependencyMissing.Code)
		Eventually(announced).Should(ConsistOf(And(HaveField("Type", "Warning"), HaveField("Message", ContainSubstring(missing.name)))))

		Expect(prism.Restart(ctx)).To(Succeed())
		later := s.deployment("later", missing)
		Eventually(later.events(finding.DependencyMissing.Code)).Should(HaveLen(1))
		s.configMap(missing.name)
		Eventually(web.events("FindingCleared")).Should(ContainElement(HaveField("Message", ContainSubstring(finding.DependencyMissing.Code))))
		Expect(announced()).To(ConsistOf(HaveField("Count", BeEquivalentTo(1))))
		Expect(web.events("CreateBinding")()).To(BeEmpty(), "actions is not among --events")
	})
}

func replicaSpecs() {
	startSecond := func(flags []string) *controlplane.Prism {
		GinkgoHelper()
		second, err := plane.StartPrism(ctx, controlplane.PrismOptions{Mode: assist, Flags: flags, Standby: true})
		DeferCleanup(second.Stop, ctx)
		Expect(err).NotTo(HaveOccurred())
		return second
	}

	It("converges while both believe that they lead", func() {
		usePrism(assist, briskFlags()...)
		startSecond(briskFlags())
		u := newScene().upheaval()
		u.begin()
		u.expectOver()
	})

	It("writes from the leader only, and the standby finishes what a lost leader began", Serial, func() {
		flags := briskFlags("--leader-elect=true", "--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=7s", "--leader-elect-retry-period=500ms")
		usePrism(assist, flags...)
		u := newScene().upheaval()
		second := startSecond(flags)
		writes := recordPrismWrites()
		u.spared.leaveScene()
		Eventually(writes).Should(ContainElement(HaveField("Resource", "resourcebindings")))
		Expect(reconcileMetric(second, "actions_total")()).To(BeZero())

		prism.Kill()
		Expect(second.Route(ctx)).To(Succeed())
		u.begin()
		u.expectOver()
	})
}
