package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/show"
)

// The forecast is built from previews alone and never corrected, so an effect
// that one preview missed fails a later step, however late it comes.
var _ = DescribeTable("A preview comes true", Label("preview"), func(mode, seedText string) {
	const steps = 20
	seed, err := strconv.Atoi(seedText)
	Expect(err).NotTo(HaveOccurred())
	usePrism(mode)
	ns := newNamespace()
	DeferCleanup(func() {
		kubectl("label", "clusters.cluster.karmada.io", "member1", "member2", ns+"-")
	})
	changes := []previewChange{
		{apply: previewPolicy("p", "app: web", "", "propagateDeps: true")},
		{apply: previewDeployment("a", "app: web", 3)},
		{apply: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}"},
		{apply: previewOverride("x", "labelSelector: {matchLabels: {"+ns+": gold}}", "/spec/replicas", "2")},
	}
	for step := range steps {
		changes = append(changes, previewChanges(ns, mode).Example(seed*1000+step))
	}
	forecast, changed := map[string]any{}, 0
	comesTrue := func() error {
		if difference := gocmp.Diff(forecast, previewReality(ns)); difference != "" {
			return fmt.Errorf("-forecast +reality:\n%s", difference)
		}
		return nil
	}
	for _, change := range changes {
		By(strings.Join(strings.Fields(fmt.Sprintf("%+v", change)), " "))
		status, err := previewOf(previewSpec(ns, change.apply, change.remove))
		Expect(err).NotTo(HaveOccurred())
		changed += previewForecast(forecast, ns, status)
		change.make(ns)
		Eventually(comesTrue, time.Minute).Should(Succeed())
		if len(status.Objects) == 0 {
			// Nothing shows that Karmada has seen this change, and the next must not overtake it.
			expectStockIdle()
		}
		Eventually(prism.Idle).WithArguments(ctx).Should(Succeed())
	}
	Consistently(comesTrue).Should(Succeed())
	Expect(changed).To(BeNumerically(">", steps/5), "manifests changed, without which the walk proves little")
}, previewWalks())

// previewWalks returns the walks of every run, or one for each mode:seed in PREVIEW_WALKS.
func previewWalks() (entries []TableEntry) {
	for walk := range strings.FieldsSeq(cmp.Or(os.Getenv("PREVIEW_WALKS"), "observe:1 full:2")) {
		mode, seed, _ := strings.Cut(walk, ":")
		entries = append(entries, Entry(walk, mode, seed))
	}
	return entries
}

type previewChange struct{ apply, remove string }

func (c previewChange) make(ns string) {
	GinkgoHelper()
	if c.remove != "" {
		deleteYAML(ns, c.remove)
		Eventually(func() (string, error) {
			return plane.Karmada.KubectlWithInput(ctx, c.remove, "get", "-n", ns, "--ignore-not-found", "-o", "name", "-f", "-")
		}).Should(BeEmpty())
		return
	}
	// A patch, as applying would leave its annotation on a Cluster that other specs share.
	if object := previewObjects(ns, c.apply)[0]; object.GetKind() == "Cluster" {
		patch, err := object.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		Expect(karmadaClient.ClusterV1alpha1().Clusters().Patch(ctx, object.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})).Error().NotTo(HaveOccurred())
		return
	}
	Expect(plane.Karmada.KubectlWithInput(ctx, c.apply, "apply", "-n", ns, "-f", "-")).Error().NotTo(HaveOccurred())
}

// previewChanges draws a change to one object. Replicas divide evenly, as ties go by a UID that a new object lacks.
func previewChanges(ns, mode string) *rapid.Generator[previewChange] {
	return rapid.Custom(func(t *rapid.T) previewChange {
		oneOf := func(values ...string) string { return values[rapid.Uint64().Draw(t, "choice")%uint64(len(values))] }
		labelled := "labelSelector: {matchLabels: {" + ns + ": gold}}"
		var text string
		switch oneOf("policy", "template", "override", "policy", "template", "settings", "cluster") {
		case "policy":
			text = previewPolicy(oneOf("p", "q"), oneOf("app: web", "app: web, tier: gold"),
				oneOf(previewClusters("member1"), previewClusters("member2"), "", "clusterAffinity: {"+labelled+"}",
					"replicaScheduling: {weightPreference: {staticWeightList: [{targetCluster: {clusterNames: [member1]}, weight: 1}, {targetCluster: {clusterNames: [member2]}, weight: 2}]}}"),
				oneOf("propagateDeps: true", "", "priority: 5, propagateDeps: true, conflictResolution: Overwrite", "activationPreference: Lazy"))
			if mode != observe && oneOf("concrete", "concrete", "wildcard") == "wildcard" {
				text = strings.Replace(text, "kind: Deployment", `kind: "*"`, 1)
			}
		case "template":
			text = previewDeployment(oneOf("a", "b"), oneOf("app: web", "app: web, tier: gold"), 3*rapid.IntRange(1, 3).Draw(t, "replicas"))
		case "override":
			text = previewOverride(oneOf("x", "z"), oneOf("", "clusterNames: [member2]", labelled), oneOf("/spec/replicas", "/spec/minReadySeconds"), oneOf("1", "7"))
		case "settings":
			text = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {" + oneOf("a: b", "a: c", "d: e") + "}"
		default:
			return previewChange{apply: fmt.Sprintf("{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: %s, labels: {%s: %s}}}", oneOf("member1", "member2"), ns, oneOf("gold", "tin"))}
		}
		if oneOf("apply", "apply", "apply", "apply", "remove") == "remove" {
			return previewChange{remove: text}
		}
		return previewChange{apply: text}
	})
}

// previewForecast adds a preview's effects to forecast, and counts the changed manifests.
func previewForecast(forecast map[string]any, ns string, status prismv1alpha1.PropagationPreviewStatus) (changed int) {
	for _, object := range status.Objects {
		if object.Resource.Namespace != ns {
			continue
		}
		delete(forecast, object.Resource.Name)
		if after := object.After; after != nil {
			previewNotePlacement(forecast, object.Resource.Name, *after)
		}
		for _, manifest := range object.Manifests {
			changed++
			key := object.Resource.Name + " in " + manifest.Cluster
			delete(forecast, key)
			if manifest.After != nil {
				forecast[key] = previewManifest(manifest.After.Raw).Object
			}
		}
	}
	return changed
}

func previewNotePlacement(world map[string]any, name string, placement prismv1alpha1.Placement) {
	placement.Predicted = false
	world[name] = placement
}

// previewReality reads the namespace's views from Prism, and its Works from Karmada.
func previewReality(ns string) map[string]any {
	GinkgoHelper()
	reality := map[string]any{}
	views, err := prismClient.EffectiveBindings(ns).List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	for i := range views.Items {
		view := show.WithoutHealth(&views.Items[i])
		for i := range view.Status.Clusters {
			view.Status.Clusters[i].DriftedPaths = nil
		}
		previewNotePlacement(reality, view.Spec.Resource.Name, prismv1alpha1.Placement{State: view.Status.State, Policy: view.Status.Policy, Clusters: view.Status.Clusters})
	}
	works, err := karmadaClient.WorkV1alpha1().Works("").List(ctx, metav1.ListOptions{})
	Expect(err).NotTo(HaveOccurred())
	for _, work := range works.Items {
		if manifest := previewManifest(work.Spec.Workload.Manifests[0].Raw); manifest.GetNamespace() == ns {
			reality[manifest.GetName()+" in "+strings.TrimPrefix(work.Namespace, "karmada-es-")] = manifest.Object
		}
	}
	return reality
}

var previewBookkeeping = regexp.MustCompile(`/permanent-id$|^(work|resourcebinding)\.karmada\.io/name|^resourcetemplate\.karmada\.io/|/last-applied-configuration$`)

func previewManifest(raw []byte) *unstructured.Unstructured {
	GinkgoHelper()
	manifest := &unstructured.Unstructured{}
	Expect(json.Unmarshal(raw, manifest)).To(Succeed())
	labels, annotations := manifest.GetLabels(), manifest.GetAnnotations()
	for _, values := range []map[string]string{labels, annotations} {
		maps.DeleteFunc(values, func(key, _ string) bool { return previewBookkeeping.MatchString(key) })
	}
	manifest.SetLabels(labels)
	manifest.SetAnnotations(annotations)
	return manifest
}
