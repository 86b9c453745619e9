package e2e

import (
	"context"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
)

// scheduledOn returns a getter of the clusters in an object's binding, and shownOn of those in its view.
func (t thing) scheduledOn() (string, error) {
	return tryKubectl("get", "rb", t.binding().name, "-n", t.namespace, "-o", "jsonpath={range .spec.clusters[*]}{.name}:{.replicas} {end}")
}

func (t thing) shownOn() (clusters string, err error) {
	view, err := t.view()
	for _, c := range view.Clusters {
		if c.Replicas != nil {
			clusters += fmt.Sprintf("%s:%d ", c.Name, *c.Replicas)
		}
	}
	return clusters, err
}

func (t thing) lastScheduled() (any, error) {
	return t.binding().field(plane.Karmada, "status", "lastScheduledTime")()
}

func thisSecond() string { return time.Now().UTC().Format(time.RFC3339) }

// awaitNextSecondOfSchedule returns the time of the last schedule, once a request to reschedule would be later than that.
func (t thing) awaitNextSecondOfSchedule() any {
	GinkgoHelper()
	last, err := t.lastScheduled()
	Expect(last, err).NotTo(BeNil())
	Eventually(thisSecond).ShouldNot(Equal(last))
	return last
}

// releaseStuckPolicies does until ctx ends what the finding DeletionBlocked asks for on v1.16.0.
func releaseStuckPolicies(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		for _, kind := range []string{"PropagationPolicy", "ClusterPropagationPolicy"} {
			all := thing{apiVersion: "policy.karmada.io/v1alpha1", kind: kind}
			list, err := all.client(plane.Karmada).List(ctx, metav1.ListOptions{})
			if err != nil {
				continue // Some specs stop the API server.
			}
			for _, p := range list.Items {
				// Karmada first gets the time to release what the policy's other selectors hold.
				if deleted := p.GetDeletionTimestamp(); deleted != nil && time.Since(deleted.Time) > 3*time.Second {
					_ = thing{all.apiVersion, kind, p.GetNamespace(), p.GetName()}.tryPatch(ctx, `{"metadata":{"finalizers":null}}`)
				}
			}
		}
	}, time.Second)
}

// kindsChanged is set by a spec that creates a CRD. Once that is deleted, the controller manager of v1.16.0 can wait
// for ever for the kind's informer, so it is restarted before the next spec.
var kindsChanged bool

var _ = BeforeEach(func() {
	if kindsChanged && plane.Version == "v1.16" {
		Expect(plane.Component(controlplane.ControllerManager).Restart(ctx)).To(Succeed())
	}
	kindsChanged = false
})

// withoutScheduler makes a change, and returns where Prism expects the objects while nothing has placed them.
func withoutScheduler(change func(), things ...thing) map[thing]string {
	GinkgoHelper()
	scheduler := plane.Component(controlplane.Scheduler)
	scheduler.Kill()
	defer func() { Expect(scheduler.Start(ctx)).To(Succeed()) }()
	change()
	predicted := map[thing]string{}
	for _, t := range things {
		Eventually(t.shownOn).ShouldNot(BeEmpty())
		predicted[t], _ = t.shownOn()
	}
	return predicted
}

// These hold on every supported version, although the outcomes differ.
var _ = Describe("Prism, on the version of Karmada that runs,", Label("versions"), func() {
	It("reads `zone In` as Karmada does, for a cluster in two zones", func() {
		usePrism(observe)
		for member, zones := range map[string]string{member1.Name: `["a","b"]`, member2.Name: `["a"]`} {
			cluster := thing{"cluster.karmada.io/v1alpha1", "Cluster", "", member}
			DeferCleanup(func() { cluster.patch(`{"spec":{"zones":null}}`) })
			cluster.patch(`{"spec":{"zones":%s}}`, zones)
		}
		s := newScene()
		inZone := tree{"fieldSelector": tree{"matchExpressions": []tree{{"key": "zone", "operator": "In", "values": []string{"a"}}}}}
		placed, weighed, overridden := s.deployment("placed"), s.deployment("weighed"), s.configMap("overridden")
		weighed.patch(`{"spec":{"replicas":4}}`)
		s.override("blue", byName(overridden), inZone)
		predicted := withoutScheduler(func() {
			s.policy(placing{name: "overridden", selects: byName(overridden), to: on(member1, member2)})
			s.policy(placing{name: "placed", selects: byName(placed), spec: tree{"placement": tree{"clusterAffinity": inZone}}})
			s.policy(placing{name: "weighed", selects: byName(weighed), spec: tree{"placement": tree{"replicaScheduling": tree{
				"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
				"weightPreference": tree{"staticWeightList": []tree{{"weight": 1, "targetCluster": inZone}}},
			}}}})
		}, placed, weighed)
		for t, clusters := range predicted {
			Eventually(t.scheduledOn).Should(Equal(clusters), t.name)
		}
		expectSettled(prismv1alpha1.StatePropagated, overridden)
		Eventually(overridden.tint(member2)).Should(Equal("blue"))
	})

	It("foretells the term at which a requested reschedule starts", func() {
		usePrism(observe)
		s := newScene()
		target, label := s.labelCluster(member1)
		target["affinityName"] = "first"
		web := s.deployment("web")
		s.policy(placing{name: "web", selects: byName(web), spec: tree{"placement": tree{"clusterAffinities": []tree{
			target, {"affinityName": "second", "clusterNames": []string{member2.Name}},
		}}}})
		Eventually(web.scheduledOn).Should(Equal("member2:1 "))
		label(true)
		Eventually(web.view).Should(showFinding(finding.OnFallbackTerm.Code))

		before := web.awaitNextSecondOfSchedule()
		predicted := withoutScheduler(func() {
			web.binding().patch(`{"spec":{"rescheduleTriggeredAt":%q}}`, thisSecond())
			// Both are writes to the binding, so a view that shows the second has seen the first.
			web.binding().patch(`{"spec":{"conflictResolution":"Overwrite"}}`)
			Eventually(web.view).Should(HaveField("Actions", ContainElement(HaveField("Type", "UpdateBinding"))))
		}, web)
		Eventually(web.lastScheduled).ShouldNot(Equal(before))
		Eventually(web.scheduledOn).Should(Equal(predicted[web]))
	})

	It("holds only the objects that use a field of a later one, unless it is told to write, and then the fields survive", func() {
		starved := controlplane.Setup{StarveDetector: true, Prism: controlplane.PrismOptions{Mode: full, Flags: briskFlags()}}
		useSetup(starved)
		s := newScene()
		byPolicy, byBinding, byWork, plain := s.configMap("policy"), s.configMap("binding"), s.configMap("work"), s.configMap("plain")
		staged := s.policy(placing{name: "staged", selects: byName(byPolicy)})
		s.policy(placing{name: "plain", selects: byName(byBinding, byWork, plain)})
		expectIn(member1, byPolicy, byBinding, byWork, plain)

		// This Karmada's controllers and webhooks would drop the fields that its own version lacks.
		manager := plane.Component(controlplane.ControllerManager)
		manager.Kill()
		DeferCleanup(func() error { return manager.Restart(ctx) })
		sent := func(t thing) (any, error) { return explainWork(member1.Name, t.kind, s.ns, t.name)() }
		hooks := kubectl("get", "mutatingwebhookconfiguration/mutating-config", "-o", "jsonpath={.webhooks}")
		setHooks := func(value string) {
			kubectl("patch", "mutatingwebhookconfiguration/mutating-config", "--type=merge", "-p", `{"webhooks":`+value+`}`)
		}
		setHooks("[]")
		DeferCleanup(setHooks, hooks)
		for _, crd := range []string{"propagationpolicies.policy.karmada.io", "resourcebindings.work.karmada.io", "works.work.karmada.io"} {
			last := len(strings.Fields(kubectl("get", "crd", crd, "-o", "jsonpath={.spec.versions[*].name}"))) - 1
			path := fmt.Sprintf("/spec/versions/%d/schema/openAPIV3Schema/properties/spec/properties/stage", last)
			kubectl("patch", "crd", crd, "--type=json", "-p", `[{"op":"add","path":"`+path+`","value":{"type":"string"}}]`)
			DeferCleanup(kubectl, "patch", "crd", crd, "--type=json", "-p", `[{"op":"remove","path":"`+path+`"}]`)
		}
		users := map[thing]thing{byPolicy: staged, byBinding: byBinding.binding(), byWork: byWork.work(member1)}
		for held, user := range users {
			Eventually(func() (any, error) {
				user.patch(`{"spec":{"stage":"canary"}}`)
				return user.field(plane.Karmada, "spec", "stage")()
			}).Should(Equal("canary"))
			Eventually(held.view).Should(And(explainState(prismv1alpha1.StateUnknown), explainFinding(finding.UnknownField, "spec.stage")))
			held.patch(`{"data":{"from":"edit"}}`)
		}
		plain.patch(`{"data":{"from":"edit"}}`)
		edited := explainManifest(ContainSubstring(`"from":"edit"`))
		Eventually(sent).WithArguments(plain).Should(edited)
		Eventually(prism.Idle).WithArguments(ctx).Should(Succeed())
		for held := range users {
			Expect(sent(held)).To(explainManifest(ContainSubstring(`"from":"karmada"`)))
		}
		metrics, err := prism.Metrics(ctx)
		Expect(err).NotTo(HaveOccurred())
		alerting, _ := metrics.Sum("karmada_prism_findings", "on", "object", "reason", finding.UnknownField.Code)
		Expect(alerting).To(BeEquivalentTo(3))
		for _, args := range [][]string{nil, {"--direct"}} {
			Expect(runPluginIn(s.ns, "", "check", args...)).To(pluginExits(1, `UnknownField.*3 errors`))
		}

		starved.Prism.Flags = briskFlags("--allow-unsupported-karmada")
		Expect(prism.RestartWith(ctx, starved.Prism)).To(Succeed())
		for held, user := range users {
			Eventually(sent).WithArguments(held).Should(edited)
			Expect(user.field(plane.Karmada, "spec", "stage")()).To(Equal("canary"))
		}
	})
})
