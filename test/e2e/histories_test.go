package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"github.com/karmada-io/karmada/pkg/util/names"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/test/controlplane"
	"github.com/karmada-prism/prism/test/parity/world"
)

// This is Serial, because Karmada loses more races on a busy machine, and only a few are allowed.
var _ = Describe("Random histories", Label("parity", "history"), Serial, func() {
	It("leave Prism and Karmada in agreement after every step, and each change in a member is recorded with its step", func() {
		usePrism(observe)
		seeds, seen := make([]int, 24), map[string]int{}
		for i := range seeds {
			seeds[i] = i
		}
		// Karmada's controllers act on caches, and now and then miss a change for good.
		// Such a race goes the other way on a quiet control plane; a fault of Prism's engine repeats.
		for seed, difference := range playHistories(seeds, seen) {
			AddReportEntry(fmt.Sprint("Replaying history ", seed), difference.Error())
			Expect(playHistories([]int{seed}, seen)[seed]).To(Succeed(), "history %d differs twice", seed)
		}
		GinkgoWriter.Println(seen)
		for _, outcome := range []string{"manifest", "dependency", "Propagated", "Stale", "StaleClaim", "LazyChangeWaiting"} {
			Expect(seen).To(HaveKey(outcome), "the histories must cover this")
		}
		Expect(seen["recorded"]).To(BeNumerically(">", len(seeds)), "the histories must change members' objects")
	})
})

// playHistories runs histories side by side, each in its own namespace, one step at a time.
// A history ends at its first difference, which is returned under its seed.
func playHistories(seeds []int, seen map[string]int) map[int]error {
	const steps, mostRaces = 8, 3
	worlds, namespaces, differences := map[int]world.World{}, map[int]string{}, map[int]error{}
	for _, seed := range seeds {
		namespaces[seed] = newNamespace()
		options := world.Options{Namespaces: []string{namespaces[seed]}, Clusters: []string{"member1", "member2"}, Shared: true, MinEdits: steps, MaxEdits: steps}
		worlds[seed] = world.Generator(options).Example(seed)
		GinkgoWriter.Printf("%s has seed %d: %#v\n", namespaces[seed], seed, worlds[seed])
	}
	differs := func(seed int, difference error) {
		differences[seed] = difference
		delete(worlds, seed)
		Expect(len(differences)).To(BeNumerically("<=", mostRaces), "too many differences to blame on races: %v", differences)
	}
	members := &witness{changes: map[string][]memberChange{}}
	round := func(name string, stepsOf func(world.World) []world.Step) {
		By(name)
		began, played := time.Now(), map[string][]world.Step{}
		for seed, w := range worlds {
			played[namespaces[seed]] = stepsOf(w)
			for _, step := range stepsOf(w) {
				playHistoryStep(step)
			}
		}
		expectStockIdle()
		members.removedWorks = append(members.removedWorks, removeMissedWorks(slices.Collect(maps.Values(namespaces)))...)
		for seed := range worlds {
			difference := InterceptGomegaFailure(func() {
				Eventually(expectParity, time.Minute).WithArguments(namespaces[seed], seen).Should(Succeed())
			})
			if difference == nil {
				continue
			}
			differs(seed, fmt.Errorf("%s: %w", name, difference))
			expectCurrentViews(namespaces[seed])
		}
		members.note(began, played)
	}
	// Policies settle before templates come, or the winner would depend on a race.
	for _, policies := range []bool{true, false} {
		round("setting up", func(w world.World) []world.Step {
			return slices.DeleteFunc(slices.Clone(w.Initial), func(s world.Step) bool {
				return (s.APIVersion == policyv1alpha1.GroupVersion.String()) != policies
			})
		})
	}
	for i := range steps {
		round(fmt.Sprint("step ", i+1), func(w world.World) []world.Step { return w.History[i : i+1] })
	}

	By("holding Prism's history against the members")
	expectHistoryStored(prism)
	for seed := range worlds {
		if difference := InterceptGomegaFailure(func() { seen["recorded"] += members.expectRecorded(namespaces[seed]) }); difference != nil {
			differs(seed, difference)
		}
	}
	return differences
}

// removeMissedWorks deletes the Works that their own bindings do not target. Karmada looks for those in a cache,
// which lacks a Work made a moment ago, and never looks again. Some histories lose that race more often than not.
func removeMissedWorks(namespaces []string) (removed []thing) {
	GinkgoHelper()
	works, err := karmadaClient.WorkV1alpha1().Works("").List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	bindings, err := karmadaClient.WorkV1alpha2().ResourceBindings("").List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	const id = workv1alpha2.ResourceBindingPermanentIDLabel
	for _, binding := range bindings.Items {
		targets := helper.ObtainBindingSpecExistingClusters(binding.Spec)
		for _, work := range works.Items {
			cluster := strings.TrimPrefix(work.Namespace, names.ExecutionSpacePrefix)
			if slices.Contains(namespaces, binding.Namespace) && work.Labels[id] == binding.Labels[id] && !targets.Has(cluster) {
				err := karmadaClient.WorkV1alpha1().Works(work.Namespace).Delete(ctx, work.Name, metav1.DeleteOptions{})
				Expect(err).To(Or(Succeed(), beNotFound()))
				removed = append(removed, thing{workv1alpha1.GroupVersion.String(), workv1alpha1.ResourceKindWork, work.Namespace, work.Name})
			}
		}
	}
	return removed
}

// expectCurrentViews holds a namespace's views against a new replica's, since a replay would hide a change that Prism missed.
func expectCurrentViews(namespace string) {
	GinkgoHelper()
	fresh, err := plane.StartPrism(ctx, controlplane.PrismOptions{Standby: true})
	defer fresh.Kill()
	Expect(err).NotTo(HaveOccurred())
	config, err := fresh.Config(ctx)
	Expect(err).NotTo(HaveOccurred())
	freshClient := prismv1alpha1client.NewForConfigOrDie(config)
	Eventually(func(g Gomega) {
		statuses := func(client prismv1alpha1client.PrismV1alpha1Interface) map[string]prismv1alpha1.EffectiveBindingStatus {
			views, err := client.EffectiveBindings(namespace).List(ctx, metav1.ListOptions{})
			g.Expect(err).NotTo(HaveOccurred())
			byName := map[string]prismv1alpha1.EffectiveBindingStatus{}
			for _, view := range views.Items {
				byName[view.Name] = view.Status
			}
			return byName
		}
		running, started := statuses(prismClient), statuses(freshClient)
		for name, status := range started {
			// A new replica cannot know whether the edit that a Lazy policy waits for has come.
			if slices.ContainsFunc(status.Findings, func(f prismv1alpha1.Finding) bool { return f.Reason == finding.LazyChangeWaiting.Code }) {
				started[name] = running[name]
			}
		}
		g.Expect(running).To(BeComparableTo(started))
	}).Should(Succeed(), "Prism has missed a change in %s", namespace)
}

func playHistoryStep(step world.Step) {
	GinkgoHelper()
	client, err := plane.Karmada.Resource(schema.FromAPIVersionAndKind(step.APIVersion, step.Kind), step.Namespace)
	Expect(err).NotTo(HaveOccurred())
	switch step.Verb {
	case world.Create:
		object := &unstructured.Unstructured{}
		Expect(object.UnmarshalJSON([]byte(step.Body))).To(Succeed())
		DeferCleanup(deleteYAML, step.Namespace, step.Body)
		_, err = client.Create(ctx, object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
	case world.Patch:
		_, err = client.Patch(ctx, step.Name, types.MergePatchType, []byte(step.Body), metav1.PatchOptions{})
	default:
		err = client.Delete(ctx, step.Name, metav1.DeleteOptions{})
		Eventually(errorOf(objectIn(plane.Karmada, step.APIVersion, step.Kind, step.Namespace, step.Name))).Should(beNotFound())
	}
	Expect(err).NotTo(HaveOccurred(), "%s", step)
}
