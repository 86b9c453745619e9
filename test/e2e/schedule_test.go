package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/controlplane"
)

// applyAsPreviewed holds the real scheduler to the preview of a change, and returns its decisions.
func (f *fleet) applyAsPreviewed(documents ...string) (decisions map[string]model.Shares) {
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
	decided, stop := f.firstDecisions()
	defer stop()
	Expect(f.Karmada.Apply(ctx, "default", strings.Join(documents, "\n---\n"))).To(Succeed())
	f.awaitScheduler()
	Eventually(func(g Gomega) {
		decisions = decided(g)
		expectSchedules(g, decisions, foretold)
	}).Should(Succeed())
	return decisions
}

func expectSchedules(g Gomega, decisions, foretold map[string]model.Shares) {
	for name, shares := range foretold {
		g.Expect(decisions[name].Equal(shares)).To(BeTrue(), "%s went to %s, and not to %s", name, decisions[name], shares)
	}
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
	decisions := f.applyAsPreviewed("{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: " + name +
		"}, spec: {workloads: [" + strings.Join(workloads, ", ") + "]}}")
	expectSchedules(Default, decisions, fresh)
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
			f.awaitScheduler()
			f.rebalanceAsExplained(fmt.Sprint("round", round))
		}
		AddReportEntry("Compared", fmt.Sprint(f.seen))
		for _, outcome := range []string{"previewed", "history", "weighed", "Taint", "Weight", "Resources", "SpreadConstraint"} {
			Expect(f.seen[outcome]).To(BeNumerically(">=", 5), outcome)
		}
	})
})
