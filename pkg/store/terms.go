package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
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

func objectTerms(key model.Key, objectLabels entries.Set) (terms []Topic) {
	scopes := []string{""}
	if key.Namespace == "" {
		terms = append(terms, term(everyNamespace, key.Kind, key.Name))
	} else {
		scopes = append(scopes, key.Namespace)
	}
	for _, scope := range scopes {
		terms = append(terms, term(scope, "name", key.Name), term(scope, "kind", key.Kind), term(scope, "kind", "*"))
		for k, v := range objectLabels.All() {
			terms = append(terms, term(scope, "label", k+"="+v))
		}
	}
	return terms
}

// PoliciesNear returns the policies that may select an object, or nearly select it. The cost does not grow with
// unrelated policies.
func (r *Reader) PoliciesNear(key model.Key, objectLabels entries.Set) []*model.Policy {
	r.Need(PolicyRanges(key.Namespace)...)
	return list[*model.Policy](r, objectTerms(key, objectLabels)...)
}
