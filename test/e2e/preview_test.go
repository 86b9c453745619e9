package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismclientset "github.com/karmada-prism/prism/generated/clientset/versioned"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("PropagationPreview", Label("preview"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})
	propagated := func(name string) {
		GinkgoHelper()
		Eventually(bindingStatus(ns, name)).Should(HaveField("State", prismv1alpha1.StatePropagated))
	}
	risk := func(risk prismv1alpha1.RiskType, objects int32) OmegaMatcher {
		return And(HaveField("Type", risk), HaveField("Objects", objects))
	}

	It("warns that deleting a policy and its override scales a workload up", func() {
		policies := previewPolicy("web", "app: web", previewClusters("member1"), "") + "\n---\n" + previewOverride("zero", "", "/spec/replicas", "0")
		applyYAML(ns, policies+"\n---\n"+previewDeployment("web", "app: web", 3))
		inMember := objectIn(member1, "apps/v1", "Deployment", ns, "web")
		replicas := func(want int) OmegaMatcher {
			return HaveField("Object", HaveKeyWithValue("spec", HaveKeyWithValue("replicas", BeEquivalentTo(want))))
		}
		Eventually(inMember).Should(replicas(0))
		propagated("deployment.apps:web")

		writes := recordWritesOnceConverged(ns)
		status, err := previewOf(previewSpec(ns, "", policies))
		Expect(err).NotTo(HaveOccurred())
		Expect(status.Summary.Risks).To(HaveExactElements(risk(prismv1alpha1.RiskScaledUp, 1), risk(prismv1alpha1.RiskLosesAllPolicies, 1)))
		Expect(status.Objects[0].Manifests[0].Differences).To(ContainElement(prismv1alpha1.Difference{Path: "/spec/replicas", Before: "0", After: "3"}))
		Expect(writes()).To(BeEmpty())

		deleteYAML(ns, policies)
		Eventually(inMember).Should(replicas(3))
	})

	It("lists who changes holder, moves or loses all policies in a swap", func() {
		old := previewPolicy("old", "app: web", previewClusters("member1"), "")
		applyYAML(ns, old+"\n---\n"+previewDeployment("both", "app: web, tier: gold", 1)+"\n---\n"+previewDeployment("one", "app: web", 1))
		propagated("deployment.apps:both")
		propagated("deployment.apps:one")

		status, err := previewOf(previewSpec(ns, previewPolicy("new", "app: web, tier: gold", previewClusters("member2"), ""), old))
		Expect(err).NotTo(HaveOccurred())
		Expect(status.Summary.Risks).To(HaveExactElements(risk(prismv1alpha1.RiskRemovedFromCluster, 1), risk(prismv1alpha1.RiskLosesAllPolicies, 1)))
		Expect(status.Objects).To(HaveExactElements(
			And(HaveField("Resource.Name", "both"), HaveField("Before.Policy.Name", "old"), HaveField("After.Policy.Name", "new"),
				HaveField("After.Clusters", ConsistOf(HaveField("Name", "member2"))), HaveField("After.Predicted", true)),
			And(HaveField("Resource.Name", "one"), HaveField("After.Policy", BeNil()), HaveField("After.State", prismv1alpha1.StateStale)),
		))
	})

	It("refuses what the control plane refuses, with the same code and cause", func() {
		existing := previewPolicy("existing", "a: b", "", "")
		applyYAML(ns, existing)
		Eventually(func() error {
			_, err := prismClient.PolicyMatches(ns).Get(ctx, "propagationpolicy:existing", metav1.GetOptions{})
			return err
		}).Should(Succeed())
		_, err := plane.Karmada.KubectlWithInput(ctx, previewPolicy("existing", "a: b", "", "schedulerName: other"), "apply", "-n", ns, "--dry-run=server", "-f", "-")
		Expect(err).To(MatchError(ContainSubstring("the schedulerName should not be updated")))
		Expect(previewOf(previewSpec(ns, previewPolicy("existing", "a: b", "", "schedulerName: other"), ""))).Error().To(MatchError(HaveSuffix("the schedulerName should not be updated")))

		karmadaPolicy := func(kind, spec string) string {
			return fmt.Sprintf("{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {name: p}, spec: {%s}}", kind, spec)
		}
		for _, text := range []string{
			previewPolicy("p", "", "", "placment: {}"),
			previewPolicy("p", "", "", "conflictResolution: Merge"),
			previewPolicy("p", "", "", "priority: high"),
			previewPolicy("p", "", "", "preemption: Always"),
			previewPolicy("Upper_Case", "", "", ""),
			previewPolicy("p", "", "clusterAffinity: {}, clusterAffinities: [{affinityName: a}]", ""),
			previewPolicy("p", "", "spreadConstraints: [{minGroups: 3, maxGroups: 1}]", ""),
			previewPolicy("p", "", "replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {}, weight: 0}]}}", ""),
			karmadaPolicy("ClusterPropagationPolicy", "resourceSelectors: []"),
			karmadaPolicy("ClusterOverridePolicy", "resourceSelectors: [{kind: Secret}]"),
			karmadaPolicy("OverridePolicy", "resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: elsewhere}]"),
			karmadaPolicy("OverridePolicy", "overrideRules: [{overriders: {plaintext: [{operator: copy, path: /a}]}}]"),
			"{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m}, spec: {syncMode: Sideways}}",
			"{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m}, spec: {region: eu}}",
			strings.Replace(previewDeployment("d", "", 1), "replicas:", "replica:", 1),
		} {
			object := previewObjects(ns, text)[0]
			client, err := plane.Karmada.Resource(object.GroupVersionKind(), ns)
			Expect(err).NotTo(HaveOccurred())
			_, err = client.Create(ctx, object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
			if plane.Version == "v1.16" && strings.Contains(text, "namespace: elsewhere") {
				Expect(err).NotTo(HaveOccurred())
				Expect(previewOf(previewSpec(ns, text, ""))).Error().NotTo(HaveOccurred(), "that version takes it")
				continue
			}
			var want, got *apierrors.StatusError
			Expect(errors.As(err, &want)).To(BeTrue(), text)
			_, err = previewOf(previewSpec(ns, text, ""))
			Expect(errors.As(err, &got)).To(BeTrue(), text)
			Expect(got.ErrStatus).To(And(HaveField("Code", want.ErrStatus.Code), HaveField("Message", "spec.apply[0]: "+want.ErrStatus.Message)), text)
		}
	})

	It("takes no script from a request", func() {
		Expect(previewOf(previewSpec(ns, `{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: lua}}`, ""))).
			Error().To(MatchError(ContainSubstring("runs no script")))
	})

	It("shows a tenant only what it may read", func() {
		other := newNamespace()
		for _, namespace := range []string{ns, other} {
			applyYAML(namespace, previewPolicy("web", "app: web", previewClusters("member1"), "")+"\n---\n"+previewDeployment("web", "app: web", 2))
		}
		clusterWide := func(name, path, value string) string {
			return strings.NewReplacer("kind: OverridePolicy", "kind: ClusterOverridePolicy", "kind: Deployment}",
				"kind: Deployment, namespace: "+ns+"}, {apiVersion: apps/v1, kind: Deployment, namespace: "+other+"}").Replace(previewOverride(name, "", path, value))
		}
		applyYAML(ns, clusterWide(ns, "/metadata/labels/token", "hunter2")+strings.ReplaceAll(`
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: NS}, rules: [{apiGroups: [apps, policy.karmada.io], resources: ["*"], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: NS}, subjects: [{kind: User, name: NS}], roleRef: {kind: Role, name: NS}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}, rules: [{apiGroups: [karmada-prism.io], resources: [propagationpreviews], verbs: [create]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NS}, subjects: [{kind: User, name: NS}], roleRef: {kind: ClusterRole, name: NS}}`, "NS", ns))
		config, err := plane.Karmada.ConfigFor(ns)
		Expect(err).NotTo(HaveOccurred())
		asTenant := func(spec prismv1alpha1.PropagationPreviewSpec) (prismv1alpha1.PropagationPreviewStatus, error) {
			answer, err := prismclientset.NewForConfigOrDie(config).PrismV1alpha1().PropagationPreviews().Create(ctx, &prismv1alpha1.PropagationPreview{Spec: spec}, metav1.CreateOptions{})
			return answer.Status, err
		}
		asText := func(status prismv1alpha1.PropagationPreviewStatus) ([]byte, error) { return json.Marshal(status) }

		change := previewSpec(ns, clusterWide(ns+"-new", "/spec/replicas", "5"), "")
		Eventually(previewOf).WithArguments(change).Should(And(HaveField("Summary.Affected", BeEquivalentTo(2)), WithTransform(asText, ContainSubstring("hunter2"))))
		Eventually(asTenant).WithArguments(change).Should(And(
			HaveField("Summary.Affected", BeEquivalentTo(1)),
			WithTransform(asText, And(ContainSubstring(`"token":"***"`), Not(ContainSubstring("hunter2")), Not(ContainSubstring(other)))),
		))
		Expect(asTenant(previewSpec(other, "", previewDeployment("web", "", 1)))).Error().To(MatchError(apierrors.IsForbidden, "IsForbidden"))
	})
})

func previewOf(spec prismv1alpha1.PropagationPreviewSpec) (prismv1alpha1.PropagationPreviewStatus, error) {
	answer, err := prismClient.PropagationPreviews().Create(ctx, &prismv1alpha1.PropagationPreview{Spec: spec}, metav1.CreateOptions{})
	return answer.Status, err
}

func previewObjects(namespace, text string) []*unstructured.Unstructured {
	GinkgoHelper()
	objects, err := controlplane.Decode(text)
	Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		if !strings.HasPrefix(object.GetKind(), "Cluster") {
			object.SetNamespace(namespace)
		}
	}
	return objects
}

func previewSpec(namespace, apply, remove string) (spec prismv1alpha1.PropagationPreviewSpec) {
	GinkgoHelper()
	for _, object := range previewObjects(namespace, apply) {
		spec.Apply = append(spec.Apply, runtime.RawExtension{Object: object})
	}
	for _, object := range previewObjects(namespace, remove) {
		spec.Delete = append(spec.Delete, prismv1alpha1.ObjectReference{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()})
	}
	return spec
}

// previewDeployment spells out the API server's defaults, which a preview does not add to a new object.
func previewDeployment(name, labels string, replicas int) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, labels: {%s}}
spec:
  replicas: %d
  progressDeadlineSeconds: 600
  revisionHistoryLimit: 10
  strategy: {type: Recreate}
  selector: {matchLabels: {pod: web}}
  template:
    metadata: {labels: {pod: web}}
    spec:
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      containers:
      - {name: web, image: "nginx:1", imagePullPolicy: IfNotPresent, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File,
         envFrom: [{configMapRef: {name: settings, optional: true}}]}`, name, labels, replicas)
}

func previewClusters(names string) string { return "clusterAffinity: {clusterNames: [" + names + "]}" }

func previewPolicy(name, labels, placement, more string) string {
	return fmt.Sprintf(`apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: %s}
spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {%s}}}], placement: {%s}, %s}`, name, labels, placement, more)
}

func previewOverride(name, target, path, value string) string {
	return fmt.Sprintf(`apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: %s}
spec:
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  overrideRules: [{targetCluster: {%s}, overriders: {plaintext: [{operator: add, path: %s, value: %s}]}}]`, name, target, path, value)
}
