package e2e

import (
	"fmt"
	"strings"

	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

// Prism only observes here, so each spec also checks what stock Karmada did.
var _ = Describe("Explanations", Label("live"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})
	propagated := explainState(prismv1alpha1.StatePropagated)
	policy := func(name string, spec ...string) string {
		return explainPolicy("PropagationPolicy", name, strings.Join(spec, ", "))
	}
	override := func(name, selectors, overriders string) string {
		return explainPolicy("OverridePolicy", name, selectors+", overrideRules: [{targetCluster: {clusterNames: [member1]}, overriders: {"+overriders+"}}]")
	}
	webWork := func(cluster string) func() error { return errorOf(explainWork(cluster, "Deployment", ns, "web")) }
	binding := func(name string) func() error {
		return errorOf(objectIn(plane.Karmada, "work.karmada.io/v1alpha2", "ResourceBinding", ns, name))
	}

	It("says that a later, better policy would win afresh, and what preemption needs", func() {
		applyYAML(ns, policy("low", explainSelectWeb, explainToMember1)+explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, propagated)
		applyYAML(ns, policy("high", explainSelectWeb, explainToMember2, "priority: 10"))
		explainAwait(ns, explainWeb, propagated, HaveField("Policy.Name", "low"), explainCandidate("high", prismv1alpha1.OutcomeLost, "Claim"),
			explainFinding(finding.BetterPolicyExists, "high", "afresh", "PropagationPolicyPreemption", "preemption: Always"))
		Eventually(explainMatch(ns, "propagationpolicy:high")).Should(And(HaveField("Lost", int32(1)), HaveField("Objects", ConsistOf(HaveField("LostTo.Name", "low")))))
		Consistently(webWork("member2")).Should(beNotFound())
	})

	It("names the absent override that blocks the winner", func() {
		applyYAML(ns, policy("aaa", explainSelectWeb, explainToMember1, "dependentOverrides: [absent]")+policy("bbb", explainSelectWeb, explainToMember2))
		Eventually(explainMatch(ns, "propagationpolicy:bbb")).ShouldNot(BeZero())
		applyYAML(ns, explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StateBlocked), explainFinding(finding.DependentOverrideMissing, "aaa", "absent"),
			explainCandidate("bbb", prismv1alpha1.OutcomeLost, "NameOrder"))
		Consistently(binding("web-deployment")).Should(beNotFound())
		applyYAML(ns, override("absent", explainSelectWeb, "labelsOverrider: [{operator: add, value: {tier: front}}]"))
		explainAwait(ns, explainWeb, propagated, HaveField("Policy.Name", "aaa"))
	})

	It("says that only a cluster-wide policy can select a PersistentVolume", func() {
		applyYAML(ns, policy("volume", "resourceSelectors: [{apiVersion: v1, kind: PersistentVolume, name: "+ns+"}]", explainToMember1)+
			explainObject("v1", "PersistentVolume", ns, "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}"))
		explainAwait("", "persistentvolume:"+ns, explainState(prismv1alpha1.StateUnmatched), explainCandidate("volume", prismv1alpha1.OutcomeNearMiss, "scope", "ClusterPropagationPolicy"))
		Eventually(explainMatch(ns, "propagationpolicy:volume")).Should(HaveField("UnmatchedSelectors", ConsistOf(explainMentions("ClusterPropagationPolicy"))))
	})

	It("names the pattern and the flag by which kube-system is skipped", func() {
		applyYAML("kube-system", policy(ns, "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: "+ns+"}]", explainToMember1)+explainObject("v1", "ConfigMap", ns, ""))
		explainAwait("kube-system", "configmap:"+ns, explainState(prismv1alpha1.StateSkipped), explainFinding(finding.Skipped, "kube-.*", "--skipped-propagating-namespaces"))
		Consistently(errorOf(explainWork("member1", "ConfigMap", "kube-system", ns))).Should(beNotFound())
	})

	It("shows an override with another apiVersion as a near miss", func() {
		applyYAML(ns, override("old", strings.Replace(explainSelectWeb, "apps/v1", "apps/v1beta2", 1), "labelsOverrider: [{operator: add, value: {overridden: here}}]")+
			policy("web", explainSelectWeb, explainToMember1)+explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, propagated, HaveField("Overrides", BeEmpty()), explainCandidate("old", prismv1alpha1.OutcomeNearMiss, "apiVersion", "apps/v1beta2"),
			HaveField("Candidates", ContainElement(HaveField("Message", MatchRegexp(`apps/v1\b`)))))
		Expect(explainWork("member1", "Deployment", ns, "web")()).To(explainManifest(Not(ContainSubstring("overridden"))))
	})

	It("fails only the cluster whose override names a missing path", func() {
		applyYAML(ns, override("data", explainSelectWeb, "plaintext: [{path: /data/k, operator: replace, value: v}]")+policy("web", explainSelectWeb, explainToBoth)+explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StateFailed), explainFinding(finding.OverrideFailed, ns+"/data", "0", "/data/k", "member1"),
			explainCluster("member1", prismv1alpha1.WorkRenderFailed), explainCluster("member2", prismv1alpha1.WorkApplied))
		Expect(webWork("member1")()).To(beNotFound())
		Eventually(explainMatch(ns, "overridepolicy:data")).Should(HaveField("Failed", int32(1)))
	})

	It("fails an image override on which Karmada panics", func() {
		applyYAML(ns, override("fifth", explainSelectWeb, "imageOverrider: [{predicate: {path: /spec/template/spec/containers/5/image}, component: Tag, operator: replace, value: two}]")+
			policy("web", explainSelectWeb, explainToMember1)+explainDeployment("nginx:1"))
		Eventually(binding("web-deployment")).Should(Succeed())
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StateFailed), HaveField("Predicted", false),
			explainFinding(finding.OverrideFailed, ns+"/fifth", "/containers/5/image", "member1"), explainCluster("member1", prismv1alpha1.WorkRenderFailed))
		Consistently(webWork("member1")).Should(beNotFound())
	})

	It("drops an image's digest as Karmada does, and warns", func() {
		applyYAML(ns, override("mirror", explainSelectWeb, "imageOverrider: [{component: Registry, operator: replace, value: mirror.example}]")+
			policy("web", explainSelectWeb, explainToMember1)+explainDeployment("registry.example/nginx:1@sha256:"+strings.Repeat("a", 64)))
		explainAwait(ns, explainWeb, propagated, explainFinding(finding.ImageDigestDropped, "mirror"))
		Expect(explainWork("member1", "Deployment", ns, "web")()).To(explainManifest(ContainSubstring(`"mirror.example/nginx:1"`)))
	})

	It("blocks the second of two kinds whose bindings would share a name", func() {
		group := ns + ".example.io"
		applyYAML(ns, explainCRD(group, "StatefulSet", "statefulsets", "v1"))
		applyYAML(ns, explainWorkload("StatefulSet", "db", "postgres:1", 1)+policy("db", explainToMember1,
			"resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet}, {apiVersion: "+group+"/v1, kind: StatefulSet}]"))
		explainAwait(ns, "statefulset.apps:db", propagated)
		applyYAML(ns, explainObject(group+"/v1", "StatefulSet", "db", ""))
		letKarmadaFindNewKinds()
		Eventually(objectIn(plane.Karmada, group+"/v1", "StatefulSet", ns, "db")).Should(HaveField("GetLabels()", Not(BeEmpty())))
		explainAwait(ns, "statefulset."+group+":db", explainState(prismv1alpha1.StateBlocked), explainFinding(finding.BindingNameCollision, "db-statefulset"))
		explainAwait(ns, "statefulset.apps:db", propagated)
		Expect(karmadaClient.WorkV1alpha2().ResourceBindings(ns).Get(ctx, "db-statefulset", metav1.GetOptions{})).To(HaveField("Spec.Resource.APIVersion", "apps/v1"))
	})

	It("calls a Work without its binding an orphan, but not a namespace's Work", func() {
		applyYAML("karmada-es-member1", fmt.Sprintf(`
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  name: %s
  labels: {resourcebinding.karmada.io/permanent-id: %[2]s}
  annotations: {resourcebinding.karmada.io/namespace: %[2]s, resourcebinding.karmada.io/name: left-configmap}
spec: {workload: {manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[2]s, name: left}}]}}`, names.GenerateWorkName("ConfigMap", "left", ns), ns))
		explainAwait(ns, "configmap:left", explainState(prismv1alpha1.StateOrphaned), explainFinding(finding.OrphanWork, "member1"))
		Eventually(errorOf(explainWork("member1", "Namespace", "", ns))).Should(Succeed())
		Consistently(bindingStatus("", "namespace:"+ns)).ShouldNot(explainState(prismv1alpha1.StateOrphaned))
	})

	It("reports a dependency's Work that Karmada missed in a cluster, until an edit makes it look again", func() {
		s := scene{ns}
		settings := s.configMap("settings")
		applyYAML(ns, policy("web", explainSelectWeb, explainToMember1, "propagateDeps: true"))
		expectPropagated(s.deployment("web", settings), settings)
		expectStockIdle()

		By("leaving what Karmada leaves when the binding changes just after it made a Work")
		work, err := explainWork("member1", "ConfigMap", ns, "settings")()
		Expect(err).NotTo(HaveOccurred())
		work.ObjectMeta = metav1.ObjectMeta{Name: work.Name, Labels: work.Labels, Annotations: work.Annotations, Finalizers: work.Finalizers}
		Expect(karmadaClient.WorkV1alpha1().Works("karmada-es-member2").Create(ctx, work, metav1.CreateOptions{})).Error().NotTo(HaveOccurred())
		expectIn(member2, settings)
		expectStockIdle()
		explainAwait(ns, "configmap:settings", explainFinding(finding.SurplusWork, "karmada-es-member2", work.Name), explainCluster("member2", prismv1alpha1.WorkRemoving))

		kubectl("annotate", "configmap", "-n", ns, "settings", "edited=yes")
		expectGone(member2, settings)
		explainAwait(ns, "configmap:settings", propagated, Not(explainFinding(finding.SurplusWork)))
	})

	It("gives the paths at which a Work was edited by hand", func() {
		applyYAML(ns, policy("web", explainSelectWeb, explainToBoth)+explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, propagated)
		// Karmada may still be rendering, and undo an edit.
		Eventually(func() (prismv1alpha1.EffectiveBindingStatus, error) {
			kubectl("patch", "work", "-n", "karmada-es-member1", names.GenerateWorkName("Deployment", "web", ns), "--type=json",
				"-p", `[{"op":"replace","path":"/spec/workload/manifests/0/spec/replicas","value":9}]`)
			return bindingStatus(ns, explainWeb)()
		}).Should(And(explainState(prismv1alpha1.StateDrifted), explainFinding(finding.WorkDrifted, "member1"), explainCondition(prismv1alpha1.ConditionRendered, metav1.ConditionFalse),
			explainCluster("member1", prismv1alpha1.WorkDrifted, HaveField("DriftedPaths", ConsistOf(HaveSuffix("/spec/replicas")))), explainCluster("member2", prismv1alpha1.WorkApplied)))
	})

	It("shows what an edited Lazy policy is waiting to do, without calling it drift", func() {
		applyYAML(ns, policy("lazy", explainSelectWeb, explainToMember1, "activationPreference: Lazy"))
		expectStockIdle()
		applyYAML(ns, explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, propagated)
		expectStockIdle()
		applyYAML(ns, policy("lazy", explainSelectWeb, explainToMember2, "activationPreference: Lazy"))
		waiting := And(explainState(prismv1alpha1.StatePending), explainFinding(finding.LazyChangeWaiting, "lazy", "placement"), explainCluster("member1", prismv1alpha1.WorkApplied),
			HaveField("Clusters", ConsistOf(HaveField("Name", "member1"))), HaveField("Actions", BeEmpty()))
		explainAwait(ns, explainWeb, waiting)
		Consistently(bindingStatus(ns, explainWeb)).Should(waiting)
		Expect(webWork("member2")()).To(beNotFound())

		applyYAML(ns, explainDeployment("nginx:2"))
		explainAwait(ns, explainWeb, propagated, Not(explainFinding(finding.LazyChangeWaiting)), HaveField("Clusters", ConsistOf(HaveField("Name", "member2"))))
	})

	It("lists first the one object that a member refuses", func() {
		Eventually(func() error { return member1.Apply(ctx, ns, explainObject("v1", "ConfigMap", "taken", "")) }).Should(Succeed())
		manifests := policy("all", "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]", explainToMember1)
		for _, name := range []string{"a", "b", "taken", "z"} {
			manifests += explainObject("v1", "ConfigMap", name, "")
		}
		applyYAML(ns, manifests)
		Eventually(explainMatch(ns, "propagationpolicy:all")).Should(And(
			HaveField("Held", int32(4)), HaveField("Applied", int32(3)), HaveField("Failed", int32(1)),
			HaveField("Objects", HaveExactElements(And(HaveField("Resource.Name", "taken"), explainMentions("member1", "already exist")), Not(BeZero()), Not(BeZero()), Not(BeZero()))),
			explainCondition(prismv1alpha1.ConditionRendered, metav1.ConditionTrue), explainCondition(prismv1alpha1.ConditionApplied, metav1.ConditionFalse)))
	})

	It("lets a pipeline wait for a policy's generation, and then for its Works", func() {
		roll := func(kind, manifest string) {
			GinkgoHelper()
			applyYAML(ns, manifest)
			generation := kubectl("get", kind, "web", "-n", ns, "-o", "jsonpath={.metadata.generation}")
			for _, condition := range []string{"create", "jsonpath={.status.observedGeneration}=" + generation, "condition=Rendered"} {
				kubectl("wait", "policymatch/"+kind+":web", "-n", ns, "--timeout=2m", "--for="+condition)
			}
		}
		applyYAML(ns, explainDeployment("nginx:1"))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StateUnmatched))
		roll("propagationpolicy", policy("web", explainSelectWeb, explainToMember2))
		Expect(webWork("member2")()).To(Succeed())
		// Karmada would not delete a Work that its cache still lacks.
		explainAwait(ns, explainWeb, explainCluster("member2", prismv1alpha1.WorkApplied))
		roll("propagationpolicy", policy("web", explainSelectWeb, explainToMember1))
		Expect(webWork("member1")()).To(Succeed())
		for _, tag := range []string{"two", "three"} {
			roll("overridepolicy", override("web", explainSelectWeb, "imageOverrider: [{component: Tag, operator: replace, value: "+tag+"}]"))
			Expect(explainWork("member1", "Deployment", ns, "web")()).To(explainManifest(ContainSubstring("nginx:" + tag)))
		}
		kubectl("wait", "policymatch/propagationpolicy:web", "-n", ns, "--timeout=2m", "--for=condition=Applied")
		Expect(objectIn(member1, "apps/v1", "Deployment", ns, "web")()).NotTo(BeNil())
	})
})
