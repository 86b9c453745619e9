package e2e

import (
	"encoding/json"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("A drill", Label("drill"), func() {
	It("foretells a real failover", func() {
		switches := []string{"--feature-gates=Failover=true", "--enable-no-execute-taint-eviction"}
		useSetup(controlplane.Setup{
			Prism:                  controlplane.PrismOptions{Flags: switches},
			ControllerManagerFlags: append([]string{"--graceful-eviction-timeout=2s", "--no-execute-taint-eviction-purge-mode=Directly"}, switches...),
		})
		ns := newNamespace()
		placed := func(name, placement string) string {
			return previewDeployment(name, "app: "+name, 4) + "\n---\n" + previewPolicy(name, "app: "+name, placement, "") + "\n---\n"
		}
		applyYAML(ns, placed("split", "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}")+
			placed("twice", "")+placed("alone", previewClusters("member2"))+
			explainPolicy("ClusterTaintPolicy", ns, `taints: [{key: down, effect: NoExecute}],
  addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}],
  removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["True"]}]`))
		Expect(runPluginIn(ns, "", "wait", "deploy/split", "deploy/twice", "deploy/alone", "--for=applied", "--timeout=2m")).
			To(HaveField("Code", 0))

		var status prismv1alpha1.DrillStatus
		Eventually(func(g Gomega) {
			answer := runPlugin("", "drill", "member2", "-o", "json")
			g.Expect(answer.Code).To(Equal(1), answer.Err)
			status = prismv1alpha1.DrillStatus{}
			g.Expect(json.Unmarshal([]byte(answer.Out), &status)).To(Succeed())
			g.Expect(status.SwitchesOff).To(BeEmpty())
		}).Should(Succeed())
		fates, foretold := map[string]prismv1alpha1.Fate{}, map[string]string{}
		for _, object := range status.Scenarios[0].AsConfigured.Objects {
			if object.Resource.Namespace == ns {
				name := object.Resource.Name
				fates[name], foretold[name] = object.Fate, ""
				for _, share := range object.After {
					foretold[name] += fmt.Sprintf("%s:%d ", share.Cluster, *share.Replicas)
				}
			}
		}
		Expect(fates).To(Equal(map[string]prismv1alpha1.Fate{
			"split": prismv1alpha1.FateMoved, "twice": prismv1alpha1.FateReduced, "alone": prismv1alpha1.FateNowhere,
		}))

		DeferCleanup(func() {
			Eventually(karmadaClient.ClusterV1alpha1().Clusters().Get).WithArguments(ctx, member2.Name, metav1.GetOptions{}).
				Should(HaveField("Spec.Taints", BeEmpty()))
		})
		killMember(member2)
		for name, clusters := range foretold {
			Eventually(tryKubectl).WithArguments("get", "rb", "-n", ns, name+"-deployment", "-o",
				"jsonpath={range .spec.clusters[*]}{.name}:{.replicas} {end}").Should(Equal(clusters), name)
		}
		Eventually(member1.Kubectl).WithArguments(ctx, "get", "deploy/split", "-n", ns, "-o", "jsonpath={.spec.replicas}").Should(Equal("4"))
	})

	It("does not count on a copy that a survivor refuses, and nor does wait", func() {
		usePrism(observe)
		s := newScene()
		ns := s.ns
		Eventually(member2.Kubectl).WithArguments(ctx, "create", "configmap", "settings", "-n", ns).Should(ContainSubstring("created"))
		settings := s.configMap("settings")
		web := s.deployment("web", settings)
		applyYAML(ns, explainPolicy("PropagationPolicy", "web",
			"resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {}, propagateDeps: true"))
		Eventually(settings.view).Should(HaveField("State", prismv1alpha1.StateFailed))
		Eventually(web.view).Should(HaveField("State", prismv1alpha1.StatePropagated))

		var status prismv1alpha1.DrillStatus
		Expect(json.Unmarshal([]byte(runPlugin("", "drill", "member1", "-o", "json").Out), &status)).To(Succeed())
		Expect(status.Scenarios[0].AsConfigured.Objects).To(ContainElement(And(
			HaveField("Resource.Namespace", ns), HaveField("Resource.Name", "settings"), HaveField("Fate", prismv1alpha1.FateNowhere))))
		Eventually(func() pluginOutcome {
			return runPluginIn(ns, "", "wait", "deploy/web", "--for=applied", "--timeout=2s")
		}).
			Should(pluginExits(1, "its dependency ConfigMap"))
	})
})
