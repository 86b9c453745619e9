package e2e

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/test/controlplane"
)

// historyFlags let a standby take over soon.
var historyFlags = briskFlags("--admission=warn",
	"--leader-elect=true", "--leader-elect-lease-duration=8s", "--leader-elect-renew-deadline=7s", "--leader-elect-retry-period=500ms")

// One container keeps the restarts few.
var _ = Describe("The history", Label("history"), Ordered, ContinueOnFailure, func() {
	BeforeAll(func() { usePrism(assist, historyFlags...) })

	Describe("names the cause", historyCauseSpecs)
	Describe("for a tenant", historyAccessSpecs)
	Describe("lasts", historyDurabilitySpecs)
})

func weighted(first, second int) tree {
	weight := func(member *controlplane.APIServer, weight int) tree {
		return tree{"targetCluster": tree{"clusterNames": []string{member.Name}}, "weight": weight}
	}
	return tree{"placement": tree{
		"clusterAffinity": tree{"clusterNames": []string{member1.Name, member2.Name}},
		"replicaScheduling": tree{
			"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
			"weightPreference": tree{"staticWeightList": []tree{weight(member1, first), weight(member2, second)}},
		},
	}}
}

func (t thing) sendTo(member *controlplane.APIServer) {
	GinkgoHelper()
	t.patch(`{"spec":{"placement":{"clusterAffinity":{"clusterNames":[%q]}}}}`, member.Name)
}

const firstClusterPath = "/spec/placement/clusterAffinity/clusterNames/0"

// expectArrivals waits until the members have reported the objects, and the history has that.
func expectArrivals(things ...thing) {
	GinkgoHelper()
	for _, t := range things {
		reported := prismv1alpha1.ConditionHealthy
		if t.kind == "Deployment" { // Its pods may never run.
			reported = prismv1alpha1.ConditionApplied
		}
		Eventually(t.view).Should(And(explainState(prismv1alpha1.StatePropagated), explainCondition(reported, metav1.ConditionTrue)), "%s", t)
	}
	expectStockIdle()
	expectHistoryStored(prism)
}

func historyCauseSpecs() {
	var (
		s                                                       scene
		tinted, follower, labelled, split, skewed, web, mounted thing
		edited, doomed, bystander, role                         thing
		override, splitting, moving, rolePolicy                 thing
		setLabel                                                func(bool)
	)

	// Each spec changes objects of its own, so that they can all be set up at once.
	BeforeAll(func() {
		s = newScene()
		var target tree
		target, setLabel = s.labelCluster(member2)
		tinted, follower, labelled, mounted = s.configMap("tinted"), s.configMap("follower"), s.configMap("labelled"), s.configMap("mounted")
		edited, doomed, bystander, role = s.configMap("edited"), s.configMap("doomed"), s.configMap("bystander"), s.clusterRole("reader")
		split, skewed, web = s.deployment("split"), s.deployment("skewed"), s.deployment("web", mounted)
		split.patch(`{"spec":{"replicas":4}}`)
		skewed.patch(`{"spec":{"replicas":4}}`)
		override = s.override("blue", byName(tinted), nil)
		applyYAML(s.ns, thing{override.apiVersion, override.kind, s.ns, "by-label"}.manifest(tree{}, tree{"spec": tree{
			"resourceSelectors": byName(labelled),
			"overrideRules": []tree{{
				"targetCluster": target, "overriders": tree{"labelsOverrider": []tree{{"operator": "add", "value": tree{"tint": "red"}}}},
			}},
		}}))
		s.policy(placing{name: "plain", selects: byName(tinted, edited, doomed)})
		s.policy(placing{name: "both", selects: byName(labelled, bystander), to: on(member1, member2)})
		s.policy(placing{name: "follower", selects: byName(follower), spec: tree{"placement": tree{"clusterAffinity": tree{
			"clusterNames":  []string{member1.Name, member2.Name},
			"labelSelector": tree{"matchExpressions": []tree{{"key": s.ns, "operator": "DoesNotExist"}}},
		}}}})
		s.policy(placing{name: "skewed", selects: byName(skewed), spec: weighted(1, 1)})
		splitting = s.policy(placing{name: "split", selects: byName(split), spec: weighted(1, 1)})
		moving = s.policy(placing{name: "web", selects: byName(web), spec: tree{"propagateDeps": true}})
		rolePolicy = s.policy(placing{name: "role", clusterWide: true, selects: byName(role)})
		expectArrivals(tinted, follower, labelled, split, skewed, web, mounted, edited, doomed, bystander, role)
	})

	It("of an override that is deleted and put back, to a watch, the plugin and the log", func() {
		entries := prismClient.PropagationChanges(s.ns)
		list, err := entries.List(ctx, metav1.ListOptions{})
		Expect(list, err).To(And(HaveField("Since", Not(BeNil())), HaveField("Gaps", BeEmpty())))
		watcher, err := entries.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(watcher.Stop)

		since := time.Now()
		override.remove()
		gone := tinted.expectOneEntry(since, causedBy(override, prismv1alpha1.OperationDeleted), went("member1+tint", "member1"))
		Eventually(tinted.tint(member1)).Should(BeNil())
		expectArrivals(tinted)

		since = time.Now()
		s.override("blue", byName(tinted), nil)
		back := tinted.expectOneEntry(since, causedBy(override, prismv1alpha1.OperationCreated, HaveField("Manager", "local-control-plane")),
			went("member1", "member1+tint"), HaveField("Rewritten", ConsistOf(member1.Name)))

		for _, entry := range []string{gone.Entry, back.Entry} {
			Eventually(watcher.ResultChan()).Should(Receive(And(HaveField("Type", watch.Added), HaveField("Object.ObjectMeta.Name", entry))))
			Eventually(prism.Log).Should(MatchRegexp(`"Recorded a change" entry=%q .*OverridePolicy %s/tint .*ConfigMap %[2]s/tinted`, entry, s.ns))
			Expect(strings.Count(prism.Log(), entry)).To(Equal(1))
		}
		for _, subject := range []string{"cm/tinted", "op/tint"} {
			Expect(runPluginIn(s.ns, "", "history", subject)).To(And(pluginExits(0, `tint deleted`), pluginExits(0, `tint created`)))
		}
		Expect(runPluginIn(s.ns, "", "explain", "cm/tinted")).To(pluginExits(0, `tint created`))
	})

	It("of a new namespace's arrival in the members", func() {
		namespace := thing{"v1", "Namespace", "", s.ns}
		Expect(namespace.happenedSince(time.Time{})()).
			To(HaveExactElements(And(causedBy(namespace, prismv1alpha1.OperationCreated), HaveField("After.Clusters", ContainElement(HaveField("Name", member1.Name))))))
	})

	It("of a cluster's new label, and has Prism's own write", func() {
		since := time.Now()
		setLabel(true)
		relabelled := patchedBy(clusterOf(member2), "/metadata/labels/"+s.ns)
		moved := follower.expectOneEntry(since, relabelled, went("member1 member2", "member1"))
		labelled.expectOneEntry(since, relabelled, went("member1 member2", "member1 member2+by-label"),
			HaveField("Entry", moved.Entry), HaveField("Rewritten", ConsistOf(member2.Name)), HaveField("Writes", ConsistOf(plan.UpdateWork)))
		Expect(bystander.happenedSince(since)()).To(BeEmpty())
	})

	It("of edits made together: a weight, a parent's policy and a cluster-scoped object's", func() {
		since := time.Now()
		splitting.patch("%s", splitting.manifest(tree{}, tree{"spec": weighted(3, 1)}))
		moving.sendTo(member2)
		rolePolicy.sendTo(member2)
		split.expectOneEntry(since, patchedBy(splitting, "/spec/placement/replicaScheduling/weightPreference/staticWeightList/0/weight"),
			went("member1=2 member2=2", "member1=3 member2=1"))
		parent := web.expectOneEntry(since, patchedBy(moving, firstClusterPath), went("member1=1", "member2=1"))
		mounted.expectOneEntry(since, patchedBy(moving, firstClusterPath), went("member1", "member2"), HaveField("Entry", parent.Entry))
		role.expectOneEntry(since, patchedBy(rolePolicy, firstClusterPath), went("member1", "member2"))
	})

	It("of a binding that is edited by hand, and of the rebalance that undoes it", func() {
		since := time.Now()
		skewed.binding().patch(`{"spec":{"clusters":[{"name":"member1","replicas":3},{"name":"member2","replicas":1}]}}`)
		skewed.expectOneEntry(since, patchedBy(skewed.binding(), "/spec/clusters/0/replicas", "/spec/clusters/1/replicas"),
			went("member1=2 member2=2", "member1=3 member2=1"))

		expectArrivals(skewed)
		skewed.awaitNextSecondOfSchedule()
		since = time.Now()
		rebalancer := s.own(thing{"apps.karmada.io/v1alpha1", "WorkloadRebalancer", "", s.ns},
			"workloads: [{apiVersion: apps/v1, kind: Deployment, name: skewed, namespace: "+s.ns+"}]")
		skewed.expectOneEntry(since, causedBy(rebalancer, prismv1alpha1.OperationCreated), went("member1=3 member2=1", "member1=2 member2=2"))
	})

	It("of a Work that is edited by hand, with Prism's repair", func() {
		since, work := time.Now(), edited.work(member1)
		kubectl("patch", "work", "-n", work.namespace, work.name, "--type=json",
			"-p", `[{"op":"replace","path":"/spec/workload/manifests/0/data/from","value":"a-hand"}]`)
		edited.expectOneEntry(since,
			causedBy(work, prismv1alpha1.OperationUpdated, HaveField("Manager", "kubectl-patch"), HaveField("Paths", ConsistOf("/spec/workload"))),
			went("member1", "member1"), HaveField("Rewritten", ConsistOf(member1.Name)), HaveField("Writes", ConsistOf(plan.UpdateWork)))
	})

	It("of a deletion, and still tells of the object", func() {
		since := time.Now()
		doomed.remove()
		doomed.expectOneEntry(since, causedBy(doomed, prismv1alpha1.OperationDeleted), went("member1", ""), HaveField("After", BeNil()))
		Expect(runPluginIn(s.ns, "", "history", "cm/doomed")).To(And(pluginExits(0, `doomed deleted`), pluginExits(0, `plain created`)))
	})
}

// transitionOf returns a getter of when a condition of the object's view came to be true.
func (t thing) transitionOf(condition string) func() (time.Time, error) {
	return func() (time.Time, error) {
		status, err := t.view()
		if err != nil || !meta.IsStatusConditionTrue(status.Conditions, condition) {
			return time.Time{}, fmt.Errorf("%s is not %s: %w", t, condition, err)
		}
		return meta.FindStatusCondition(status.Conditions, condition).LastTransitionTime.Time, nil
	}
}

var _ = Describe("The history", Label("history", "soak"), func() {
	It("puts an eviction down to the taint", func() {
		switches := []string{"--feature-gates=Failover=true", "--enable-no-execute-taint-eviction"}
		useSetup(controlplane.Setup{
			Prism:                  controlplane.PrismOptions{Flags: switches},
			ControllerManagerFlags: append([]string{"--graceful-eviction-timeout=2s"}, switches...),
		})
		s := newScene()
		mounted := s.configMap("mounted")
		web := s.deployment("web", mounted)
		web.patch(`{"spec":{"replicas":4}}`)
		spec := weighted(1, 1)
		spec["propagateDeps"] = true
		s.policy(placing{name: "web", selects: byName(web), spec: spec})
		expectArrivals(web, mounted)

		since, cluster := time.Now(), clusterOf(member2)
		DeferCleanup(func() { cluster.patch(`{"spec":{"taints":null}}`) })
		cluster.patch(`{"spec":{"taints":[{"key":"maintenance","effect":"NoExecute"}]}}`)
		tainted := causedBy(cluster, prismv1alpha1.OperationUpdated, HaveField("Paths", ConsistOf("/spec/taints")), HaveField("Manager", "another-tool"))
		web.expectOneEntry(since, tainted, went("member1=2 member2=2", "member1=4"))
		mounted.expectOneEntry(since, tainted, went("member1 member2", "member1"))
	})

	It("has Prism's writes in full under the edit that made them due, and a namespace's deletion for its objects'", func() {
		usePrism(full, briskFlags()...)
		s := newScene()
		settings := s.configMap("settings")
		policy := s.policy(placing{name: "settings", selects: byName(settings)})
		expectArrivals(settings)

		since := time.Now()
		policy.sendTo(member2)
		settings.expectOneEntry(since, patchedBy(policy, firstClusterPath), went("member1", "member2"),
			HaveField("Writes", ContainElements(plan.CreateWork, plan.DeleteWork)))

		since = time.Now()
		namespace := thing{"v1", "Namespace", "", s.ns}
		namespace.remove()
		settings.expectOneEntry(since, causedBy(namespace, prismv1alpha1.OperationDeleted), went("member2", ""), HaveField("After", BeNil()))
	})
})
