package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

// advised waits for an object's finding, and returns what the first group of a pattern matches in its message.
func (t thing) advised(reason finding.Reason, pattern string) (part string) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		status, err := t.view()
		g.Expect(status, err).To(And(HaveField("Predicted", false), showFinding(reason.Code)))
		i := slices.IndexFunc(status.Findings, finding.OneOf(reason))
		g.Expect(status.Findings[i].Message).To(MatchRegexp(pattern))
		groups := regexp.MustCompile(pattern).FindStringSubmatch(status.Findings[i].Message)
		part = groups[len(groups)-1]
	}).Should(Succeed())
	return part
}

func expectMended(reason finding.Reason, t thing) {
	GinkgoHelper()
	Eventually(t.view).Should(And(explainState(prismv1alpha1.StatePropagated), Not(showFinding(reason.Code))))
}

// place gives objects a policy with a placement in YAML.
func (s scene) place(name, placement string, things ...thing) {
	GinkgoHelper()
	s.policy(placing{name: name, selects: byName(things...), spec: tree{"placement": treeOf(placement)}})
}

func treeOf(fields string) (parsed tree) {
	GinkgoHelper()
	Expect(yaml.Unmarshal([]byte("{"+fields+"}"), &parsed)).To(Succeed())
	return parsed
}

// workload makes one whose pods are labelled with its name. spec and container hold further fields, each with a comma.
func (s scene) workload(kind, name, spec, container string) thing {
	GinkgoHelper()
	return s.create(thing{"apps/v1", kind, s.ns, name},
		treeOf(fmt.Sprintf(`spec: {%s selector: {matchLabels: {app: %s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{%s name: main, image: "web:1"}]}}}`, spec, name,
			container)))
}

var _ = Describe("Advice on placement", Label("placement"), func() {
	const (
		equally = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"
		packed  = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}"
	)
	var s scene
	BeforeEach(func() {
		usePrism(observe)
		s = newScene()
	})

	It("mends a spread that cannot be scheduled, and then one that is not met", func() {
		web := s.workload("Deployment", "web", "replicas: 4,", "")
		s.place("web", packed+", spreadConstraints: [{spreadByField: cluster, minGroups: 2}]", web)
		most := web.advised(finding.Unschedulable, `placement.spreadConstraints\[0\].maxGroups to (\d+)`)
		Eventually(web.binding().field(plane.Karmada, "status",
			"conditions")).Should(ContainElement(HaveKeyWithValue("status", "False")))

		s.place("web", packed+", spreadConstraints: [{spreadByField: cluster, minGroups: 2, maxGroups: "+most+"}]", web)
		weights := web.advised(finding.SpreadNotMet, `1 cluster of 2.*placement.replicaScheduling to (\{.*\})`)
		Expect(web.binding().field(plane.Karmada, "spec", "clusters")()).To(HaveLen(1))

		s.place("web", "replicaScheduling: "+weights, web)
		expectIn(member1, web)
		expectIn(member2, web)
		expectMended(finding.SpreadNotMet, web)
	})

	It("brings along a Service that stays on the first term", func() {
		web := s.workload("Deployment", "web", "replicas: 2,", `resources: {requests: {cpu: "40"}},`)
		service := s.create(thing{"v1", "Service", s.ns, "web"},
			treeOf("spec: {selector: {app: web}, ports: [{port: 80}]}"))
		const terms = packed + `, clusterAffinities: [{affinityName: home, clusterNames: [member1]},
  {affinityName: both, clusterNames: [member1, member2]}]`
		s.place("both", terms, web, service)
		expectIn(member2, web)
		clusters := service.advised(finding.DependencyNotPropagated, `goes to member2.*its own term.*: (\[.*\])`)
		Expect(service.binding().field(plane.Karmada, "spec",
			"clusters")()).To(ConsistOf(HaveKeyWithValue("name", member1.Name)))

		s.place("service", "clusterAffinity: {clusterNames: "+clusters+"}", service)
		s.place("both", terms, web)
		expectIn(member2, service)
		expectMended(finding.DependencyNotPropagated, service)
	})

	It("follows what nodes offer, and moves what does not fit to the fallback that was never tried", func() {
		web := s.workload("Deployment", "web", "replicas: 2,", "resources: {limits: {example.com/gpu: 1}},")
		terms := func(exclude string) string {
			return "clusterAffinities: [{affinityName: home, clusterNames: [member1], exclude: " + exclude + "}, " +
				"{affinityName: spare, clusterNames: [member2]}]"
		}
		s.place("web", terms("[]"), web)
		expectIn(member1, web)
		web.advised(finding.DoesNotFit, `in member1.*too little example.com/gpu.*or add nodes`)

		offer := func(gpus string) {
			offered := `{"example.com/gpu":` + gpus + `}`
			Expect(member2.Kubectl(ctx, "patch", "node", "member2-node", "--subresource=status", "--type=merge", "-p",
				fmt.Sprintf(`{"status":{"capacity":%s,"allocatable":%[1]s}}`, offered))).NotTo(BeEmpty())
		}
		DeferCleanup(offer, "null")
		offer(`"2"`)
		s.place("web", terms(web.advised(finding.DoesNotFit,
			`Add (\[.*\]) to placement.clusterAffinities\[0\].exclude`)), web)
		expectIn(member2, web)
		expectMended(finding.DoesNotFit, web)
	})

	It("foresees that a suspension holds back no deletion", func() {
		settings := s.configMap("settings")
		s.policy(placing{name: "p", selects: byName(settings), to: on(member1, member2)})
		expectIn(member2, settings)
		policy := s.policy(placing{name: "p", selects: byName(settings), to: on(member1, member2),
			spec: treeOf("suspension: {dispatching: true}")})
		Eventually(settings.work(member2).field(plane.Karmada, "spec", "suspendDispatching")).Should(BeTrue())
		settings.advised(finding.DispatchSuspended, "holds back no deletion")

		policy.patch(`{"spec":{"placement":{"clusterAffinity":{"clusterNames":["member1"]}}}}`)
		expectGone(member2, settings)
	})

	It("gives the script that keeps an injected CA bundle", func() {
		hook := thing{"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", s.ns}
		applyYAML("", hook.manifest(treeOf("annotations: {cert-manager.io/inject-ca-from: guard/serving}"),
			treeOf(`webhooks: [{
  name: guard.example.com, admissionReviewVersions: [v1], sideEffects: None,
  clientConfig: {service: {namespace: guard, name: guard}}}]`)))
		s.policy(placing{name: "hook", clusterWide: true, selects: byName(hook)})
		expectIn(member1, hook)
		inject := func() (string, error) {
			return member1.Kubectl(ctx, "patch", hook.kind, hook.name, "--type=json", "-p",
				`[{"op":"add","path":"/webhooks/0/clientConfig/caBundle","value":"Y2E="}]`)
		}
		hooks, haveBundle := hook.field(member1, "webhooks"),
			ContainElement(HaveKeyWithValue("clientConfig", HaveKey("caBundle")))
		script := hook.advised(finding.InjectedFieldRemoved, `luaScript: (.*)`)
		Expect(inject()).To(ContainSubstring("patched"))
		Eventually(hooks).ShouldNot(haveBundle)

		applyYAML("", explainObject("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", s.ns, fmt.Sprintf(
			"spec: {target: {apiVersion: %s, kind: %s}, customizations: {retention: {luaScript: %q}}}",
			hook.apiVersion, hook.kind, script)))
		expectMended(finding.InjectedFieldRemoved, hook)
		// An edit that reaches the member shows that Karmada has written the object since the bundle was injected.
		edit := 0
		Eventually(func(g Gomega) {
			edit++
			g.Expect(inject()).NotTo(BeEmpty())
			hook.patch(`{"metadata":{"labels":{"edit":"%d"}}}`, edit)
			Eventually(hook.field(member1, "metadata", "labels", "edit")).Should(Equal(strconv.Itoa(edit)))
			g.Expect(hooks()).To(haveBundle)
		}).Should(Succeed())
	})

	It("says what dividing breaks in members that run pods", func() {
		runPods()
		job := s.create(thing{"batch/v1", "Job", s.ns, "shards"},
			treeOf(`spec: {parallelism: 4, completions: 4, completionMode: Indexed,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "task:1"}]}}}`))
		web := s.workload("Deployment", "web", "replicas: 4, strategy: {rollingUpdate: {maxUnavailable: 2}},", "")
		db := s.workload("StatefulSet", "db", "replicas: 4, updateStrategy: {rollingUpdate: {partition: 3}},", "")
		s.place("all", equally, job, web, db)
		together := job.advised(finding.BrokenByDividing, `Indexed.*placement.spreadConstraints to (\[.*\])`)
		rolling := web.advised(finding.BrokenByDividing, `stops every pod.*Set it to \{(.*)\}`)
		db.advised(finding.BrokenByDividing, "reaches no pod")
		db.advised(finding.ChangedByDividing, "names repeat")
		inBoth := func(t thing, field string, want OmegaMatcher) {
			GinkgoHelper()
			Eventually(t.field(member1, "status", field)).Should(want)
			Eventually(t.field(member2, "status", field)).Should(want)
		}
		update := func(t thing, image string) {
			t.patch(`{"spec":{"template":{"spec":{"containers":[{"name":"main","image":%q}]}}}}`, image)
		}
		inBoth(job, "completedIndexes", Equal("0,1"))
		Eventually(job.field(plane.Karmada, "status",
			"conditions")).Should(ContainElement(HaveKeyWithValue("type", "Complete")))
		inBoth(web, "readyReplicas", BeEquivalentTo(2))
		inBoth(db, "readyReplicas", BeEquivalentTo(2))
		expectIn(member1, thing{"v1", "Pod", s.ns, "db-0"})
		expectIn(member2, thing{"v1", "Pod", s.ns, "db-0"})
		update(web, controlplane.UnreadyImage)
		update(db, "web:2")
		inBoth(web, "readyReplicas", BeNil())
		inBoth(db, "observedGeneration", BeEquivalentTo(2))
		inBoth(db, "updatedReplicas", BeNil())

		By("applying the fixes")
		strategy, err := json.Marshal(treeOf(rolling))
		Expect(err).NotTo(HaveOccurred())
		web.patch(`{"spec":{"strategy":{"rollingUpdate":%s}}}`, strategy)
		expectMended(finding.BrokenByDividing, web)
		db.patch(`{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}`)
		inBoth(db, "updatedReplicas", BeEquivalentTo(2))
		whole := s.create(thing{"batch/v1", "Job", s.ns, "whole"},
			treeOf(`spec: {parallelism: 4, completions: 4, completionMode: Indexed,
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: "task:1"}]}}}`))
		s.place("whole", packed+", spreadConstraints: "+together, whole)
		expectMended(finding.BrokenByDividing, whole)
		in, _ := whole.onlyMember()
		Eventually(whole.field(in, "status", "completedIndexes")).Should(Equal("0-3"))
	})
})
