package match

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"

	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/model"
)

// Few is how many policies may be near an object before it pays to share what follows from them.
const Few = 8

// sifted are the policies near an object, by whether they select it. Objects may share them.
type sifted struct {
	// fits are ranked, and overrides and others are in the order of their keys.
	fits, overrides []Fit
	others          []*model.Policy
}

func sift(near []*model.Policy, t *model.Meta) (s sifted) {
	for _, p := range near {
		switch fit := FitOf(p, t); {
		case !fit.Matches():
			s.others = append(s.others, p)
		case p.Override != nil:
			s.overrides = append(s.overrides, fit)
		default:
			s.fits = append(s.fits, fit)
		}
	}
	slices.SortFunc(s.fits, byRank)
	slices.SortFunc(s.overrides, byKey)
	slices.SortFunc(s.others, func(a, b *model.Policy) int { return a.Compare(b.Key) })
	return s
}

// crowd is many policies that are near the same objects, with what their selectors look at.
type crowd struct {
	policies          []*model.Policy
	labels            sets.Set[string]
	names, namespaces bool
}

// crowdKey finds a crowd, which must then be compared.
type crowdKey struct {
	first, last *model.Policy
	policies    int
}

// likeness is equal for the objects that a crowd cannot tell apart.
type likeness struct {
	crowd           *crowd
	key             model.Key
	apiVersion      string
	labels          entries.Set
	openToWildcards bool
}

var recentCrowds, recentSiftings = lru.New(256), lru.New(256)

// siftShared is sift, made once for all the objects that many policies cannot tell apart.
func siftShared(near []*model.Policy, t *model.Meta) sifted {
	if len(near) <= Few {
		return sift(near, t)
	}
	c := crowdOf(near)
	like := likeness{
		crowd: c, key: t.Key, apiVersion: t.APIVersion, openToWildcards: OpenToWildcards(t),
		labels: t.Labels.Except(func(key, _ string) bool { return !c.labels.Has(key) }),
	}
	if !c.names {
		like.key.Name = ""
	}
	if !c.namespaces {
		like.key.Namespace = ""
	}
	if known, found := recentSiftings.Get(like); found {
		return known.(sifted)
	}
	s := sift(near, t)
	recentSiftings.Add(like, s)
	return s
}

func crowdOf(policies []*model.Policy) *crowd {
	key := crowdKey{policies[0], policies[len(policies)-1], len(policies)}
	if known, found := recentCrowds.Get(key); found && slices.Equal(known.(*crowd).policies, policies) {
		return known.(*crowd)
	}
	c := &crowd{policies: policies, labels: sets.New[string]()}
	for _, p := range policies {
		c.namespaces = c.namespaces || p.Namespace != ""
		for _, s := range p.Selectors {
			c.names, c.namespaces = c.names || s.Name != "", c.namespaces || s.Namespace != ""
			for _, requirement := range s.Requirements {
				c.labels.Insert(requirement.Key())
			}
		}
	}
	recentCrowds.Add(key, c)
	return c
}
