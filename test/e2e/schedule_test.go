package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/controlplane"
)

// fleet is a control plane of its own, whose clusters have no agent. So their capacity is what a spec says.
type fleet struct {
	*controlplane.ControlPlane
	*rand.Rand
	prism prismv1alpha1client.PrismV1alpha1Interface
	// replicas has those that each Deployment was last given.
	replicas map[string]int32
	// seen counts the kinds of outcome that were compared.
	seen map[string]int
}

const fleetClusters, fleetWorkloads = 5, 40

func (f *fleet) oneOf(choices ...string) string { return choices[f.IntN(len(choices))] }

func (f *fleet) someClusters() string {
	var names []string
	for _, i := range f.Perm(fleetClusters)[:1+f.IntN(fleetClusters-1)] {
		names = append(names, fmt.Sprintf("pull%d", i+1))
	}
	return "clusterNames: [" + strings.Join(names, ", ") + "]"
}

func (f *fleet) placement() string {
	const divided = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: "
	byRoom := []string{divided + "Aggregated}", divided + "Weighted, weightPreference: {dynamicWeight: AvailableReplicas}}"}
	weight := func() string { return fmt.Sprintf("{targetCluster: {%s}, weight: %d}", f.someClusters(), 1+f.IntN(5)) }
	static := divided + "Weighted, weightPreference: {staticWeightList: [" + weight() + ", " + weight() + "]}}"
	toleration := f.oneOf("", "", ", clusterTolerations: [{key: busy, operator: Exists}]")
	if f.IntN(5) == 0 && f.Version != "v1.16" && f.Version != "v1.17" {
		return fmt.Sprintf("clusterAffinities: [{affinityName: a, clusterNames: [pull%d], overflowAffinities: [{affinityName: b, %s}]}], %s%s",
			1+f.IntN(fleetClusters), f.someClusters(), f.oneOf(byRoom...), toleration)
	}
	return f.oneOf("", "clusterAffinity: {"+f.someClusters()+"}, ",
		"clusterAffinities: [{affinityName: a, "+f.someClusters()+"}, {affinityName: b, "+f.someClusters()+"}], ") +
		f.oneOf("", "", fmt.Sprintf("spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: %d}], ", 1+f.IntN(3)),
			"spreadConstraints: [{spreadByField: region, minGroups: 2, maxGroups: 2}, {spreadByField: cluster, minGroups: 2, maxGroups: 3}], ") +
		f.oneOf(byRoom[0], byRoom[1], byRoom[1], static, static, divided+"Weighted}", "replicaScheduling: {replicaSchedulingType: Duplicated}") + toleration
}

// deployments returns all of them, each with a new number of replicas.
func (f *fleet) deployments() (documents []string) {
	for i := range fleetWorkloads {
		name := fmt.Sprintf("w%d", i)
		f.replicas[name] = 1 + f.Int32N(20)
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default, name: %s},
  spec: {replicas: %d, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},
  spec: {containers: [{name: c, image: c, resources: {requests: {cpu: %d}}}]}}}}`, name, f.replicas[name], 1+i%3))
	}
	return documents
}

// upheave gives every cluster another capacity, and one of them a taint.
func (f *fleet) upheave() {
	GinkgoHelper()
	tainted, clusters := f.IntN(fleetClusters), f.Client.ClusterV1alpha1().Clusters()
	for i := range fleetClusters {
		name, taints, cpus := fmt.Sprintf("pull%d", i+1), "null", 5+f.IntN(40)
		if i == tainted {
			taints = `[{"key":"busy","effect":"NoSchedule"}]`
		}
		spec := fmt.Appendf(nil, `{"spec":{"region":"r%d","taints":%s}}`, i%3, taints)
		status := fmt.Appendf(nil, `{"status":{"resourceSummary":{"allocatable":{"cpu":"%d"}}}}`, cpus)
		Expect(clusters.Patch(ctx, name, types.MergePatchType, status, metav1.PatchOptions{}, "status")).Error().NotTo(HaveOccurred())
		Expect(clusters.Patch(ctx, name, types.MergePatchType, spec, metav1.PatchOptions{})).Error().NotTo(HaveOccurred())
		Eventually(f.prism.EffectiveClusters().Get).WithArguments(ctx, name, metav1.GetOptions{}).Should(And(
			HaveField("Status.Taints", HaveLen(strings.Count(taints, "busy"))),
			HaveField("Status.Resources", ContainElement(And(HaveField("Name", "cpu"), HaveField("Allocatable", fmt.Sprint(cpus)))))))
	}
}

// bindings returns the scheduler's own word for each Deployment.
func (f *fleet) bindings(g Gomega) map[string]workv1alpha2.ResourceBinding {
	list, err := f.Client.WorkV1alpha2().ResourceBindings("default").List(ctx, metav1.ListOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	byName := map[string]workv1alpha2.ResourceBinding{}
	for _, b := range list.Items {
		byName[b.Spec.Resource.Name] = b
	}
	return byName
}

// isRefused is true of a binding that the scheduler tries again at a time of its own, so that no step has a sure start.
func isRefused(b workv1alpha2.ResourceBinding) bool {
	return meta.IsStatusConditionFalse(b.Status.Conditions, workv1alpha2.Scheduled)
}

// expectSchedules waits until the real scheduler has come to some schedules, and Prism has seen that.
func (f *fleet) expectSchedules(foretold map[string]model.Shares) {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		bindings := f.bindings(g)
		g.Expect(bindings).To(HaveLen(fleetWorkloads))
		for name, shares := range foretold {
			placement, _ := json.Marshal(bindings[name].Spec.Placement)
			g.Expect(model.Shares(bindings[name].Spec.Clusters).String()).To(Equal(shares.String()), "%s with %s", name, placement)
		}
		views, err := f.prism.EffectiveBindings("default").List(ctx, metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		for _, view := range views.Items {
			if b, isWorkload := bindings[view.Spec.Resource.Name]; isWorkload {
				g.Expect(b.Spec.Replicas).To(Equal(f.replicas[view.Spec.Resource.Name]), view.Name)
				g.Expect(view.Status.Binding).To(HaveField("Generation", b.Generation), view.Name)
				g.Expect(isRefused(b) || b.Status.SchedulerObservedGeneration == b.Generation && !view.Status.Predicted).To(BeTrue(), view.Name)
			}
		}
	}).Should(Succeed())
}

// applyAsPreviewed holds the real scheduler to the preview of a change.
func (f *fleet) applyAsPreviewed(documents ...string) {
	GinkgoHelper()
	question, before := &prismv1alpha1.PropagationPreview{}, f.bindings(Default)
	for _, document := range documents {
		data, err := yaml.YAMLToJSON([]byte(document))
		Expect(err).NotTo(HaveOccurred())
		question.Spec.Apply = append(question.Spec.Apply, runtime.RawExtension{Raw: data})
	}
	answer, err := f.prism.PropagationPreviews().Create(ctx, question, metav1.CreateOptions{})
	Expect(err).NotTo(HaveOccurred())
	foretold := map[string]model.Shares{}
	for name, b := range before {
		foretold[name] = b.Spec.Clusters
	}
	for _, object := range answer.Status.Objects {
		if object.Resource.Kind == "Deployment" {
			foretold[object.Resource.Name] = nil
			for _, c := range object.After.Clusters {
				foretold[object.Resource.Name] = append(foretold[object.Resource.Name], workv1alpha2.TargetCluster{Name: c.Name, Replicas: *c.Replicas})
			}
		}
	}
	maps.DeleteFunc(foretold, func(name string, _ model.Shares) bool { return isRefused(before[name]) })
	f.seen["previewed"] += len(foretold)
	Expect(f.Karmada.Apply(ctx, "default", strings.Join(documents, "\n---\n"))).To(Succeed())
	f.expectSchedules(foretold)
}

// freshSchedules returns those that can be made, and checks that Karmada's own dispenser turns their weights into their replicas.
func (f *fleet) freshSchedules() map[string]model.Shares {
	GinkgoHelper()
	fresh := map[string]model.Shares{}
	for name, b := range f.bindings(Default) {
		if isRefused(b) {
			continue
		}
		schedule, err := f.prism.EffectiveBindings("default").GetSchedule(ctx, "deployment.apps:"+name)
		Expect(err).NotTo(HaveOccurred())
		var weights helper.ClusterWeightInfoList
		for _, c := range schedule.Clusters {
			if c.Fresh != nil {
				fresh[name] = append(fresh[name], workv1alpha2.TargetCluster{Name: c.Name, Replicas: *c.Fresh.Replicas})
			}
			if c.Weight != nil && *c.Weight > 0 {
				weights = append(weights, helper.ClusterWeightInfo{ClusterName: c.Name, Weight: *c.Weight})
			}
			f.seen[c.Verdict]++
		}
		if schedule.History != "" {
			f.seen["history"]++
		}
		if len(weights) > 0 && !strings.Contains(schedule.Strategy, "overflows") {
			dispenser := helper.NewDispenser(b.Spec.Replicas, nil, b.Spec.Resource.UID)
			dispenser.AllocateByWeight(weights)
			for _, share := range dispenser.Result {
				Expect(fresh[name].Replicas(share.Name)).To(Equal(share.Replicas), "%s by %v", name, weights)
			}
			f.seen["weighed"]++
		}
	}
	return fresh
}

// rebalanceAsExplained holds the real scheduler to the fresh schedules that explain shows.
func (f *fleet) rebalanceAsExplained(name string) {
	GinkgoHelper()
	// A rebalancer counts only if it is younger than the last schedule, in whole seconds.
	Eventually(func(g Gomega) {
		for _, b := range f.bindings(g) {
			g.Expect(b.Status.LastScheduledTime == nil || b.Status.LastScheduledTime.Unix() < metav1.Now().Unix()).To(BeTrue())
		}
	}).Should(Succeed())
	fresh := f.freshSchedules()
	var workloads []string
	for workload := range fresh {
		workloads = append(workloads, "{apiVersion: apps/v1, kind: Deployment, namespace: default, name: "+workload+"}")
	}
	f.applyAsPreviewed("{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: " + name +
		"}, spec: {workloads: [" + strings.Join(workloads, ", ") + "]}}")
	Expect(f.Karmada.Kubectl(ctx, "wait", "workloadrebalancer/"+name, "--for=jsonpath={.status.finishTime}", "--timeout=2m")).Error().NotTo(HaveOccurred())
	f.expectSchedules(fresh)
}

var _ = Describe("The scheduler's working", Label("parity", "schedule"), func() {
	It("is the real scheduler's, in a seeded world that is scaled, tainted and rebalanced", func(starting SpecContext) {
		own, err := controlplane.Start(starting, controlplane.Options{PullClusters: fleetClusters, NoFsync: true})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { own.Stop(CurrentSpecReport().Failed()) })
		Expect(own.Switch(ctx, controlplane.Setup{Prism: controlplane.PrismOptions{Mode: observe}})).Error().NotTo(HaveOccurred())
		f := &fleet{
			ControlPlane: own, Rand: rand.New(rand.NewPCG(1, 2)), //nolint:gosec // The seed is the point.
			prism: prismv1alpha1client.NewForConfigOrDie(own.Karmada.Config), replicas: map[string]int32{}, seen: map[string]int{},
		}
		f.upheave()
		// Ties go by the UID, so the Deployments come first.
		Expect(own.Karmada.Apply(ctx, "default", strings.Join(f.deployments(), "\n---\n"))).To(Succeed())
		Eventually(f.prism.EffectiveBindings("default").Get).WithArguments(ctx, fmt.Sprintf("deployment.apps:w%d", fleetWorkloads-1), metav1.GetOptions{}).
			ShouldNot(BeNil())
		var policies []string
		for i := range fleetWorkloads {
			policies = append(policies, fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {namespace: default, name: w%d}, spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: w%[1]d}],
  placement: {%s}}}`, i, f.placement()))
		}
		f.applyAsPreviewed(policies...)
		for round := range 3 {
			f.applyAsPreviewed(f.deployments()...)
			f.upheave()
			f.expectSchedules(nil)
			f.rebalanceAsExplained(fmt.Sprint("round", round))
		}
		AddReportEntry("Compared", fmt.Sprint(f.seen))
		for _, outcome := range []string{"previewed", "history", "weighed", "Taint", "Weight", "Resources", "SpreadConstraint"} {
			Expect(f.seen[outcome]).To(BeNumerically(">=", 5), outcome)
		}
	})
})
