package entries

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASetBehavesLikeAMap(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "a", "b", "\x00\xff", strings.Repeat("k", 127), strings.Repeat("k", 128), strings.Repeat("é", 20_000)}
	pick := func() string { return texts[random.IntN(len(texts))] }
	set, want := Set{}, map[string]string{}
	for range 2000 {
		before, wantBefore := set, maps.Clone(want)
		switch key, value := pick(), pick(); random.IntN(3) {
		case 0:
			set, want[key] = set.With(key, value), value
		case 1:
			set = set.Without(key, value)
			delete(want, key)
			delete(want, value)
		default:
			other := map[string]string{key: value, value: key}
			set = set.Merged(Of(other))
			maps.Copy(want, other)
		}
		key := pick()
		_, has := want[key]
		g.Expect(set.Has(key)).To(Equal(has))
		g.Expect(set.Get(key)).To(Equal(want[key]))
		g.Expect(maps.Equal(set.Map(), want)).To(BeTrue())
		g.Expect(set).To(BeIdenticalTo(Of(want)))
		unchanged := set == before
		g.Expect(unchanged).To(Equal(maps.Equal(want, wantBefore)))
	}
}

func TestASetEncodesAsAnObject(t *testing.T) {
	g := NewWithT(t)
	g.Expect(json.Marshal(New(Entry{"b", "old"}, Entry{"a", `"`}, Entry{"b", ""}))).To(MatchJSON(`{"a":"\"","b":""}`))
	g.Expect(json.Marshal(Set{})).To(MatchJSON(`{}`))
}
