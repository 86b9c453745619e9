package e2e

import (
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
			Should(pluginExits(0, `APIService.*Certificates.*Version.*Settings.*Rights.*Controllers.*Rollout status`))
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

	It("are not inferred from an object that Karmada cannot claim", func() {
		usePrism(assist)
		stuffed, other := newScene(), newScene()
		// With the claim, its annotations would pass the API server's limit.
		full := thing{"v1", "ConfigMap", stuffed.ns, "full"}
		applyYAML(stuffed.ns, full.manifest(tree{"annotations": tree{"a": strings.Repeat("x", 256<<10-10)}}, nil))
		stuffed.policy(placing{name: "all", selects: byName(full)})
		Eventually(full.view).Should(showFinding(finding.WriteRefused.Code))

		Expect(prism.Restart(ctx)).To(Succeed())
		other.policy(placing{name: "all", selects: other.everything()})
		expectIn(member1, other.configMap("settings"))
		Expect(setting("skipped-propagating-apis")()).To(HaveField("Source", prismv1alpha1.SourceDefault))
		Expect(full.view()).To(showFinding(finding.WriteRefused.Code))
	})

	It("keep full propagating when it is given the flags of a starved controller manager", func() {
		starve, err := plane.StarveDetectorFlag()
		Expect(err).NotTo(HaveOccurred())
		useSetup(controlplane.Setup{StarveDetector: true, Prism: controlplane.PrismOptions{
			Mode: full, Flags: briskFlags(starve, "--controllers=*,-binding", "--feature-gates=StagedPropagation=true"),
		}})
		s := newScene()
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		expectIn(member1, web, settings)
		Expect(setting("StagedPropagation")()).To(HaveField("Message", ContainSubstring("does not know")))
	})

	It("are not known until an eviction shows them, which outlasts the eviction and a restart", func() {
		useSetup(controlplane.Setup{ControllerManagerFlags: []string{
			"--feature-gates=Failover=true", "--enable-no-execute-taint-eviction", "--graceful-eviction-timeout=1s",
		}})
		s := newScene()
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web), to: on(member1, member2)})
		expectIn(member2, web)
		Expect(runPlugin("", "drill", "member2").Out).To(ContainSubstring("of which Prism was not told"))

		cluster := thing{"cluster.karmada.io/v1alpha1", "Cluster", "", member2.Name}
		DeferCleanup(func() { cluster.patch(`{"spec":{"taints":null}}`) })
		cluster.patch(`{"spec":{"taints":[{"key":"maintenance","effect":"NoExecute"}]}}`)
		expectGone(member2, web)
		record := thing{"v1", "ConfigMap", "karmada-system", prismv1alpha1.SettingsConfigMap}
		Eventually(record.field(plane.Karmada, "data")).Should(HaveLen(2))
		Eventually(web.binding().field(plane.Karmada, "spec", "gracefulEvictionTasks")).Should(BeNil())

		Expect(prism.Restart(ctx)).To(Succeed())
		for _, args := range [][]string{{"drill", "member2"}, {"drill", "member2", "--direct"}} {
			Expect(runPlugin("", args...).Out).To(HavePrefix("This Karmada evicts from a lost cluster."))
		}
	})
})
