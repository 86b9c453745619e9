package e2e

import (
	"fmt"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	karmadaevents "github.com/karmada-io/karmada/pkg/events"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

func fullSpecs() {
	var s scene
	BeforeEach(func() {
		useSetup(controlplane.Setup{StarveDetector: true, Prism: controlplane.PrismOptions{Mode: full, Flags: briskFlags("--events=actions,karmada")}})
		s = newScene()
	})

	It("claims, binds and renders under Karmada's labels, so that status is aggregated, and releases its finalizers", func() {
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		expectIn(member1, web, settings)
		// FederatedHPA finds a workload's binding by this label.
		for _, t := range []thing{web, web.binding()} {
			Expect(t.field(plane.Karmada, "metadata", "labels")()).To(HaveKey(policyv1alpha1.PropagationPolicyPermanentIDLabel))
		}
		_, err := member1.Kube.AppsV1().Deployments(s.ns).Patch(ctx, web.name, types.MergePatchType,
			[]byte(`{"status":{"replicas":1,"readyReplicas":1}}`), metav1.PatchOptions{}, "status")
		Expect(err).NotTo(HaveOccurred())
		Eventually(web.field(plane.Karmada, "status", "readyReplicas")).Should(BeEquivalentTo(1))
		Eventually(web.events(karmadaevents.EventReasonSyncWorkSucceed)).ShouldNot(BeEmpty())
		Expect(web.events("CreateWork")()).To(BeEmpty(), "Karmada would have made that write")

		web.remove()
		expectUnbound(web)
		expectGone(member1, web, settings)
	})

	It("suspends and resumes dispatching", func() {
		settings := s.configMap("settings")
		policy := placing{name: "settings", selects: byName(settings), to: on(member1, member2)}
		s.policy(policy)
		expectIn(member2, settings)
		expectPropagated(settings)
		policy.spec = tree{"suspension": tree{"dispatchingOnClusters": tree{"clusterNames": []string{member2.Name}}}}
		s.policy(policy)
		Eventually(settings.work(member2).field(plane.Karmada, "spec", "suspendDispatching")).Should(BeTrue())

		settings.patch(`{"data":{"from":"an edit"}}`)
		Eventually(settings.field(member1, "data", "from")).Should(Equal("an edit"))
		expectSettled(prismv1alpha1.StateSuspended, settings)
		Expect(settings.field(member2, "data", "from")()).To(Equal("karmada"))
		policy.spec = nil
		s.policy(policy)
		Eventually(settings.field(member2, "data", "from")).Should(Equal("an edit"))
	})

	It("keeps a Work under graceful eviction until the task ends, and purges one directly", func() {
		graceful, direct := s.deployment("graceful"), s.deployment("direct")
		s.policy(placing{name: "both", selects: byName(graceful, direct), to: on(member1, member2)})
		expectIn(member2, direct)
		copies := expectIn(member2, graceful)
		expectPropagated(graceful, direct)

		for t, purgeMode := range map[thing]string{graceful: "Gracefully", direct: "Directly"} {
			t.binding().patch(`{"spec":{"clusters":[{"name":%q,"replicas":1}],"gracefulEvictionTasks":[
				{"fromCluster":%q,"purgeMode":%q,"reason":"Test","producer":"e2e","suppressDeletion":true}]}}`, member1.Name, member2.Name, purgeMode)
		}
		expectGone(member2, direct)
		Eventually(graceful.view).Should(HaveField("Clusters", ContainElement(HaveField("Work", prismv1alpha1.WorkEvicting))))
		expectKept(copies)

		s.policy(placing{name: "both", selects: byName(graceful, direct)})
		graceful.binding().patch(`{"spec":{"gracefulEvictionTasks":null}}`)
		expectGone(member2, graceful)
	})
}

func switchSpecs() {
	It("from Karmada to full and back changes no member object", func() {
		usePrism(observe, briskFlags()...)
		s := newScene()
		s.override("blue", nil, tree{"clusterNames": []string{member2.Name}})
		things := []thing{s.clusterRole("reader")}
		for i := range 10 {
			settings := s.configMap(fmt.Sprint("settings", i))
			things = append(things, settings, s.deployment(fmt.Sprint("web", i), settings))
		}
		s.policy(placing{name: "webs", selects: s.byLabel("apps/v1", "Deployment"), to: on(member1, member2), spec: tree{"propagateDeps": true}})
		s.policy(placing{name: "role", clusterWide: true, selects: byName(things[0]), to: on(member1, member2)})
		versions := func() map[string]string {
			GinkgoHelper()
			expectStockIdle()
			expectPropagated(things...)
			found := map[string]string{}
			for _, member := range on(member1, member2) {
				expectIn(member, things...)
				for _, t := range things {
					object, err := t.in(member)()
					Expect(err).NotTo(HaveOccurred())
					found[member.Name+" "+t.String()] = object.GetResourceVersion()
				}
			}
			return found
		}
		expectPropagated(things...)
		before := versions()

		usePrism(full, briskFlags()...)
		Expect(versions()).To(Equal(before))
		usePrism(observe, briskFlags()...)
		Expect(versions()).To(Equal(before))
	})

	It("with Karmada's binding controller left on makes Prism back off and say why", func() {
		usePrism(observe, briskFlags()...)
		Expect(prism.RestartWith(ctx, controlplane.PrismOptions{Mode: full, Flags: briskFlags()})).To(Succeed())
		s := newScene()
		settings := s.configMap("settings")
		s.override("blue", s.everything(), nil)
		s.policy(placing{name: "settings", selects: byName(settings)})
		copies := expectIn(member1, settings)

		// Each edit makes Karmada write the Work again, without the wildcard override.
		edits := 0
		Eventually(func() (any, error) {
			edits++
			settings.patch(`{"data":{"edit":"%d"}}`, edits)
			return settings.events("WriteUndone")()
		}).Should(ContainElement(HaveField("Message", And(ContainSubstring("--controllers=*,-binding"), ContainSubstring(controlplane.ControllerManager)))))
		expectHeldBack(copies)
	})
}
