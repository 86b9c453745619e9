package show

import (
	"hash/maphash"
	"slices"

	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Rivals are the many policies that select an object and do not hold it. The objects
// with the same ones share them, or their cost would be that of objects times policies.
type Rivals struct {
	// ID is the same for equal Rivals.
	ID store.Topic
	// Relations are sorted by policy.
	Relations []Relation
}

// contest is what follows from the choice among many policies, whatever the object.
type contest struct {
	fits       []match.Fit
	candidates []prism.Candidate
	rivals     *Rivals
}

// contestKey is all that a contest depends on, if its fits are the same.
type contestKey struct {
	first, last, holder *model.Policy
	fits                int
	claim               karmada.Claim
	skipped, preempts   bool
}

// Contests remembers recent contests, so that objects share them. The nil value remembers none.
type Contests struct{ recent *lru.Cache }

// NewContests returns an empty memory, which is safe for concurrent use.
func NewContests() *Contests { return &Contests{lru.New(256)} }

// few is how many policies may select an object before it pays to share what follows from them.
const few = 8

// of returns nil if the choice is not worth sharing.
func (all *Contests) of(choice *match.Choice) *contest {
	fits := choice.Fits
	if all == nil || len(fits) <= few {
		return nil
	}
	key := contestKey{
		first: fits[0].Policy, last: fits[len(fits)-1].Policy, holder: choice.Holder(), fits: len(fits),
		claim: ptr.Deref(choice.Claim, karmada.Claim{}), skipped: choice.Skipped != "", preempts: choice.Preempts,
	}
	if known, found := all.recent.Get(key); found && slices.EqualFunc(known.(*contest).fits, fits, match.Fit.Equal) {
		return known.(*contest)
	}
	c := &contest{fits: fits, candidates: slices.Clip(choice.Contenders()), rivals: rivalsOf(choice)}
	all.recent.Add(key, c)
	return c
}

var rivalsSeed = maphash.MakeSeed()

func rivalsOf(choice *match.Choice) *Rivals {
	relations := make([]Relation, 0, len(choice.Fits))
	for _, fit := range choice.Fits {
		if isRival(choice, fit) {
			relations = append(relations, Relation{Policy: fit.Policy.Key, Selected: true, Selectors: fit.Selectors})
		}
	}
	sortRelations(relations)
	var id maphash.Hash
	id.SetSeed(rivalsSeed)
	for _, relation := range relations {
		maphash.WriteComparable(&id, relation.Policy)
		for _, selector := range relation.Selectors {
			maphash.WriteComparable(&id, selector)
		}
	}
	return &Rivals{ID: store.Topic(id.Sum64()), Relations: relations}
}

// isRival leaves out the policy of a stale claim too, as that one lingers.
func isRival(choice *match.Choice, fit match.Fit) bool {
	return fit.Policy != choice.Holder() && (!choice.StaleClaim || fit.Policy != choice.Claimant)
}

func candidatesOf(choice *match.Choice, shared *contest) []prism.Candidate {
	if shared == nil {
		return append(choice.Contenders(), choice.NearMisses()...)
	}
	return append(shared.candidates, choice.NearMisses()...)
}

// Sample picks from the objects that have the same Rivals those that a rival's PolicyMatch can show. It
// counts the others, which it has simply lost. views are in the order of the objects' keys.
func Sample(views []*prism.EffectiveBinding) (picked []int, lost int32) {
	listed, unsettled := 0, false
	for i, view := range views {
		s := &view.Status
		switch {
		case s.Policy == nil, s.State == prism.StateSkipped, s.State == prism.StateUnknown:
		case listed < MaxListedObjects:
			listed++
		case s.State != prism.StatePropagated && !unsettled:
			unsettled = true // One is enough to keep a policy from being called unused.
		default:
			lost++
			continue
		}
		picked = append(picked, i)
	}
	return picked, lost
}
