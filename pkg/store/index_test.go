package store_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/store"
)

func TestAnIndexBehavesAsASetAndItsClonesStayApart(t *testing.T) {
	const topic store.Topic = 1
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		index, want := &store.Index{}, sets.New[int32]()
		for range 30 {
			clone, cloned := index.Clone(), sets.List(want)
			if id := random.Int32N(4); random.IntN(2) == 0 {
				index.Add(topic, id)
				want.Insert(id)
			} else {
				index.Remove(topic, id)
				want.Delete(id)
			}
			if got := slices.Sorted(index.Get(topic)); !slices.Equal(got, sets.List(want)) {
				t.Fatalf("seed %d: the index has %v, want %v", seed, got, sets.List(want))
			}
			if got := slices.Sorted(clone.Get(topic)); !slices.Equal(got, cloned) {
				t.Fatalf("seed %d: the clone has %v, want %v", seed, got, cloned)
			}
		}
	}
}
