package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/model"
)

// everyNamespace is the scope in which a cluster-scoped object finds the
// namespaced policies that name it in vain.
const everyNamespace = "*"

// Terms are folded to lower case, so that a slip of case shows as a near miss.
func term(scope, field, value string) Topic {
	return topic("term", scope, field, strings.ToLower(value))
}

// policyTerms returns the terms under which a policy is indexed. Whatever it
// selects, or nearly selects, has one of them among its objectTerms.
func policyTerms(p *model.Policy) []Topic {
	if len(p.Selectors) == 0 {
		return []Topic{term(p.Namespace, "kind", "*")}
	}
	var terms []Topic
	for _, s := range p.Selectors {
		if s.Name != "" {
			terms = append(terms, term(p.Namespace, "name", s.Name))
			if p.Namespace != "" {
				terms = append(terms, term(everyNamespace, s.Kind, s.Name))
			}
			continue
		}
		// Only a selector with a name is a near miss in another namespace.
		scope := cmp.Or(p.Namespace, s.Namespace)
		switch {
		case s.Anchor != nil:
			for _, value := range s.Anchor.ValuesUnsorted() {
				terms = append(terms, term(scope, "label", s.Anchor.Key()+"="+value))
			}
		case model.IsAny(s.Kind):
			terms = append(terms, term(scope, "kind", "*"))
		default:
			terms = append(terms, term(scope, "kind", s.Kind))
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func objectTerms(key model.Key, objectLabels entries.Set, visit func(Topic)) {
	inScope := func(scope string) {
		visit(term(scope, "name", key.Name))
		visit(term(scope, "kind", key.Kind))
		visit(term(scope, "kind", "*"))
		for k, v := range objectLabels.All() {
			visit(term(scope, "label", k+"="+v))
		}
	}
	inScope("")
	if key.Namespace == "" {
		visit(term(everyNamespace, key.Kind, key.Name))
	} else {
		inScope(key.Namespace)
	}
}

// likelyRank orders policies as they mostly rank, which leaves little to sort for each object.
func likelyRank(a, b *model.Policy) int {
	if order := cmp.Or(strings.Compare(b.Namespace, a.Namespace), cmp.Compare(b.Priority(), a.Priority())); order != 0 {
		return order
	}
	return a.Compare(b.Key)
}

// fileByTerms moves an object that is a policy to its new terms, and returns those and the old ones.
func (s *Store) fileByTerms(id int32, old, object model.Object) (terms []Topic) {
	inOrder := func(id int32, p *model.Policy) int { return likelyRank(s.at(id).(*model.Policy), p) }
	// The lists are replaced and never changed, as clones of the store share them.
	if p, ok := old.(*model.Policy); ok {
		terms = policyTerms(p)
		for _, t := range terms {
			ids, _ := s.policies.Get(t)
			if i, _ := slices.BinarySearchFunc(ids, p, inOrder); len(ids) > 1 {
				s.policies.Set(t, slices.Concat(ids[:i], ids[i+1:]))
			} else {
				s.policies.Delete(t)
			}
		}
	}
	if p, ok := object.(*model.Policy); ok {
		for _, t := range policyTerms(p) {
			ids, _ := s.policies.Get(t)
			i, _ := slices.BinarySearchFunc(ids, p, inOrder)
			s.policies.Set(t, slices.Concat(ids[:i], []int32{id}, ids[i:]))
			terms = append(terms, t)
		}
	}
	return terms
}

// PoliciesNear returns the policies that may select an object, or nearly select
// it, in the order of likelyRank. The cost does not grow with unrelated policies.
func (r *Reader) PoliciesNear(key model.Key, objectLabels entries.Set) (near []*model.Policy) {
	r.needPolicies(key.Namespace)
	merged := false
	objectTerms(key, objectLabels, func(t Topic) {
		r.Note(t)
		ids, _ := r.store.policies.Get(t)
		merged = merged || len(ids) > 0 && len(near) > 0
		near = slices.Grow(near, len(ids))
		for _, id := range ids {
			near = append(near, r.store.at(id).(*model.Policy))
		}
	})
	if merged {
		slices.SortFunc(near, likelyRank)
	}
	return slices.Compact(near)
}
