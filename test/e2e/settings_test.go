package e2e

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

func setting(name string) func() (prismv1alpha1.EffectiveSettingStatus, error) {
	return func() (prismv1alpha1.EffectiveSettingStatus, error) {
		found, err := prismClient.EffectiveSettings().Get(ctx, name, metav1.GetOptions{})
		return found.Status, err
	}
}

var _ = Describe("Karmada's settings", Label("settings"), func() {
	const binding = "resourcebinding/web-deployment"

	It("pass the doctor on a healthy control plane, until a right is taken away", func() {
		usePrism(assist)
		Expect(setting("karmada-version")()).To(And(
			HaveField("Value", plane.Version), HaveField("Source", prismv1alpha1.SourceEvidence), HaveField("Problem", "")))
		Eventually(runPlugin).WithArguments("", "doctor", "--settle-time=3s").
			Should(pluginExits(0, `APIService.*Certificates.*Version.*Settings.*Rights.*Controllers`))
		Expect(runPlugin("", "doctor", "--settle-time=1s", "--server-user=nobody")).
			To(pluginExits(1, `nobody may not list.*karmada-prism:observe`))
	})

	It("are found from what Karmada wrote, and a flag against the evidence stops the writes", func() {
		const gate = "PriorityBasedScheduling"
		usePrism(full)
		ns := newNamespace()
		priority := explainObject("scheduling.k8s.io/v1", "PriorityClass", ns, "value: 7")
		applyYAML(ns, priority)
		on := []string{"--feature-gates=" + gate + "=true"}
		useSetup(controlplane.Setup{ControllerManagerFlags: on})
		applyYAML(ns, explainPolicy("PropagationPolicy", "web", explainSelectWeb+", "+explainToMember1+
			", schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: "+ns+"}")+explainDeployment("nginx:1"))
		Eventually(setting(gate)).Should(And(HaveField("Value", "true"), HaveField("Source", prismv1alpha1.SourceEvidence)))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StatePropagated), HaveField("Actions", BeEmpty()))

		By("switching to full with the gate wrongly off")
		useSetup(controlplane.Setup{
			ControllerManagerFlags: on, Prism: controlplane.PrismOptions{Mode: full, Flags: []string{"--feature-gates=" + gate + "=false"}},
		})
		explainAwait(ns, explainWeb, explainFinding(finding.SettingContradicted, gate))
		Expect(runPlugin("", "doctor", "--settle-time=1s")).To(pluginExits(1, gate+`.*Set it to true`))
		Eventually(prism.Idle).WithArguments(ctx).Should(Succeed())
		Expect(kubectl("get", binding, "-n", ns, "-o", "jsonpath={.spec.schedulePriority.priority}")).To(Equal("7"))
	})

	It("keep Prism from writing on a newer Karmada, unless it is told to, and then its fields survive", func() {
		usePrism(full)
		ns := newNamespace()
		applyYAML(ns, explainPolicy("PropagationPolicy", "web", explainSelectWeb+", "+explainToMember1)+explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StatePropagated))
		work, err := explainWork("member1", "Deployment", ns, "web")()
		Expect(err).NotTo(HaveOccurred())

		// This Karmada's webhooks would drop the fields that its own version lacks.
		hooks := kubectl("get", "mutatingwebhookconfiguration/mutating-config", "-o", "jsonpath={.webhooks}")
		setHooks := func(value string) {
			kubectl("patch", "mutatingwebhookconfiguration/mutating-config", "--type=merge", "-p", `{"webhooks":`+value+`}`)
		}
		setHooks("[]")
		DeferCleanup(setHooks, hooks)
		for _, crd := range []string{"resourcebindings.work.karmada.io", "works.work.karmada.io"} {
			last := len(strings.Fields(kubectl("get", "crd", crd, "-o", "jsonpath={.spec.versions[*].name}"))) - 1
			path := fmt.Sprintf("/spec/versions/%d/schema/openAPIV3Schema/properties/spec/properties/stage", last)
			kubectl("patch", "crd", crd, "--type=json", "-p", `[{"op":"add","path":"`+path+`","value":{"type":"string"}}]`)
			DeferCleanup(kubectl, "patch", "crd", crd, "--type=json", "-p", `[{"op":"remove","path":"`+path+`"}]`)
		}
		Eventually(setting("reconcile")).Should(And(HaveField("Value", observe), HaveField("Problem", ContainSubstring("--allow-unsupported-karmada"))))
		Expect(runPluginIn(ns, "", "explain", "deploy/web").Err).To(ContainSubstring("newer than Prism"))

		useSetup(controlplane.Setup{
			StarveDetector: true, Prism: controlplane.PrismOptions{Mode: full, Flags: []string{"--allow-unsupported-karmada"}},
		})
		written := [][]string{{binding, "-n", ns}, {"work/" + work.Name, "-n", work.Namespace}}
		for _, object := range written {
			Eventually(tryKubectl).WithArguments("patch", object[0], object[1], object[2], "--type=merge", "-p", `{"spec":{"stage":"canary"}}`,
				"-o", "jsonpath={.spec.stage}").Should(Equal("canary"))
		}
		applyYAML(ns, explainDeployment("nginx:2"))
		Eventually(explainWork("member1", "Deployment", ns, "web")).Should(explainManifest(ContainSubstring("nginx:2")))
		for _, object := range written {
			Expect(kubectl(append([]string{"get", "-o", "jsonpath={.spec.stage}"}, object...)...)).To(Equal("canary"))
		}
	})
})
