package e2e

import (
	"fmt"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const apiPolicy = `
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: web}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
`

// apiCreate makes ConfigMaps labelled tier=front, and waits for their views.
func apiCreate(namespace string, names ...string) {
	GinkgoHelper()
	for _, name := range names {
		configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"tier": "front"}}}
		Expect(kubeClient.CoreV1().ConfigMaps(namespace).Create(ctx, configMap, metav1.CreateOptions{})).NotTo(BeNil())
	}
	for _, name := range names {
		Eventually(errorOf(bindingStatus(namespace, "configmap:"+name))).Should(Succeed())
	}
}

// apiPropagate has the ConfigMap web go to member1.
func apiPropagate(namespace string) {
	GinkgoHelper()
	applyYAML(namespace, apiPolicy)
	apiCreate(namespace, "web")
	Eventually(bindingStatus(namespace, "configmap:web")).Should(And(
		HaveField("State", prismv1alpha1.StatePropagated), HaveField("Clusters", HaveExactElements(HaveField("Work", prismv1alpha1.WorkApplied)))))
}

func apiSetTier(namespace, name, tier string) {
	GinkgoHelper()
	patch := fmt.Appendf(nil, `{"metadata":{"labels":{"tier":%q}}}`, tier)
	Expect(kubeClient.CoreV1().ConfigMaps(namespace).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})).NotTo(BeNil())
}

func apiDelete(namespace, name string) {
	GinkgoHelper()
	Expect(kubeClient.CoreV1().ConfigMaps(namespace).Delete(ctx, name, metav1.DeleteOptions{})).To(Succeed())
}

func apiList(namespace string, options metav1.ListOptions) *prismv1alpha1.EffectiveBindingList {
	GinkgoHelper()
	list, err := prismClient.EffectiveBindings(namespace).List(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	return list
}

func apiNames(list *prismv1alpha1.EffectiveBindingList) []string {
	names := make([]string, 0, len(list.Items))
	for _, view := range list.Items {
		names = append(names, view.Name)
	}
	return names
}

func apiWatch(namespace string, options metav1.ListOptions) <-chan watch.Event {
	GinkgoHelper()
	watcher, err := prismClient.EffectiveBindings(namespace).Watch(ctx, options)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Stop)
	return watcher.ResultChan()
}

// apiNext expects the very next event to be this one, and returns its view.
func apiNext(events <-chan watch.Event, eventType watch.EventType, name string) *prismv1alpha1.EffectiveBinding {
	GinkgoHelper()
	var event watch.Event
	Eventually(events).Should(Receive(&event))
	Expect(event).To(And(HaveField("Type", eventType), HaveField("Object.ObjectMeta.Name", name)))
	return event.Object.(*prismv1alpha1.EffectiveBinding)
}

func apiBeExpiredEvent() OmegaMatcher {
	return And(HaveField("Type", watch.Error), HaveField("Object.Code", BeEquivalentTo(410)))
}

// apiFollow starts a command that ends with the spec, and returns its output.
func apiFollow(command *exec.Cmd) *gbytes.Buffer {
	GinkgoHelper()
	out := gbytes.NewBuffer()
	command.Stdout, command.Stderr = out, out
	Expect(command.Start()).To(Succeed())
	DeferCleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	return out
}

// apiError drops a call's value, which clients return even with an error.
func apiError(_ any, err error) error { return err }
