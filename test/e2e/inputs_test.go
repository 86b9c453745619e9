package e2e

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

var _ = Describe("Live inputs", Label("live"), func() {
	var ns string
	BeforeEach(func() {
		usePrism(observe)
		ns = newNamespace()
	})
	propagated, unknown := explainState(prismv1alpha1.StatePropagated), explainState(prismv1alpha1.StateUnknown)
	replicas := func(n int32) OmegaMatcher {
		return HaveField("Clusters", ConsistOf(HaveField("Replicas", HaveValue(Equal(n)))))
	}

	// Karmada has no interpreter for PodTemplates, and no other spec uses them.
	podTemplate := func(name string) string {
		return explainObject("v1", "PodTemplate", name, "template: {spec: {containers: [{name: main, image: nginx}]}}")
	}
	policy := explainPolicy("PropagationPolicy", "all", explainToMember1+", resourceSelectors: [{apiVersion: v1, kind: PodTemplate}, {apiVersion: v1, kind: ConfigMap}]")

	It("follows a CRD that comes, changes its preferred version and goes", func() {
		group := ns + ".example.io"
		view, widget := "widget."+group+":gear", explainObject(group+"/v1beta1", "Widget", "gear", "")
		apiVersion := func() (string, error) {
			found, err := prismClient.EffectiveBindings(ns).Get(ctx, view, metav1.GetOptions{})
			return found.Spec.Resource.APIVersion, err
		}
		notServed := HaveField("UnmatchedSelectors", ConsistOf(HaveField("Reason", "KindNotServed")))
		applyYAML(ns, explainPolicy("OverridePolicy", "widgets", "resourceSelectors: [{apiVersion: "+group+"/v1beta1, kind: Widget}], overrideRules: []"))
		Eventually(explainMatch(ns, "overridepolicy:widgets")).Should(notServed)

		applyYAML(ns, explainCRD(group, "Widget", "widgets", "v1beta1"))
		applyYAML(ns, widget)
		Eventually(apiVersion).Should(Equal(group + "/v1beta1"))

		applyYAML(ns, explainCRD(group, "Widget", "widgets", "v1beta1", "v1"))
		Eventually(func() string {
			version, err := apiVersion()
			Expect(err).NotTo(HaveOccurred(), "the view must stay throughout")
			return version
		}).Should(Equal(group + "/v1"))
		Eventually(explainMatch(ns, "overridepolicy:widgets")).Should(HaveField("UnmatchedSelectors", ConsistOf(HaveField("Reason", "VersionNotPreferred"))))

		deleteYAML(ns, explainCRD(group, "Widget", "widgets", "v1"))
		Eventually(errorOf(apiVersion)).Should(beNotFound())
		Eventually(explainMatch(ns, "overridepolicy:widgets")).Should(notServed)
	})

	It("confines a failing Lua script to the objects that it fails on", func() {
		script := func(body string) string {
			return explainObject("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", ns, fmt.Sprintf(
				"spec: {target: {apiVersion: v1, kind: PodTemplate}, customizations: {replicaResource: {luaScript: %q}}}", "function GetReplicas(o) "+body+" end"))
		}
		applyYAML(ns, script("if o.metadata.name == 'bad' then error('no size given') end return 3, nil"))
		expectStockIdle()
		applyYAML(ns, policy+podTemplate("good")+podTemplate("bad"))
		explainAwait(ns, "podtemplate:good", propagated, replicas(3))
		explainAwait(ns, "podtemplate:bad", unknown, explainFinding(finding.ScriptFailed, ns, "Lua", "no size given"))

		applyYAML(ns, script("return 3, nil"))
		explainAwait(ns, "podtemplate:bad", propagated, replicas(3))
	})

	It("keeps answering while an interpreter webhook is slow, and when it is dead", func() {
		var asked atomic.Int32
		gate := make(chan struct{})
		server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var review configv1alpha1.ResourceInterpreterContext
			if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
				return
			}
			asked.Add(1)
			select {
			case <-gate:
			case <-r.Context().Done():
			}
			review.Response = &configv1alpha1.ResourceInterpreterResponse{UID: review.Request.UID, Successful: true, Replicas: ptr.To[int32](7)}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(review)
		}))
		DeferCleanup(server.Close)
		DeferCleanup(server.CloseClientConnections)
		applyYAML(ns, explainObject("config.karmada.io/v1alpha1", "ResourceInterpreterWebhookConfiguration", ns, fmt.Sprintf(`webhooks: [{name: replicas.example.io,
  clientConfig: {url: %q, caBundle: %s}, interpreterContextVersions: [v1alpha1], timeoutSeconds: 30,
  rules: [{operations: [InterpretReplica], apiGroups: [""], apiVersions: [v1], kinds: [PodTemplate]}]}]`,
			server.URL, base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))))
		expectStockIdle()

		By("holding every answer back")
		applyYAML(ns, policy+podTemplate("slow")+explainObject("v1", "ConfigMap", "settings", ""))
		explainAwait(ns, "podtemplate:slow", unknown, explainFinding(finding.InterpreterFailed, "waiting"))
		explainAwait(ns, "configmap:settings", propagated)
		close(gate)
		explainAwait(ns, "podtemplate:slow", propagated, replicas(7))

		By("reading without asking again")
		expectStockIdle()
		before := asked.Load()
		Consistently(bindingStatus(ns, "podtemplate:slow")).Should(propagated)
		Expect(asked.Load()).To(Equal(before))

		By("stopping the webhook")
		server.Close()
		applyYAML(ns, podTemplate("late"))
		explainAwait(ns, "podtemplate:late", unknown, explainFinding(finding.InterpreterFailed, "replicas.example.io", "connection refused"))
		Expect(bindingStatus(ns, "podtemplate:slow")()).To(propagated)
	})

	It("predicts the schedules that Karmada's scheduler then makes", func() {
		const divided = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: "
		placements := map[string]string{
			"duplicated": "clusterAffinity: {exclude: [member2]}",
			"weighted":   divided + "Weighted, weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [member1]}, weight: 1}, {targetCluster: {clusterNames: [member2]}, weight: 3}]}}",
			"tied":       divided + "Weighted}",
			"dynamic":    divided + "Weighted, weightPreference: {dynamicWeight: AvailableReplicas}}",
			"spread":     "spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]",
			"fallback":   "clusterAffinities: [{affinityName: gone, clusterNames: [nowhere]}, {affinityName: spare, clusterNames: [member2]}]",
		}
		shares := func(s prismv1alpha1.EffectiveBindingStatus) map[string]string {
			all := map[string]string{}
			for _, c := range s.Clusters {
				all[c.Name] = fmt.Sprint(ptr.Deref(c.Replicas, 0))
			}
			for _, r := range s.RejectedClusters {
				for _, name := range r.Clusters {
					all[name] = r.Reason
				}
			}
			return all
		}
		scheduler := plane.Component(controlplane.Scheduler)
		scheduler.Kill()
		resume := sync.OnceValue(func() error { return scheduler.Start(ctx) })
		DeferCleanup(resume)
		predictions := map[string]map[string]string{}
		for name, placement := range placements {
			applyYAML(ns, explainPolicy("PropagationPolicy", name, "resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: "+name+"}], placement: {"+placement+"}")+
				explainWorkload("Deployment", name, "nginx:1", 5))
		}
		for name := range placements {
			explainAwait(ns, "deployment.apps:"+name, HaveField("Predicted", true), HaveField("Binding", Not(BeNil())))
			status, err := bindingStatus(ns, "deployment.apps:"+name)()
			Expect(err).NotTo(HaveOccurred())
			predictions[name] = shares(status)
			Expect(predictions[name]).To(And(HaveKey("member1"), HaveKey("member2")))
		}
		Expect(resume()).To(Succeed())
		for name, predicted := range predictions {
			explainAwait(ns, "deployment.apps:"+name, HaveField("Predicted", false), WithTransform(shares, Equal(predicted)))
		}
	})

	It("gives the scheduler's refusal when no cluster fits, and each cluster's reason", func() {
		applyYAML(ns, explainDeployment("nginx:1")+explainPolicy("PropagationPolicy", "web", explainSelectWeb+`, placement: {clusterAffinity: {clusterNames: [member1]},
  spreadConstraints: [{spreadByField: region, minGroups: 1, maxGroups: 1}, {spreadByField: cluster, minGroups: 1, maxGroups: 1}]}`))
		explainAwait(ns, explainWeb, explainState(prismv1alpha1.StateFailed), explainFinding(finding.Unschedulable, "cluster(s) did not have region property"),
			HaveField("RejectedClusters", HaveExactElements(
				And(HaveField("Reason", "Affinity"), HaveField("Clusters", ConsistOf("member2"))),
				And(HaveField("Reason", "SpreadConstraint"), HaveField("Clusters", ConsistOf("member1"))))))
	})

	It("says what makes the scheduler try again once a cluster has gained a missing API", func() {
		group := ns + ".example.io"
		apiVersion, view, crd := group+"/v1", "widget."+group+":gear", explainCRD(group, "Widget", "widgets", "v1")
		refused := func(why ...OmegaMatcher) OmegaMatcher {
			return And(explainState(prismv1alpha1.StateFailed), HaveField("RejectedClusters", ContainElement(And(append(why, HaveField("Clusters", ConsistOf("member1")))...))))
		}
		applyYAML(ns, crd)
		applyYAML(ns, explainPolicy("PropagationPolicy", "widgets", explainToMember1+", resourceSelectors: [{apiVersion: "+apiVersion+", kind: Widget}]")+
			explainObject(apiVersion, "Widget", "gear", ""))
		letKarmadaFindNewKinds()
		explainAwait(ns, view, refused(HaveField("Reason", "MissingAPI")), explainFinding(finding.Unschedulable, "did not have the API resource"))

		Expect(member1.Apply(ctx, "", crd)).To(Succeed())
		DeferCleanup(member1.Delete, ctx, "", crd)
		explainAwait(ns, view, refused(HaveField("Reason", "NotRescheduled"), explainMentions("WorkloadRebalancer")))

		applyYAML("", explainObject("apps.karmada.io/v1alpha1", "WorkloadRebalancer", ns,
			"spec: {workloads: [{apiVersion: "+apiVersion+", kind: Widget, namespace: "+ns+", name: gear}]}"))
		explainAwait(ns, view, propagated, explainCluster("member1", prismv1alpha1.WorkApplied))
	})
})
