package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var _ = Describe("A Secret that nothing propagates", Label("bodies"), func() {
	It("is fetched for a preview, and again once a policy selects it", func() {
		usePrism(full)
		ns := newNamespace()
		const count = 25 // More than are fetched one by one.
		var secrets string
		for i := range count {
			secrets += explainObject("v1", "Secret", fmt.Sprint("s", i), "stringData: {key: first}")
		}
		applyYAML(ns, secrets)
		last := fmt.Sprint("s", count-1)
		explainAwait(ns, "secret:"+last, explainState(prismv1alpha1.StateUnmatched))
		policy := explainPolicy("PropagationPolicy", "all", "resourceSelectors: [{apiVersion: v1, kind: Secret}], "+explainToMember1)

		status, err := previewOf(previewSpec(ns, policy, ""))
		Expect(err).NotTo(HaveOccurred())
		Expect(status.Incomplete).To(BeFalse())
		Expect(status.Objects).To(And(HaveLen(count), HaveEach(
			HaveField("Manifests", ConsistOf(HaveField("After.Raw", ContainSubstring(`"data":{"key":"***"}`)))))))

		applyYAML(ns, policy)
		Expect(runPluginIn(ns, "", "wait", "pp/all", "--timeout=2m")).To(pluginExits(0, fmt.Sprintf("%d of %[1]d objects", count)))
		Expect(member1.Kube.CoreV1().Secrets(ns).Get(ctx, last, metav1.GetOptions{})).
			To(HaveField("Data", HaveKeyWithValue("key", []byte("first"))))
	})
})

var _ = Describe("A large custom object that nothing propagates", Label("bodies"), func() {
	It("is fetched for a preview, and again once a policy selects it", func() {
		usePrism(full)
		ns := newNamespace()
		group, content := ns+".example.io", strings.Repeat("x", 4<<10)
		view, crd := "report."+group+":scan", explainCRD(group, "Report", "reports", "v2")
		applyYAML(ns, crd)
		DeferCleanup(deleteYAML, ns, crd)
		report := explainObject(group+"/v2", "Report", "scan", "spec: {text: "+content+"}")
		applyYAML(ns, report)
		explainAwait(ns, view, explainState(prismv1alpha1.StateUnmatched))

		Expect(previewOf(previewSpec(ns, report, ""))).To(HaveField("Inputs", ConsistOf(HaveField("Operation", "None"))))

		applyYAML(ns, explainPolicy("PropagationPolicy", "all", "resourceSelectors: [{apiVersion: "+group+"/v2, kind: Report}], "+explainToMember1))
		// No member serves the kind, which only an object with its body gets far enough to learn.
		explainAwait(ns, view, And(explainState(prismv1alpha1.StateFailed), HaveField("Binding", Not(BeNil()))))
	})
})
