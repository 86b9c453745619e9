package preview_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/drill"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

// overriders write a value in each way that Karmada has. TEXT and NUMBER stand for it.
var overriders = []string{
	`plaintext: [{operator: add, path: /spec/template/spec/containers/0/env, value: [{name: TOKEN, value: TEXT}]}]`,
	`plaintext: [{operator: add, path: /spec/minReadySeconds, value: NUMBER}]`,
	`plaintext: [{operator: replace, path: /spec/template/spec/containers/0/image, value: "TEXT:1"}]`,
	`imageOverrider: [{component: Repository, operator: replace, value: TEXT}]`,
	`imageOverrider: [{component: Registry, operator: replace, value: TEXT.example.com}]`,
	`argsOverrider: [{containerName: c, operator: add, value: [TEXT]}]`,
	`labelsOverrider: [{operator: add, value: {token: TEXT}}]`,
	`annotationsOverrider: [{operator: add, value: {token: TEXT}}]`,
}

// valueOf is one that the caller may guess. The first text is also the template's own image.
func valueOf(i int) *strings.Replacer {
	return strings.NewReplacer("TEXT", []string{"nginx", "redis", "httpd"}[i], "NUMBER", strconv.Itoa(i+1), "DATA", []string{"YQ==", "Yg==", "Yw=="}[i])
}

func overriding(kind, name, selected, target, overriders string) string {
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {namespace: ns, name: %s}, spec: {resourceSelectors: [%s],
  overrideRules: [{targetCluster: {%s}, overriders: {%s}}]}}`, kind, name, selected, target, overriders)
}

func TestNoAnswerDependsOnWhatItsCallerMayNotRead(t *testing.T) {
	const (
		deployments, secrets = "{apiVersion: apps/v1, kind: Deployment}", "{apiVersion: v1, kind: Secret}"
		secret               = `{apiVersion: v1, kind: Secret, metadata: {namespace: ns, name: s, labels: {app: web}}, data: {k: DATA}}`
		intoSecret           = `plaintext: [{operator: replace, path: /data/k, value: DATA}]`
	)
	may := func(key model.Key) bool { return key.Kind != "Secret" && !strings.HasPrefix(key.Name, "withheld") }
	seeds := uint64(40)
	if testing.Short() {
		seeds = 3
	}
	for seed := range seeds {
		random := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // It must repeat.
		kind := func() string { return pick(random, "OverridePolicy", "ClusterOverridePolicy") }
		mode, written := prism.Mode(pick(random, "observe", "assist", "full")), pick(random, overriders...)
		hidden := []string{
			secret, overriding(kind(), "withheld", deployments, pick(random, "", "clusterNames: [m1]", "labelSelector: {matchLabels: {a: b}}"), written),
			overriding(kind(), pick(random, "withheld-too", "withheld-s"), secrets, "clusterNames: [m2]", intoSecret),
		}
		base := []string{web, both, strings.NewReplacer("apps/v1, kind: Deployment", "v1, kind: Secret", "name: p", "name: q").Replace(one)}
		changes := [][]string{
			{gone(web)}, {one}, {cluster("m2", "a: b", "")}, {strings.Replace(web, "nginx:1", "redis:1", 1)},
			{policy("q", "app: none", "m2", "")}, {overriding(kind(), "zz", deployments, "", `argsOverrider: [{containerName: c, operator: remove, value: [redis]}]`)},
		}
		for guess := range 2 {
			changes = append(changes, []string{valueOf(guess).Replace(overriding(kind(), pick(random, "a", "zz"), deployments, "", written))},
				[]string{valueOf(guess).Replace(overriding(kind(), "zz", secrets, "", intoSecret))})
		}

		answers := func(value int) (texts []string) {
			documents := slices.Clone(base)
			for _, document := range hidden {
				documents = append(documents, valueOf(value).Replace(document))
			}
			w := newWorld(t, mode, documents...)
			for _, result := range w.views.Results() {
				texts = append(texts, w.text(result.View))
			}
			lost, err := drill.Run(t.Context(), w.views, prism.DrillSpec{Each: drill.EachCluster}, nil)
			w.Expect(err).NotTo(HaveOccurred())
			texts = append(texts, w.text(w.views.Matches()), w.text(w.views.ManifestsOf(w.views.Result(webKey), "", may)), w.text(lost))
			// The webhook's warnings are made from the last two.
			for _, w.options = range []preview.Options{{May: may}, {May: may, WithoutManifests: true}, {LossesOnly: true, WithoutManifests: true}} {
				for _, change := range changes {
					texts = append(texts, w.text(w.preview(change...)))
				}
			}
			return texts
		}
		first := answers(0)
		for i, text := range answers(1 + int(seed%2)) {
			NewWithT(t).Expect(text).To(Equal(first[i]), "seed %d, answer %d, with %s", seed, i, hidden[1])
		}
	}
}

func TestAWithheldOverrideLeavesAnOrdinaryPreviewWhole(t *testing.T) {
	for _, written := range overriders {
		w := newWorld(t, prism.ModeObserve, web, one, valueOf(1).Replace(overriding("ClusterOverridePolicy", "platform", "{apiVersion: apps/v1, kind: Deployment}", "", written)))
		w.options.May = tenant
		w.Expect(w.preview(policy("p", "app: web", "m1", "priority: 1"))).To(HaveField("Verdict", prism.VerdictPass), written)
		scaled := w.preview(deployment("web", "app: web", 3))
		w.Expect(scaled.Gaps).To(BeEmpty(), written)
		w.Expect(scaled.Objects[0].Manifests[0].Differences).To(ConsistOf(prism.Difference{Path: "/spec/replicas", Before: "2", After: "3"}), written)
		w.Expect(w.preview(deployment("new", "app: web", 1)).Summary.FindingsIntroduced).To(
			Equal(newWorld(t, prism.ModeObserve, web, one).preview(deployment("new", "app: web", 1)).Summary.FindingsIntroduced), written)
	}
}
