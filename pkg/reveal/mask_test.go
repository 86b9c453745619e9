package reveal

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/compare"
)

func TestMaskSecret(t *testing.T) {
	g := NewWithT(t)
	masked := MaskSecret([]byte(`{"type":"Opaque","size":9007199254740993,"data":{"a":"eA=="},"stringData":"x",
		"metadata":{"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"x","note":"y"}}}`))
	g.Expect(string(masked)).To(Equal(`{"data":{"a":"***"},"metadata":{"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"***","note":"y"}},"size":9007199254740993,"stringData":"***","type":"Opaque"}`))
	g.Expect(MaskSecret(masked)).To(Equal(masked))
	g.Expect(MaskSecret([]byte(`"x"`))).To(BeNil())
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
	return rapid.OneOf(leaf, rapid.SliceOfN(tree(depth-1), 0, 2).AsAny(), rapid.MapOfN(rapid.SampledFrom([]string{"a", "b"}), tree(depth-1), 0, 2).AsAny())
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
		maskUnlike(before.root, parse(draw("known before")).root)
		maskUnlike(after.root, nil)
		g.Expect(paths(Compare(before, after))).To(Equal(paths(compare.Diff(left, right))))
		g.Expect(string(after.JSON())).NotTo(MatchRegexp(`"x"|"y"|1|true`))
	})
}
