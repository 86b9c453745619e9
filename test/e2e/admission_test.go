package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("The admission webhook", Label("admission"), func() {
	It("warns from kubectl apply, is silent about a harmless edit, and denies past its limit", func() {
		usePrism(observe, "--admission=deny", "--admission-max-removals=1")
		ns := newNamespace()
		policy := func(metadata, clusters string) string {
			return explainPolicy("PropagationPolicy", "web"+metadata,
				"resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {clusterAffinity: {clusterNames: ["+clusters+"]}}")
		}
		apply := func(text string, flags ...string) string {
			command := plane.Karmada.KubectlCommand(ctx, append([]string{"apply", "-n", ns, "-f", "-"}, flags...)...)
			command.Stdin = strings.NewReader(text)
			out, _ := command.CombinedOutput()
			return string(out)
		}
		settle := func() {
			Expect(runPluginIn(ns, "", "wait", "pp/web", "--for=applied", "--timeout=2m")).To(HaveField("Code", 0))
		}
		apply(policy("", "member1, member2") + explainObject("v1", "ConfigMap", "a", ""))
		settle()
		manifest, err := controlplane.AdmissionManifest()
		Expect(err).NotTo(HaveOccurred())
		applyYAML("", manifest)

		narrow := policy("", "member1")
		Eventually(apply).WithArguments(narrow, "--dry-run=server").
			Should(HavePrefix("Warning: this deletes ConfigMap " + ns + "/a from member2\npropagationpolicy"))
		Eventually(apply).WithArguments(policy("", "member2, member1"), "--dry-run=server").Should(HavePrefix("propagationpolicy"))

		apply(explainObject("v1", "ConfigMap", "b", ""))
		explainAwait(ns, "configmap:b", explainState(prismv1alpha1.StatePropagated))
		Eventually(apply).WithArguments(narrow, "--dry-run=server").Should(ContainSubstring("Prism will refuse it"))
		Eventually(apply).WithArguments(narrow).Should(ContainSubstring("denied the request: this removes 2 objects"))
		confirmed := ", annotations: {" + prismv1alpha1.ConfirmAnnotation + `: "2"}`
		Eventually(apply).WithArguments(policy(confirmed, "member1")).Should(HaveSuffix("configured\n"))
		Eventually(errorOf(objectIn(member2, "v1", "ConfigMap", ns, "b"))).Should(beNotFound())

		By("taking a confirmation for one change only")
		settle()
		Eventually(apply).WithArguments(policy(confirmed, "member2")).Should(And(ContainSubstring("denied"), ContainSubstring("confirm-removals=2@2")))
		kubectl("annotate", "--overwrite", "-n", ns, "pp", "web", prismv1alpha1.ConfirmAnnotation+"=2@2")
		Eventually(tryKubectl).WithArguments("patch", "-n", ns, "pp", "web", "--type=merge",
			"-p", `{"spec":{"placement":{"clusterAffinity":{"clusterNames":["member2"]}}}}`).Should(ContainSubstring("patched"))

		By("failing open")
		prism.Kill()
		Expect(apply(policy("", "member1"))).To(HaveSuffix("configured\n"))
		usePrism(observe)
	})
})
