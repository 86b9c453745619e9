package e2e

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclientset "github.com/karmada-prism/prism/generated/clientset/versioned"
	"github.com/karmada-prism/prism/pkg/cli/connect/direct"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

var _ = Describe("Broken scripts", Label("live"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})
	const right = "return o.template.spec.priority"
	script := func(getReplicas, revisedField string) string {
		return explainObject("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", ns, fmt.Sprintf(
			`spec: {target: {apiVersion: v1, kind: PodTemplate}, customizations: {replicaResource: {luaScript: "function GetReplicas(o) %s end"},
  replicaRevision: {luaScript: "function ReviseReplica(o, n) o.template.spec.%s = n return o end"}}}`, getReplicas, revisedField))
	}
	podTemplate := func(name string) string {
		return explainObject("v1", "PodTemplate", name, "template: {spec: {priority: 4, containers: [{name: main, image: nginx}]}}")
	}
	policy := explainPolicy("PropagationPolicy", "all", `resourceSelectors: [{apiVersion: v1, kind: PodTemplate}], placement: {
  clusterAffinity: {clusterNames: [member1, member2]}, replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}}`)

	It("fails an object whose script revises the wrong field, and renders it as Karmada does", func() {
		applyYAML(ns, script(right, "activeDeadlineSeconds"))
		expectStockIdle()
		applyYAML(ns, policy+podTemplate("web"))
		explainAwait(ns, "podtemplate:web", explainState(prismv1alpha1.StateFailed),
			explainFinding(finding.ReplicasNotRevised, ns, "asked for 2", "has 4"), explainCluster("member1", prismv1alpha1.WorkApplied))
		Expect(runPluginIn(ns, "", "check")).To(pluginExits(1, "ReplicasNotRevised"))
		Expect(runPluginIn(ns, script(right, "priority"), "diff", "-f", "-")).To(
			And(HaveField("Code", 2), HaveField("Err", ContainSubstring("cannot be previewed"))))
	})

	It("recovers without a server once a script that loops is mended", func() {
		applyYAML(ns, script(right, "priority"))
		expectStockIdle()
		applyYAML(ns, policy+podTemplate("a")+podTemplate("b")+podTemplate("c")+podTemplate("d")+podTemplate("e"))
		session, stop := context.WithCancel(ctx)
		DeferCleanup(stop)
		config, err := direct.Connect(session, plane.Karmada.Config, direct.Options{Progress: func(string) {}})
		Expect(err).NotTo(HaveOccurred())
		client := prismclientset.NewForConfigOrDie(config).PrismV1alpha1().EffectiveBindings(ns)
		states := func() (found []prismv1alpha1.State, err error) {
			list, err := client.List(ctx, metav1.ListOptions{})
			for i := range list.Items {
				if view := &list.Items[i]; view.Spec.Resource.Kind == "PodTemplate" {
					found = append(found, view.Status.State)
				}
			}
			return found, err
		}
		all := func(state prismv1alpha1.State) OmegaMatcher { return And(HaveLen(5), HaveEach(state)) }
		Eventually(states).Should(all(prismv1alpha1.StatePropagated))
		applyYAML(ns, script("while true do end", "priority"))
		Eventually(states).Should(all(prismv1alpha1.StateUnknown))
		applyYAML(ns, script(right, "priority"))
		Eventually(states).Should(all(prismv1alpha1.StatePropagated))
	})
})
