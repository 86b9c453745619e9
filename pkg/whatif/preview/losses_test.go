package preview_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func losses(status prism.PropagationPreviewStatus) (lines []string) {
	for _, object := range status.Objects {
		for _, risk := range object.Risks {
			if risk.Type == prism.RiskRemovedFromCluster || risk.Type == prism.RiskDeletesData {
				lines = append(lines, object.Resource.Name+": "+risk.Message)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestLossesAreThoseOfAWholePreview(t *testing.T) {
	found := 0
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // It must repeat.
		anyPolicy := func(name string) string {
			text := policy(name, pick(random, "app: web", "app: web", "tier: gold"), pick(random, "m1", "m2", "m1, m2", "m1, m2", "none"),
				pick(random, "", "propagateDeps: true", "propagateDeps: true", "preserveResourcesOnDeletion: true", "activationPreference: Lazy"))
			return strings.Replace(text, "name: "+name+"}", "name: "+name+", annotations: {"+prism.OnUnmatchAnnotation+": "+pick(random, "Keep", "Delete", "Preserve")+"}}", 1)
		}
		w := newWorld(t, prism.Mode(pick(random, "observe", "assist", "full")), anyPolicy("p"), anyPolicy("q"), web, settings, deployment("gold", "tier: gold", 2))
		change := pick(random, anyPolicy("p"), anyPolicy("q"), gone(anyPolicy("p")))
		whole := losses(w.preview(change))
		w.options.LossesOnly = true
		w.Expect(losses(w.preview(change))).To(Equal(whole), "seed %d", seed)
		found += len(whole)
	}
	NewWithT(t).Expect(found).To(BeNumerically(">", 30))
}

func TestLossesCoverAnOverrideThatScalesDataAway(t *testing.T) {
	database := strings.Replace(web, "spec: {", "spec: {volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, ", 1)
	database = strings.NewReplacer("apps/v1", "example.com/v1", "Deployment", "Widget").Replace(database)
	w := newWorld(t, prism.ModeObserve, database, strings.NewReplacer("apps/v1", "example.com/v1", "Deployment", "Widget").Replace(one))
	w.views.Update(func(s *store.Store) {
		s.SetKind(model.Kind{
			GroupKind: schema.GroupKind{Group: "example.com", Kind: "Widget"},
			Version:   "v1", Namespaced: true, Synced: true,
		})
	})
	w.Expect(controllers.Converge(t.Context(), w.views)).To(BeEmpty())
	w.options.LossesOnly = true
	w.Expect(losses(w.preview(zero))).To(ConsistOf(ContainSubstring("m1 loses the data in its claims")))
}

func TestAPreviewThatRendersTooMuchIsRefused(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, deployment("other", "app: web", 2), both)
	padding := override("OverridePolicy", "pad", "", "/spec/pad", strings.Repeat("x", 300<<10))
	w.options.Limits.WorkBytes = 1 << 20
	w.Expect(w.try(padding)).Error().To(MatchError(apierrors.IsRequestEntityTooLargeError, "too large"))
	// What is hidden from the caller is not rendered, so it costs nothing.
	w.options.May = func(key model.Key) bool { return key.Kind != "Deployment" }
	w.Expect(w.preview(padding).Gaps).To(ConsistOf(HaveField("Reason", prism.GapNotVisible)))
}

func BenchmarkLossesOf200WorkloadsOn100Clusters(b *testing.B) {
	base := []string{policy("p", "app: web", "", "")}
	for i := 3; i <= 100; i++ {
		base = append(base, cluster(fmt.Sprint("m", i), "", ""))
	}
	for i := range 200 {
		base = append(base, deployment(fmt.Sprint("web-", i), "app: web", 2))
	}
	w := newWorld(b, prism.ModeObserve, base...)
	w.options = preview.Options{LossesOnly: true, WithoutManifests: true}
	for b.Loop() {
		w.Expect(w.preview(one).Summary.Risks).To(ConsistOf(prism.RiskCount{
			Type: prism.RiskRemovedFromCluster, Objects: 200, Message: "200 objects removed from a cluster",
		}))
	}
}
