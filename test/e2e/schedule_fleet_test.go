package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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

// firstDecisions returns a getter of what the scheduler first changes each binding to, and its clusters until then. Karmada
// may act on one rebalancer twice, if its cache lags, and the second time starts from another split.
func (f *fleet) firstDecisions() (get func(Gomega) map[string]model.Shares, stop func()) {
	GinkgoHelper()
	bindings := f.Client.WorkV1alpha2().ResourceBindings("default")
	list, err := bindings.List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	watcher, err := bindings.Watch(ctx, metav1.ListOptions{ResourceVersion: list.ResourceVersion})
	Expect(err).NotTo(HaveOccurred())
	var lock sync.Mutex
	decisions, decided, generations := map[string]model.Shares{}, map[string]bool{}, map[string]int64{}
	for _, b := range list.Items {
		decisions[b.Spec.Resource.Name], generations[b.Spec.Resource.Name] = b.Spec.Clusters, b.Generation
	}
	go func() {
		for event := range watcher.ResultChan() {
			if b, isBinding := event.Object.(*workv1alpha2.ResourceBinding); isBinding {
				lock.Lock()
				name := b.Spec.Resource.Name
				if generations[name] = b.Generation; !decided[name] && !decisions[name].Equal(b.Spec.Clusters) {
					decisions[name], decided[name] = b.Spec.Clusters, true
				}
				lock.Unlock()
			}
		}
	}()
	return func(g Gomega) map[string]model.Shares {
		now := f.bindings(g)
		lock.Lock()
		defer lock.Unlock()
		for name, b := range now {
			g.Expect(generations[name]).To(Equal(b.Generation), "the watch lags for %s", name)
		}
		return maps.Clone(decisions)
	}, watcher.Stop
}

// awaitScheduler waits until the real scheduler has nothing left to do, and Prism has seen that.
func (f *fleet) awaitScheduler() {
	GinkgoHelper()
	Eventually(func(g Gomega) {
		rebalancers, err := f.Client.AppsV1alpha1().WorkloadRebalancers().List(ctx, metav1.ListOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(rebalancers.Items).NotTo(ContainElement(HaveField("Status.FinishTime", BeNil())))
		bindings := f.bindings(g)
		g.Expect(bindings).To(HaveLen(fleetWorkloads))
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
