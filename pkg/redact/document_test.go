package redact

import (
	"bytes"
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
)

func TestASecretShowsOnlyWhatIsKnownToBeSafe(t *testing.T) {
	d := parse([]byte(`{"type":"Opaque","immutable":true,"pin":1234,"data":{"a":"eA=="},"stringData":"x","metadata":{
		"name":"s","generation":9007199254740993,"labels":{"app":"web"},"other":["x"],
		"annotations":{"openshift.io/token-secret.value":"x","helm.sh/resource-policy":"keep"}}}`))
	d.maskSecret()
	g := NewWithT(t)
	g.Expect(d.JSON()).To(MatchJSON(`{"type":"Opaque","immutable":true,"pin":"***",
		"data":{"a":"***"},"stringData":"***",
		"metadata":{"name":"s","generation":9007199254740993,"labels":{"app":"web"},"other":["***"],
		"annotations":{"openshift.io/token-secret.value":"***","helm.sh/resource-policy":"keep"}}}`))
	g.Expect(string(d.JSON())).To(ContainSubstring("9007199254740993"))
}

func TestAMaskedChangeShows(t *testing.T) {
	before, after := parse([]byte(`{"data":{"a":"1","b":"2"}}`)), parse([]byte(`{"data":{"a":"1","b":"3","c":"4"}}`))
	before.maskSecret()
	after.maskSecret()
	NewWithT(t).Expect(Compare(before, after)).To(Equal([]prism.Difference{
		{Path: "/data/b", Before: `"*** (before)"`, After: `"*** (after)"`}, {Path: "/data/c", After: `"***"`},
	}))
}

func tree(depth int) *rapid.Generator[any] {
	leaf := rapid.SampledFrom([]any{"x", "y", 1, true})
	if depth == 0 {
		return leaf
	}
	return rapid.OneOf(leaf, rapid.SliceOfN(tree(depth-1), 0, 2).AsAny(),
		rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), tree(depth-1), 0, 2).AsAny())
}

func TestMaskingKeepsThePathsThatDiffer(t *testing.T) {
	paths := func(differences []prism.Difference) (paths []string) {
		for _, d := range differences {
			paths = append(paths, d.Path)
		}
		return paths
	}
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		draw := func(label string) []byte {
			data, err := json.Marshal(map[string]any{"spec": tree(2).Draw(t, label)})
			g.Expect(err).NotTo(HaveOccurred())
			return data
		}
		left, right := draw("before"), draw("after")
		before, after := parse(left), parse(right)
		before.maskUnlike(parse(draw("known before")).root)
		after.maskUnlike(nil)
		g.Expect(paths(Compare(before, after))).To(Equal(paths(jsondiff.Diff(left, right))))
		g.Expect(string(after.JSON())).NotTo(MatchRegexp(`"x"|"y"|1|true`))
	})
}

func TestOnlyAManifestWithAMaskCannotBeApplied(t *testing.T) {
	g := NewWithT(t)
	const plain = `{"metadata":{"name":"c"},"data":{"stars":"***","image":"nginx"}}`
	g.Expect(parse([]byte(plain)).Final()).To(MatchJSON(plain))

	masked := parse([]byte(plain))
	masked.maskUnlike(parse([]byte(`{"metadata":{"name":"c"},"data":{"stars":"***"}}`)).root)
	g.Expect(masked.Final()).To(MatchJSON(`{"metadata":{"name":"c","labels":{"karmada-prism.io/masked":"***"}},"data":{"stars":"***","image":"***"}}`))
	g.Expect(parse([]byte(`{"metadata":{"labels":{"a":"b"}},"file":"a: *** (override 1)"}`)).Final()).
		To(MatchJSON(`{"metadata":{"labels":{"a":"b","karmada-prism.io/masked":"***"}},"file":"a: *** (override 1)"}`))
	g.Expect(WithoutMaskedLabel(masked.Final())).To(MatchJSON(`{"metadata":{"name":"c","labels":{}},"data":{"stars":"***","image":"***"}}`))

	for manifest, labelled := range map[string]bool{
		`{"kind":"Secret","metadata":{"name":"s"},"data":{"k":"YQ=="}}`:     false,
		`{"kind":"ConfigMap","metadata":{"name":"s"},"data":{"k":"YQ=="}}`:  true,
		`{"kind":"Secret","metadata":{"name":"s","annotations":{"a":"b"}}}`: true,
	} {
		secret := parse([]byte(manifest))
		secret.maskSecret()
		g.Expect(bytes.Contains(secret.Final(), []byte(prism.MaskedLabel))).To(Equal(labelled), manifest)
	}
	g.Expect(validation.IsValidLabelValue(Masked)).NotTo(BeEmpty())
}
