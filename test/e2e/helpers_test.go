package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// newNamespace makes a namespace that is deleted after the spec. Its name is unique, so it also serves to name
// cluster-scoped objects.
func newNamespace() string {
	GinkgoHelper()
	namespaces := kubeClient.CoreV1().Namespaces()
	created, err := namespaces.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "e2e-"}}, metav1.CreateOptions{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		Expect(namespaces.Delete(ctx, created.Name, metav1.DeleteOptions{})).To(Or(Succeed(), beNotFound()))
	})
	return created.Name
}

// applyYAML applies documents on the server side, and deletes their objects after the spec. Namespaced objects
// without a namespace go to the given one. It waits for a kind whose CRD is new.
func applyYAML(namespace, text string) {
	GinkgoHelper()
	DeferCleanup(deleteYAML, namespace, text)
	Eventually(func() error {
		err := plane.Karmada.Apply(ctx, namespace, text)
		if err != nil && !meta.IsNoMatchError(err) {
			return StopTrying("cannot apply").Wrap(err)
		}
		return err
	}).Should(Succeed())
}

// deleteYAML deletes the documents' objects, last first, without waiting for their finalizers.
func deleteYAML(namespace, text string) {
	GinkgoHelper()
	objects, err := controlplane.Decode(text)
	Expect(err).NotTo(HaveOccurred())
	for _, object := range slices.Backward(objects) {
		document, err := object.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		if err := plane.Karmada.Delete(ctx, namespace, string(document)); !meta.IsNoMatchError(err) {
			Expect(err).NotTo(HaveOccurred())
		}
	}
}

// kubectl runs kubectl against Karmada, which must succeed, and returns its standard output.
func kubectl(args ...string) string {
	GinkgoHelper()
	out, err := tryKubectl(args...)
	Expect(err).NotTo(HaveOccurred())
	return out
}

// tryKubectl is kubectl for commands that may fail. The error includes the standard error.
func tryKubectl(args ...string) (string, error) {
	return plane.Karmada.Kubectl(ctx, args...)
}

// objectIn returns a getter, for Eventually, of an object in Karmada or a member.
func objectIn(server *controlplane.APIServer, apiVersion, kind, namespace, name string) func() (*unstructured.Unstructured, error) {
	return func() (*unstructured.Unstructured, error) {
		client, err := server.Resource(schema.FromAPIVersionAndKind(apiVersion, kind), namespace)
		if err != nil {
			return nil, err
		}
		return client.Get(ctx, name, metav1.GetOptions{})
	}
}

func expectStockIdle() {
	GinkgoHelper()
	Expect(plane.WaitForIdleControllers(ctx)).Error().NotTo(HaveOccurred())
}

func letKarmadaFindNewKinds() {
	GinkgoHelper()
	By("restarting the controller manager, which otherwise finds a new kind within 30 s")
	Expect(plane.Component(controlplane.ControllerManager).Restart(ctx)).To(Succeed())
}

// expectAPIEnabled waits until a Cluster's status lists an API. The scheduler passes over a cluster that lacks it, and
// does not try again when it appears.
func expectAPIEnabled(member *controlplane.APIServer, groupVersion string) {
	GinkgoHelper()
	Eventually(karmadaClient.ClusterV1alpha1().Clusters().Get).WithArguments(ctx, member.Name, metav1.GetOptions{}).
		Should(HaveField("Status.APIEnablements", ContainElement(HaveField("GroupVersion", groupVersion))))
}

// bindingStatus returns a getter, for Eventually, of an EffectiveBinding's status, or without a namespace, of a
// ClusterEffectiveBinding's.
func bindingStatus(namespace, name string) func() (prismv1alpha1.EffectiveBindingStatus, error) {
	return func() (prismv1alpha1.EffectiveBindingStatus, error) {
		if namespace == "" {
			view, err := prismClient.ClusterEffectiveBindings().Get(ctx, name, metav1.GetOptions{})
			return view.Status, err
		}
		view, err := prismClient.EffectiveBindings(namespace).Get(ctx, name, metav1.GetOptions{})
		return view.Status, err
	}
}

// errorOf turns a getter into a function that returns only its error, to match with beNotFound.
func errorOf[T any](get func() (T, error)) func() error {
	return func() error {
		_, err := get()
		return err
	}
}

func beNotFound() OmegaMatcher { return MatchError(apierrors.IsNotFound, "IsNotFound") }

// recordPrismWrites returns a getter of the writes that Prism has tried since this call, less its Lease renewals.
func recordPrismWrites() func() ([]controlplane.Write, error) {
	GinkgoHelper()
	mark, err := plane.Mark()
	Expect(err).NotTo(HaveOccurred())
	return func() ([]controlplane.Write, error) {
		writes, err := plane.WritesSince(mark)
		return slices.DeleteFunc(writes, func(write controlplane.Write) bool {
			return write.User != controlplane.PrismUser || write.Resource == "leases"
		}), err
	}
}
