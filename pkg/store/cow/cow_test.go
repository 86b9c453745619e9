package cow_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/store/cow"
)

// twin is each collection beside a plain map that is copied whole.
type twin struct {
	entries     cow.Map[int, int]
	slots       cow.Slots[int]
	wantEntries map[int]int
	wantSlots   map[int32]int
}

func TestClonesNeverSeeEachOthersWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	twins := []*twin{{wantEntries: map[int]int{}, wantSlots: map[int32]int{}}}
	for step := 1; step < 60_000; step++ {
		x, key := twins[random.IntN(len(twins))], random.IntN(3000)
		_, taken := x.wantSlots[int32(key)]
		switch action := random.IntN(3); {
		case step%5000 == 0:
			twins = append(twins, &twin{x.entries.Clone(), x.slots.Clone(), maps.Clone(x.wantEntries), maps.Clone(x.wantSlots)})
		case action == 0:
			x.entries.Delete(key)
			delete(x.wantEntries, key)
			if taken {
				x.slots.Remove(int32(key))
				delete(x.wantSlots, int32(key))
			}
		default:
			x.entries.Set(key, step)
			id := int32(key)
			if !taken {
				id = x.slots.Add()
			}
			x.wantEntries[key], x.wantSlots[id], *x.slots.Edit(id) = step, step, step
		}
	}
	g := NewWithT(t)
	for _, x := range twins {
		g.Expect(maps.Collect(x.entries.All())).To(Equal(x.wantEntries))
		g.Expect(x.entries.Len()).To(Equal(len(x.wantEntries)))
		for id := range x.slots.Len() {
			g.Expect(*x.slots.At(id)).To(Equal(x.wantSlots[id]))
		}
	}
}
