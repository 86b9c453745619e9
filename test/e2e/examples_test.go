package e2e

import (
	"os"
	"path/filepath"

	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("The examples", Ordered, ContinueOnFailure, func() {
	const namespace = "shop"

	BeforeAll(func() {
		usePrism(assist)
		examples, err := plane.Examples()
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(deleteYAML, namespace, examples)
		Expect(plane.ApplyPoliciesFirst(ctx, namespace, examples)).To(Succeed())
	})

	It("show a winner and a loser", func() {
		Eventually(bindingStatus(namespace, "deployment.apps:storefront")).Should(And(
			HaveField("State", prismv1alpha1.StatePropagated),
			HaveField("Candidates", ContainElements(
				And(HaveField("Policy.Name", "storefront"), HaveField("Outcome", prismv1alpha1.OutcomeWon)),
				And(HaveField("Policy.Name", "all-deployments"), HaveField("Outcome", prismv1alpha1.OutcomeLost))))))
	})

	It("divide the replicas, and override the image in one cluster", func() {
		for member, want := range map[*controlplane.APIServer]string{member1: "4 nginx:1.27", member2: "2 mirror.example.com/nginx:1.27"} {
			Eventually(func() (string, error) {
				return member.Kubectl(ctx, "get", "--namespace", namespace, "deployment/storefront",
					"--output=jsonpath={.spec.replicas} {.spec.template.spec.containers[0].image}")
			}).Should(Equal(want))
		}
		expectManifestsToEqualWorks(namespace, "apps", "Deployment", "storefront", "member1", "member2")
	})

	It("bring a dependency along", func() {
		Eventually(bindingStatus(namespace, "configmap:storefront-settings")).Should(And(
			HaveField("State", prismv1alpha1.StatePropagated), HaveField("RequiredBy", ConsistOf(HaveField("Name", "storefront")))))
		expectManifestsToEqualWorks(namespace, "", "ConfigMap", "storefront-settings", "member1", "member2")
	})

	It("propagate a bundle by its label alone", func() {
		for _, member := range plane.Members {
			Eventually(objectIn(member, "v1", "ServiceAccount", namespace, "metrics-agent")).ShouldNot(BeNil())
			for _, kind := range []string{"ClusterRole", "ClusterRoleBinding"} {
				Eventually(objectIn(member, "rbac.authorization.k8s.io/v1", kind, "", "metrics-agent")).ShouldNot(BeNil())
			}
		}
		expectManifestsToEqualWorks("", "rbac.authorization.k8s.io", "ClusterRole", "metrics-agent", "member1", "member2")
	})

	It("explain the broken policy", func() {
		Eventually(bindingStatus(namespace, "deployment.apps:checkout")).Should(And(
			HaveField("State", prismv1alpha1.StateBlocked),
			HaveField("Findings", ContainElement(HaveField("Message", ContainSubstring("checkout-limits"))))))
		_, err := karmadaClient.WorkV1alpha2().ResourceBindings(namespace).Get(ctx, "checkout-deployment", metav1.GetOptions{})
		Expect(err).To(beNotFound())
	})
})

// Prism only observes, so the Works are stock's.
var _ = Describe("Karmada's samples", func() {
	var namespace string
	applySample := func(sample string, files ...string) {
		GinkgoHelper()
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(plane.KarmadaModule, "samples", sample, file))
			Expect(err).NotTo(HaveOccurred())
			applyYAML(namespace, string(text))
		}
	}
	expectOverridden := func(view string) {
		GinkgoHelper()
		Eventually(bindingStatus(namespace, view)).Should(HaveField("Clusters", HaveEach(HaveField("Overrides", HaveLen(1)))))
	}

	BeforeEach(func() {
		usePrism(observe)
		namespace = newNamespace()
	})

	It("render as stock does: nginx", func() {
		applySample("nginx", "deployment.yaml", "propagationpolicy.yaml")
		expectManifestsToEqualWorks(namespace, "apps", "Deployment", "nginx", "member1", "member2")

		applySample("nginx", "overridepolicy.yaml")
		expectOverridden("deployment.apps:nginx")
		expectManifestsToEqualWorks(namespace, "apps", "Deployment", "nginx", "member1", "member2")
	})

	It("render as stock does: guestbook", func() {
		applySample("guestbook", "guestbooks-crd.yaml", "guestbooks-clusterpropagationpolicy.yaml")
		expectManifestsToEqualWorks("", "apiextensions.k8s.io", "CustomResourceDefinition", "guestbooks.webapp.my.domain", "member1")
		expectAPIEnabled(member1, "webapp.my.domain/v1")

		applySample("guestbook", "guestbooks-overridepolicy.yaml", "guestbooks-propagationpolicy.yaml", "guestbook.yaml")
		letKarmadaFindNewKinds()
		expectOverridden("guestbook.webapp.my.domain:guestbook-sample")
		expectManifestsToEqualWorks(namespace, "webapp.my.domain", "Guestbook", "guestbook-sample", "member1")
	})
})

// expectManifestsToEqualWorks waits until Prism has a manifest for exactly these clusters, each equal to its Work's.
func expectManifestsToEqualWorks(namespace, group, kind, name string, clusters ...string) {
	GinkgoHelper()
	getManifests := prismClient.EffectiveBindings(namespace).GetManifests
	if namespace == "" {
		getManifests = prismClient.ClusterEffectiveBindings().GetManifests
	}
	Eventually(func(g Gomega) {
		manifests, err := getManifests(ctx, prismv1alpha1.ViewName(group, kind, name), prismv1alpha1.ManifestsOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(manifests.Items).To(HaveLen(len(clusters)))
		for i, item := range manifests.Items {
			g.Expect(item.Cluster).To(Equal(clusters[i]))
			g.Expect(item.Manifest).NotTo(BeNil(), item.Error)
			work, err := karmadaClient.WorkV1alpha1().Works(names.GenerateExecutionSpaceName(item.Cluster)).
				Get(ctx, names.GenerateWorkName(kind, name, namespace), metav1.GetOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(work.Spec.Workload.Manifests).To(HaveLen(1))
			g.Expect(item.Manifest.Raw).To(MatchJSON(work.Spec.Workload.Manifests[0].Raw))
		}
	}).Should(Succeed())
}
