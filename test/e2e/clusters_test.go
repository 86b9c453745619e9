package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
)

func watchClusters(options metav1.ListOptions) <-chan watch.Event {
	GinkgoHelper()
	watcher, err := prismClient.EffectiveClusters().Watch(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Stop)
	return watcher.ResultChan()
}

func beClusterEvent(eventType watch.EventType, name string) OmegaMatcher {
	return And(HaveField("Type", eventType), HaveField("Object.ObjectMeta.Name", name))
}

var _ = Describe("EffectiveClusters", Label("server", "health"), func() {
	BeforeEach(func() { usePrism(observe) })

	It("list what is wrong first, for typed clients, kubectl and explain", func() {
		p := newPipeline()
		events := watchClusters(metav1.ListOptions{FieldSelector: "metadata.name=member2"})
		Expect(member2.Apply(ctx, p.ns, pipelineSettings("local"))).To(Succeed())
		applyYAML(p.ns, pipelineSettings("red"))
		refused := HaveField("Status.Objects", ContainElement(And(
			HaveField("Resource.Namespace", p.ns), HaveField("Health", prismv1alpha1.HealthUnhealthy),
			explainMentions("already exists"))))
		Eventually(events).Should(Receive(And(beClusterEvent(watch.Modified, "member2"), HaveField("Object", refused))))

		Expect(prismClient.EffectiveClusters().Get(ctx, "member2", metav1.GetOptions{})).To(And(refused,
			HaveField("Status.Ready", metav1.ConditionTrue), HaveField("Status.Health", prismv1alpha1.HealthUnhealthy)))
		Expect(prismClient.EffectiveClusters().Get(ctx, "member1", metav1.GetOptions{})).NotTo(refused)
		Expect(kubectl("get", "ec", "-o", "wide", "--field-selector=status.health=Unhealthy")).To(And(
			MatchRegexp(`^NAME +READY +HEALTH +OBJECTS +HEALTHY +UNHEALTHY +ONLY-HERE +FINDING +AGE +CPU`),
			MatchRegexp(`\nmember2 +True +Unhealthy +[1-9]\d* +\d+ +[1-9]\d* .*/64 `)))
		Expect(kubectl("explain", "effectiveclusters.status.onlyHere")).To(ContainSubstring("no other ready cluster"))
		Expect(p.explain("cluster/member2")).To(pluginExits(0, `^Cluster member2  Ready  Unhealthy\n.*cpu  \S+ of 64\n`+
			`.*! ConfigMap `+p.ns+`/settings  ApplyFailed  Unhealthy\n[^\n]*already exists`))
		Expect(p.explain("cluster/membre2")).To(pluginFails(`did you mean`))
		Eventually(clusterMetric("member2", "objects", "health", "Unhealthy")).Should(BeNumerically(">=", 1))
	})

	It("follow their Clusters' labels, in lists and watches", func() {
		label := newNamespace()
		selected := metav1.ListOptions{LabelSelector: label}
		events := watchClusters(selected)
		DeferCleanup(kubectl, "label", "cluster/member1", label+"-")
		kubectl("label", "cluster/member1", label+"=yes")
		Eventually(events).Should(Receive(beClusterEvent(watch.Added, "member1")))
		Expect(prismClient.EffectiveClusters().List(ctx, selected)).
			To(HaveField("Items", ConsistOf(HaveField("Name", "member1"))))
		kubectl("label", "cluster/member1", label+"-")
		Eventually(events).Should(Receive(beClusterEvent(watch.Deleted, "member1")))
		Expect(kubectl("get", "ec", "--chunk-size=1", "-o", "jsonpath={.items[*].metadata.name}")).
			To(Equal("member1 member2"))
	})

	It("are granted by karmada-prism:cluster-view, and not by view", func() {
		user := newNamespace()
		grant := func(name, role string) {
			kubectl("create", "clusterrolebinding", user+name, "--clusterrole="+role, "--user="+user)
			DeferCleanup(kubectl, "delete", "clusterrolebinding", user+name)
		}
		config, err := plane.Karmada.ConfigFor(user)
		Expect(err).NotTo(HaveOccurred())
		client := prismv1alpha1client.NewForConfigOrDie(config)
		list := func() error { return apiError(client.EffectiveClusters().List(ctx, metav1.ListOptions{})) }

		grant("-view", "view")
		Eventually(func() error { return apiError(client.EffectiveBindings(user).List(ctx, metav1.ListOptions{})) }).
			Should(Succeed())
		Expect(list()).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
		grant("-clusters", "karmada-prism:cluster-view")
		Eventually(list).Should(Succeed())
	})
})
