package preview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// Tools apply the objects of a change one by one, and Karmada acts on each at once.

// step is one policy or Cluster, or a run of templates, which is applied or deleted.
type step struct {
	controllers.Change
	// key is empty for templates.
	key model.Key
}

func (s step) String() string {
	verb, what := "apply", "the templates"
	if len(s.Delete) > 0 {
		verb = "delete"
	}
	if s.key != (model.Key{}) {
		what = s.key.String()
	}
	return verb + " " + what
}

// places reports whether an object has a say in where others go.
func places(key model.Key) bool {
	return key == model.ClusterKey(key.Name) || key.Group == policyv1alpha1.GroupName && strings.HasSuffix(key.Kind, karmada.KindPropagationPolicy)
}

// steps returns the change in the order given: what is applied, and then what is deleted.
func (q *request) steps() (steps []step) {
	at := func(key model.Key, deletes bool) *step {
		if !places(key) {
			key = model.Key{}
		}
		if last := len(steps) - 1; last < 0 || steps[last].key != key || len(steps[last].Delete) > 0 != deletes {
			steps = append(steps, step{key: key})
		}
		return &steps[len(steps)-1]
	}
	for _, object := range q.apply {
		if key := object.Metadata().Key; q.changed[key] {
			s := at(key, false)
			s.Apply = append(s.Apply, object)
		}
	}
	for _, key := range q.delete {
		s := at(key, true)
		s.Delete = append(s.Delete, key)
	}
	return steps
}

// harm is what befalls an object in some order.
type harm struct {
	message string
	// leaves are the clusters that it is deleted from, and should stay in.
	leaves []string
}

// orderRisks says, of each object that fares otherwise in the order given, how it does and what order is safe.
func (c *comparison) orderRisks(ctx context.Context) (map[model.Key]harm, error) {
	given := c.steps()
	if c.LossesOnly || len(given) < 2 || !slices.ContainsFunc(given, func(s step) bool { return places(s.key) }) {
		return nil, nil
	}
	risks, err := c.play(ctx, given)
	if err != nil || len(risks) == 0 {
		return nil, err
	}
	advice := " Prism found no safe order: split the change, and preview each part."
	for _, order := range c.likelyOrders(given) {
		others, err := c.play(ctx, order)
		if err != nil {
			return nil, err
		}
		if len(others) == 0 {
			advice = " A safe order is to " + describeOrder(order) + "."
			break
		}
	}
	for key, h := range risks {
		risks[key] = harm{h.message + advice, h.leaves}
	}
	return risks, nil
}

func describeOrder(order []step) string {
	const shown = 20
	var names []string
	for _, s := range order {
		names = append(names, s.String())
	}
	if names = slices.Compact(names); len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("the other %d", len(names)-shown))
	}
	return strings.Join(names, ", then ")
}

// likelyOrders puts what takes objects before the objects, and lets a policy that holds objects go last.
func (c *comparison) likelyOrders(given []step) (orders [][]step) {
	holders := sets.New[model.Key]()
	for key := range c.evaluated {
		holders.Insert(footingOf(c.before.views.Result(key)).holder)
	}
	reversed := slices.Clone(given)
	slices.Reverse(reversed)
	for _, templates := range []int{3, 0} {
		rank := func(s step) int {
			switch deletes := len(s.Delete) > 0; {
			case !places(s.key):
				return templates
			case !deletes && !holders.Has(s.key):
				return 1
			case !deletes:
				return 2
			case !holders.Has(s.key):
				return 4
			}
			return 5
		}
		for _, order := range [][]step{given, reversed} {
			orders = append(orders, slices.SortedStableFunc(slices.Values(order), func(a, b step) int { return cmp.Compare(rank(a), rank(b)) }))
		}
	}
	return orders
}

// play makes the change step by step. It says what befalls each object that the change at once spares it.
func (c *comparison) play(ctx context.Context, order []step) (map[model.Key]harm, error) {
	e := *c.after.views.Engine()
	e.Renders = func(store.Subject) bool { return false }
	s := controllers.Fork(c.before.views, e)
	s.Apply(controllers.Change{Kinds: slices.Collect(maps.Values(c.kinds))})
	harms, reached := map[model.Key]harm{}, map[model.Key]*engine.Result{}
	for i, next := range order {
		s.InGrace = i < len(order)-1
		s.Apply(next.Change)
		if _, err := s.Converge(ctx); err != nil {
			return nil, err
		}
		for key, result := range s.Evaluated() {
			reached[key] = result
			before, after, now := footingOf(c.before.views.Result(key)), footingOf(c.after.views.Result(key)), footingOf(result)
			strays, lacks := now.clusters.Difference(before.clusters).Difference(after.clusters), before.clusters.Intersection(after.clusters).Difference(now.clusters)
			if detour := describeDetour(strays, lacks); detour != "" && len(harms[key].leaves) == 0 && (harms[key].message == "" || len(lacks) > 0) {
				harms[key] = harm{fmt.Sprintf("If the objects are applied one by one, it %s once you %s.", detour, next), sets.List(lacks)}
			}
		}
	}
	for key, result := range reached {
		if result != nil && result.AwaitsBody {
			delete(harms, key) // Without its body it is never bound.
		} else if end := footingOf(result); !end.equal(footingOf(c.after.views.Result(key))) {
			message := "If the objects are applied one by one, it ends in " + cmp.Or(words.Few(sets.List(end.clusters)), "no cluster")
			if end.holder != (model.Key{}) {
				message += ", held by " + end.holder.String()
			}
			harms[key] = harm{message + ".", harms[key].leaves}
		}
	}
	return harms, nil
}

func describeDetour(strays, lacks sets.Set[string]) string {
	var parts []string
	if len(strays) > 0 {
		parts = append(parts, "goes to "+words.Few(sets.List(strays)))
	}
	if len(lacks) > 0 {
		parts = append(parts, "is deleted from "+words.Few(sets.List(lacks)))
	}
	return strings.Join(parts, " and ")
}
