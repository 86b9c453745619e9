package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("What Karmada knows", Label("causes"), func() {
	var s scene
	BeforeEach(func() {
		usePrism(assist, briskFlags()...)
		s = newScene()
	})

	It("a Namespace that a policy sends to one cluster is shown in all", func() {
		namespace := thing{"v1", "Namespace", "", s.ns}
		expectIn(member2, namespace)
		s.policy(placing{name: "namespace", clusterWide: true, selects: byName(namespace)})
		Eventually(namespace.view).Should(And(
			explainFinding(finding.NamespaceEverywhere, member2.Name, "namespace.karmada.io/skip-auto-propagation"),
			HaveField("RejectedClusters", BeEmpty()),
			HaveField("Clusters", HaveEach(HaveField("Work", prismv1alpha1.WorkApplied))), HaveField("Clusters", HaveLen(2))))
	})

	It("a Work without a binding has a view, with the member's refusal", func() {
		quota := thing{"v1", "ResourceQuota", s.ns, "team"}
		applyYAML(s.ns, `{apiVersion: policy.karmada.io/v1alpha1, kind: FederatedResourceQuota, metadata: {name: team},
  spec: {overall: {cpu: "4"}, staticAssignments: [{clusterName: member1, hard: {cpu: "4"}}]}}`)
		Eventually(quota.view).Should(And(showFinding(finding.ManagedElsewhere.Code),
			HaveField("Clusters", ConsistOf(And(HaveField("Name", member1.Name), HaveField("Work", prismv1alpha1.WorkApplied))))))

		byHand := thing{"v1", "ConfigMap", s.ns, "by-hand"}
		work := fmt.Sprintf(`{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {name: %[1]s}, spec: {workload: {
  manifests: [{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %[1]s, name: by-hand}, data: {"bad key": x}}]}}}`, s.ns)
		applyYAML("karmada-es-"+member1.Name, work)
		DeferCleanup(deleteYAML, "karmada-es-"+member1.Name, work)
		Eventually(byHand.view).Should(And(
			HaveField("State", prismv1alpha1.StateFailed), explainFinding(finding.ApplyFailed, "is invalid")))
	})

	It("a binding that cannot be created has its real cause", func() {
		refused := s.configMap("refused")
		role := s.create(thing{"rbac.authorization.k8s.io/v1", "Role", s.ns, "team::reader"}, nil)
		allow := s.refuseWrites(refused.binding())
		s.policy(placing{name: "both", selects: byName(refused, role)})
		Eventually(refused.view).Should(And(HaveField("State", prismv1alpha1.StateFailed),
			explainFinding(finding.WriteRefused, "not this one"), Not(showFinding(finding.BindingAwaitsEdit.Code))))
		Eventually(role.view).Should(And(HaveField("State", prismv1alpha1.StateBlocked), showFinding(finding.BindingNameInvalid.Code)))
		Eventually(func() string {
			return kubectl("get", "events", "-n", s.ns, "--field-selector=involvedObject.kind=Role,reason=ApplyPolicyFailed")
		}).Should(ContainSubstring("is invalid"))

		allow()
		refused.patch(`{"data":{"edit":"1"}}`)
		expectPropagated(refused)
		Expect(refused.view()).NotTo(showFinding(finding.WriteRefused.Code))
	})

	It("the scheduler's refusal is a failure, although clusters seem to fit", func() {
		web := s.deployment("web")
		guard := fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s},
  spec: {matchConstraints: {resourceRules: [{apiGroups: [work.karmada.io], apiVersions: ["*"], operations: [UPDATE], resources: [resourcebindings]}]},
    validations: [{expression: "object.metadata.namespace != '%[1]s' || object.spec.clusters.all(c, c.replicas < 5)", message: over the quota}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s},
  spec: {policyName: %[1]s, validationActions: [Deny]}}`, s.ns)
		s.policy(placing{name: "web", selects: byName(web)})
		expectPropagated(web)
		applyYAML("", guard)
		Eventually(func() error {
			_, err := tryKubectl("patch", "resourcebinding", "-n", s.ns, web.binding().name, "--dry-run=server", "--type=merge",
				"-p", `{"spec":{"clusters":[{"name":"member1","replicas":9}]}}`)
			return err
		}).Should(MatchError(ContainSubstring("over the quota")))
		web.patch(`{"spec":{"replicas":9}}`)
		Eventually(web.view).Should(And(HaveField("State", prismv1alpha1.StateFailed), HaveField("Predicted", false),
			explainFinding(finding.Unschedulable, "over the quota")))
	})

	It("an eviction and a fallback say why, and the way back works", func() {
		web := s.deployment("web")
		terms := func(fallback string) tree {
			return tree{"placement": tree{"clusterAffinities": []tree{
				{"affinityName": "primary", "clusterNames": []string{member1.Name}},
				{"affinityName": fallback, "clusterNames": []string{member2.Name}},
			}}}
		}
		s.policy(placing{name: "web", selects: byName(web), spec: terms("backup")})
		expectPropagated(web)
		web.binding().patch(`{"spec":{"clusters":null,"gracefulEvictionTasks":[{"fromCluster":%q,"purgeMode":"Gracefully",
			"reason":"ApplicationFailure","producer":"an-operator","suppressDeletion":true}]}}`, member1.Name)
		expectIn(member2, web)
		Eventually(web.view).Should(explainFinding(finding.Evicting, "an-operator", "ApplicationFailure", "since 20", "suppressDeletion"))

		web.binding().patch(`{"spec":{"gracefulEvictionTasks":null}}`)
		expectGone(member1, web)
		if plane.Version < "v1.19" {
			Eventually(web.view).Should(explainFinding(finding.OnFallbackTerm, `"backup"`, `"primary"`, "another affinityName"))
			s.policy(placing{name: "web", selects: byName(web), spec: terms("standby")})
		} else {
			Eventually(web.view).Should(explainFinding(finding.OnFallbackTerm, `"backup"`, `"primary"`, "use a WorkloadRebalancer"))
			web.awaitNextSecondOfSchedule()
			applyYAML("", explainObject("apps.karmada.io/v1alpha1", "WorkloadRebalancer", s.ns,
				"spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, name: web, namespace: "+s.ns+"}]}"))
		}
		expectIn(member1, web)
	})

	It("a node port that the control plane chose comes with the override that removes it", func() {
		service := s.create(thing{"v1", "Service", s.ns, "web"}, tree{"spec": tree{"type": "NodePort", "ports": []tree{{"port": 80}}}})
		port := kubectl("get", "service", "-n", s.ns, service.name, "-o", "jsonpath={.spec.ports[0].nodePort}")
		expectIn(member1, thing{"v1", "Namespace", "", s.ns})
		Expect(member1.Kubectl(ctx, "create", "service", "nodeport", "local", "-n", s.ns, "--tcp=80", "--node-port="+port)).
			Error().NotTo(HaveOccurred())
		s.policy(placing{name: "web", selects: byName(service)})
		Eventually(service.view).Should(explainFinding(finding.ApplyFailed, "the control plane allocated", "/spec/ports/0/nodePort"))

		applyYAML(s.ns, `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: port}, spec: {
  resourceSelectors: [{apiVersion: v1, kind: Service}],
  overrideRules: [{overriders: {plaintext: [{operator: remove, path: /spec/ports/0/nodePort}]}}]}}`)
		expectIn(member1, service)
	})

	It("a Service that a MultiClusterService manages has its real state", Label("soak"), func() {
		gate := "--feature-gates=MultiClusterService=true"
		useSetup(controlplane.Setup{ControllerManagerFlags: []string{gate}, Prism: controlplane.PrismOptions{Mode: assist, Flags: briskFlags(gate)}})
		service := s.create(thing{"v1", "Service", s.ns, "web"}, tree{"spec": tree{"ports": []tree{{"port": 80}}}})
		applyYAML(s.ns, `{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}, spec: {types: [CrossCluster]}}`)
		expectIn(member2, service)
		expectPropagated(service)
		Expect(service.view()).To(HaveField("Findings", ConsistOf(HaveField("Reason", finding.ManagedElsewhere.Code))))
	})

	It("an object follows its CRD into each cluster, whenever that arrives", func() {
		crd := s.widgetKind(on(plane.Karmada, member1), "v1")
		widget := s.widget("v1", "gadget")
		s.policy(placing{name: "widgets", selects: s.everything(), to: on(member2)})
		Eventually(widget.binding().field(plane.Karmada, "status", "conditions")).Should(ContainElement(HaveKeyWithValue("reason", "NoClusterFit")))
		s.policy(placing{name: "crd", clusterWide: true, selects: byName(crd), to: on(member2)})
		expectIn(member2, crd, widget)
	})

	It("a cleanup keeps a StatefulSet that would take its claims with it", func() {
		statefulSet := func(name, whenDeleted string) thing {
			labels := tree{"app": name}
			return s.create(thing{"apps/v1", "StatefulSet", s.ns, name}, tree{"spec": tree{
				"selector": tree{"matchLabels": labels}, "persistentVolumeClaimRetentionPolicy": tree{"whenDeleted": whenDeleted},
				"template": tree{"metadata": tree{"labels": labels}, "spec": tree{"containers": []tree{{"name": "db", "image": "db"}}}},
				"volumeClaimTemplates": []tree{{"metadata": tree{"name": "data"}, "spec": tree{
					"accessModes": []string{"ReadWriteOnce"}, "resources": tree{"requests": tree{"storage": "1Gi"}},
				}}},
			}})
		}
		losing, retaining := statefulSet("losing", "Delete"), statefulSet("retaining", "Retain")
		s.policy(placing{name: "release", selects: s.everything(), onUnmatch: "Delete"})
		copies := expectIn(member1, losing)
		expectIn(member1, retaining)
		expectPropagated(losing, retaining)
		losing.leaveScene()
		retaining.leaveScene()
		expectUnbound(losing, retaining)
		Eventually(errorOf(objectIn(member1, "apps/v1", "StatefulSet", s.ns, "retaining"))).Should(beNotFound())
		expectKept(copies)
		Eventually(prismCommand).WithArguments("left-behind", "-n", s.ns).Should(ContainSubstring(s.ns + "/losing  in member1"))
	})

	It("what a cleanup left in a member can be found, and its return is foreseen", func() {
		claim := s.create(thing{"v1", "PersistentVolumeClaim", s.ns, "data"},
			tree{"spec": tree{"accessModes": []string{"ReadWriteOnce"}, "resources": tree{"requests": tree{"storage": "1Gi"}}}})
		policy := placing{name: "release", selects: s.everything(), onUnmatch: "Delete"}
		s.policy(policy)
		copies := expectIn(member1, claim)
		expectPropagated(claim)
		claim.leaveScene()
		expectUnbound(claim)
		Eventually(prismCommand).WithArguments("left-behind", "-n", s.ns).Should(ContainSubstring(s.ns + "/data  in member1"))

		rollback := claim.manifest(tree{"labels": tree{"scene": s.ns}}, nil)
		Eventually(prismClient.PropagationPreviews().Create).WithArguments(ctx, &prismv1alpha1.PropagationPreview{
			ObjectMeta: metav1.ObjectMeta{Name: "rollback"},
			Spec:       prismv1alpha1.PropagationPreviewSpec{Apply: []runtime.RawExtension{{Raw: []byte(rollback)}}},
		}, metav1.CreateOptions{}).Should(HaveField("Status.Objects", ContainElement(And(
			HaveField("After.State", prismv1alpha1.StateFailed),
			HaveField("FindingsIntroduced", ContainElement(HaveField("Message", ContainSubstring("conflictResolution: Overwrite"))))))))

		policy.spec = tree{"conflictResolution": "Overwrite"}
		s.policy(policy)
		claim.patch(`{"metadata":{"labels":{"scene":%q}}}`, s.ns)
		Eventually(prismCommand).WithArguments("left-behind", "-n", s.ns).Should(ContainSubstring("no record"))
		expectKept(copies)
	})
})
