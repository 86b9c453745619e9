package e2e

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// historyOn returns a getter of a namespace's entries, by name, straight from one replica.
func historyOn(replica *controlplane.Prism, namespace string) func() (map[string]prismv1alpha1.PropagationChangeStatus, error) {
	return func() (map[string]prismv1alpha1.PropagationChangeStatus, error) {
		config, err := replica.Config(ctx)
		if err != nil {
			return nil, err
		}
		list, err := prismv1alpha1client.NewForConfigOrDie(config).PropagationChanges(namespace).List(ctx, metav1.ListOptions{})
		entries := map[string]prismv1alpha1.PropagationChangeStatus{}
		for _, entry := range list.Items {
			entries[entry.Name] = entry.Status
		}
		return entries, err
	}
}

// routeWebhookTo waits until this replica sees a policy's edits, which reach it through the aggregator.
func routeWebhookTo(replica *controlplane.Prism, policy thing) {
	GinkgoHelper()
	Expect(replica.Route(ctx)).To(Succeed())
	answered := apiMetric(replica, "apiserver_request_total", "resource", "policymatches")
	before, err := answered()
	Expect(err).NotTo(HaveOccurred())
	Eventually(func() (float64, error) {
		kubectl("get", "policymatches", "-n", policy.namespace)
		return answered()
	}).Should(BeNumerically(">", before))
	Eventually(func() error {
		return apiError(tryKubectl("delete", "pp", "-n", policy.namespace, policy.name, "--dry-run=server", "--warnings-as-errors"))
	}).Should(MatchError(ContainSubstring("Warning: ")))
}

func historyDurabilitySpecs() {
	var (
		s                           scene
		web, late, missed, settings thing
		missedPolicy, policy        thing
	)

	BeforeAll(func() {
		s = newScene()
		late, missed, settings = s.configMap("late"), s.configMap("missed"), s.configMap("settings")
		mounted := s.configMap("mounted")
		web = s.deployment("web", mounted)
		s.override("blue", byName(web), nil)
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		missedPolicy = s.policy(placing{name: "missed", selects: byName(missed)})
		policy = s.policy(placing{name: "settings", selects: byName(settings), onUnmatch: "Delete"})
		expectArrivals(web, mounted, missed, settings)
	})

	It("through a restart, which writes nothing and keeps the conditions' times", func() {
		created, err := late.in(plane.Karmada)()
		Expect(err).NotTo(HaveOccurred())
		Eventually(time.Now).Should(BeTemporally(">", created.GetCreationTimestamp().Add(time.Second)))
		since := time.Now().Truncate(time.Second)
		s.policy(placing{name: "late", selects: byName(late)})
		expectArrivals(late)
		applied := late.transitionOf(prismv1alpha1.ConditionApplied)
		appliedAt, err := applied()
		Expect(appliedAt, err).To(And(BeTemporally(">=", since), BeTemporally("<=", time.Now())))
		entries, err := historyOn(prism, s.ns)()
		Expect(entries, err).NotTo(BeEmpty())

		writes := recordWritesOnceConverged(s.ns)
		Expect(prism.Stop(ctx)).To(Succeed())
		Expect(prism.Start(ctx)).To(Succeed())
		expectArrivals(web, late)
		Expect(writes()).NotTo(ContainElement(Satisfy(controlplane.Write.OfHistory)))
		Expect(historyOn(prism, s.ns)()).To(Equal(entries))
		Expect(applied()).To(BeTemporally("==", appliedAt))

		By("writing nothing at all, once earlier specs' objects have left")
		Eventually(func(g Gomega) {
			writes := recordPrismWrites()
			Expect(prism.Stop(ctx)).To(Succeed())
			Expect(prism.Start(ctx)).To(Succeed())
			expectHistoryStored(prism)
			g.Consistently(writes).Should(BeEmpty())
		}).Should(Succeed())
	})

	It("through a time without Prism, whose changes are marked as such", func() {
		expectHistoryStored(prism)
		Expect(prism.Stop(ctx)).To(Succeed())
		since := time.Now()
		missedPolicy.sendTo(member2)
		expectIn(member2, missed)
		expectNoWork(missed)
		Expect(prism.Start(ctx)).To(Succeed())
		missed.expectOneEntry(since, went("member1", "member2"), HaveField("Unwatched.Since.Time", BeTemporally("<=", since)),
			HaveField("Causes", ContainElement(beCause(missedPolicy, prismv1alpha1.OperationUpdated))))
		Expect(settings.happenedSince(since)()).To(BeEmpty())
		Expect(runPluginIn(s.ns, "", "history", "cm/missed")).To(pluginExits(0, `(?i)while no Prism was watching`))
	})

	It("on two replicas and through a leader's death, with the user whom either's webhook saw", func() {
		standby, err := plane.StartPrism(ctx, controlplane.PrismOptions{Mode: assist, Flags: historyFlags, Standby: true})
		DeferCleanup(standby.Stop, ctx)
		Expect(err).NotTo(HaveOccurred())
		manifest, err := controlplane.AdmissionManifest()
		Expect(err).NotTo(HaveOccurred())
		applyYAML("", manifest)
		byAdmin := And(patchedBy(policy, firstClusterPath), HaveField("Causes", HaveEach(HaveField("User", controlplane.AdminUser))))
		leads := apiMetric(standby, "karmada_prism_leader")

		By("an edit that the leader's webhook sees")
		routeWebhookTo(prism, policy)
		since := time.Now()
		policy.sendTo(member2)
		settings.expectOneEntry(since, byAdmin, went("member1", "member2"))
		expectArrivals(settings)

		By("an edit that the standby's webhook sees")
		routeWebhookTo(standby, policy)
		since = time.Now()
		policy.sendTo(member1)
		settings.expectOneEntry(since, byAdmin, went("member2", "member1"))
		expectArrivals(settings)
		entries, err := historyOn(prism, s.ns)()
		Expect(err).NotTo(HaveOccurred())
		Eventually(historyOn(standby, s.ns)).Should(Equal(entries))

		By("an edit while nobody leads")
		prism.Kill()
		since = time.Now()
		policy.sendTo(member2)
		Expect(leads()).To(BeZero())
		last := settings.expectOneEntry(since, byAdmin, went("member1", "member2"), HaveField("Count", BeZero()))
		Eventually(settings.view).Should(HaveField("Health", prismv1alpha1.HealthHealthy))
		expectHistoryStored(standby)
		after, err := historyOn(standby, s.ns)()
		Expect(after, err).To(HaveKey(last.Entry))
		delete(after, last.Entry)
		Expect(after).To(Equal(entries), "the new leader repeats nothing that the last one stored")
	})
}
