package memo_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Objects share what is said of many rivals. Each answer is held against a plain count,
// and each PolicyMatch against one made from all objects.
func TestManyRivalsAreCountedRightlyThroughChanges(t *testing.T) {
	const (
		objects, policies = 90, 30
		rival             = `{"apiVersion":"policy.karmada.io/v1alpha1","kind":"PropagationPolicy","metadata":{"namespace":"ns","name":"p%02d"},
			"spec":{"priority":%d,"resourceSelectors":[{"apiVersion":"v1","kind":"Service",
			"labelSelector":{"matchExpressions":[{"key":"tier","operator":"NotIn","values":["t%d"]}]}}]}}`
		tiered = `{"apiVersion":"v1","kind":"Service","metadata":{"namespace":"ns","name":"s%02d","labels":{"tier":"t%d"}}}`
	)
	g, random, empty := NewWithT(t), rand.New(rand.NewPCG(1, 2)), store.New()
	empty.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "Service"}, Version: "v1", Resource: "services", Namespaced: true, Synced: true})
	v := memo.New(&engine.Engine{Interpreter: interpreter.Offline(nil)}, empty)
	tiers, excluded, priorities := map[string]int{}, map[string]int{}, map[string]int{}
	for range 300 {
		switch i, tier := random.IntN(policies), random.IntN(3); random.IntN(8) {
		case 0:
			name := fmt.Sprintf("p%02d", i)
			delete(excluded, name)
			v.Update(func(s *store.Store) {
				s.Delete(model.KeyOf("policy.karmada.io/v1alpha1", "PropagationPolicy", "ns", name))
			})
		case 1, 2, 3, 4:
			i, tier = random.IntN(objects), tier/2
			tiers[fmt.Sprintf("s%02d", i)] = tier
			put(g, v, tiered, i, tier)
		default:
			name := fmt.Sprintf("p%02d", i)
			excluded[name], priorities[name] = tier, random.IntN(3)
			put(g, v, rival, i, priorities[name], tier)
		}

		matched, held := map[string]int32{}, map[string]int32{}
		results := v.Results()
		for _, result := range results {
			var want, got []string
			for _, name := range slices.Sorted(maps.Keys(excluded)) {
				if excluded[name] != tiers[result.Key.Name] {
					want = append(want, name)
					matched[name]++
				}
			}
			slices.SortStableFunc(want, func(a, b string) int { return priorities[b] - priorities[a] })
			for _, candidate := range result.View.Status.Candidates {
				got = append(got, candidate.Policy.Name)
				if candidate.Outcome == prism.OutcomeWon {
					held[candidate.Policy.Name]++
				}
			}
			g.Expect(got).To(Equal(want), result.Key.Name)
		}
		g.Expect(v.Matches()).To(HaveLen(len(excluded)))
		for _, match := range v.Matches() {
			name, s := match.Spec.Policy.Name, match.Status
			g.Expect([]int32{s.Matched, s.Held, s.Lost}).To(Equal([]int32{matched[name], held[name], matched[name] - held[name]}), name)
			whole := func(r *store.Reader) {
				g.Expect(match).To(Equal(v.Engine().Summarize(r, model.PolicyKey(match.Spec.Policy), results, 0, false)))
			}
			v.Read(whole)
		}
	}
	g.Expect(v.Results()).To(HaveEach(HaveField("Relations.Rivals", Not(BeNil()))))
	g.Expect(v.Matches()).To(ContainElement(HaveField("Status.Lost", BeNumerically(">", 40))))
}
