package e2e

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// dashboardWorkload needs a ConfigMap that does not exist.
const dashboardWorkload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: nginx, envFrom: [{configMapRef: {name: settings}}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  propagateDeps: true
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: web}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
`

// dashboardRawGet makes the requests behind the dashboard's GET /api/v1/_raw/KIND/namespace/NAMESPACE/name/NAME:
// discovery of every group, which must not fail for any, then a dynamic get.
func dashboardRawGet(config *rest.Config, kind, namespace, name string) (*unstructured.Unstructured, error) {
	_, lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerGroupsAndResources()
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(lists)
	if err != nil {
		return nil, err
	}
	for resource := range resources {
		if resource.GroupResource() == schema.ParseGroupResource(kind) {
			return dynamic.NewForConfigOrDie(config).Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
		}
	}
	return nil, fmt.Errorf("discovery does not list %s", kind)
}

var _ = Describe("The Karmada dashboard", Label("web"), func() {
	var namespace string
	BeforeEach(func() {
		usePrism(observe, "--events=actions,findings")
		namespace = newNamespace()
		applyYAML(namespace, dashboardWorkload)
	})

	It("reads a view through its raw route, with the user's permissions", func() {
		kubectl("-n", namespace, "create", "serviceaccount", "tenant")
		kubectl("-n", namespace, "create", "rolebinding", "tenant", "--clusterrole=view", "--serviceaccount="+namespace+":tenant")
		tenant, err := plane.Karmada.ConfigForServiceAccount(ctx, namespace, "tenant")
		Expect(err).NotTo(HaveOccurred())

		const kind = "effectivebindings.karmada-prism.io"
		Eventually(dashboardRawGet).WithArguments(tenant, kind, namespace, "deployment.apps:web").Should(
			HaveField("Object", HaveKeyWithValue("status", HaveKeyWithValue("policy", HaveKeyWithValue("name", "web")))))
		_, err = dashboardRawGet(tenant, kind, "default", "deployment.apps:web")
		Expect(err).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
	})

	It("finds one Event on the workload when a warning appears, and one when it clears", func() {
		// The workload drawer selects by name alone.
		events := func() ([]string, error) {
			list, err := kubeClient.CoreV1().Events(namespace).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.name=web"})
			var types []string
			for _, event := range list.Items {
				if event.InvolvedObject.Kind == "Deployment" && strings.Contains(event.Reason+event.Message, "DependencyMissing") {
					types = append(types, fmt.Sprint(event.Type, " x", max(event.Count, 1)))
				}
			}
			return types, err
		}
		appeared, cleared := corev1.EventTypeWarning+" x1", corev1.EventTypeNormal+" x1"
		Eventually(events).Should(ConsistOf(appeared))

		By("changing the workload, and restarting Prism, while the warning stands")
		kubectl("-n", namespace, "scale", "deployment/web", "--replicas=3")
		Expect(prism.Restart(ctx)).To(Succeed())
		Eventually(prism.Idle).WithArguments(ctx).Should(Succeed())
		Consistently(events).Should(ConsistOf(appeared))

		kubectl("-n", namespace, "create", "configmap", "settings")
		Eventually(events).Should(ConsistOf(appeared, cleared))
		Consistently(events).Should(ConsistOf(appeared, cleared))
	})
})

var _ = Describe("The dashboard overlay", Label("web"), func() {
	It("is accepted by an API server, and turns finding Events on", func() {
		manifests := kubectl("kustomize", filepath.Join(plane.Root, "artifacts/deploy/dashboard"))
		Expect(manifests).To(ContainSubstring("--events=actions,findings"))
		out, err := plane.Karmada.KubectlWithInput(ctx, manifests, "apply", "--dry-run=server", "--validate=strict", "-o", "name", "-f", "-")
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Fields(out)).To(ContainElements("deployment.apps/karmada-prism-dashboard", "service/karmada-prism-dashboard"))
	})
})
