package report

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/state"
)

// Relation is how an object bears on one policy's PolicyMatch.
type Relation struct {
	Policy state.Key
	// Selected is set if the policy selects the object, by Selectors.
	Selected  bool
	Selectors []int
	// Held is set if the policy holds or changes it.
	Held bool
	// Lingers is set if a claim or a Work still shows the policy's hand.
	Lingers bool
	// NearMiss, if not empty, says how Selectors just fail to select it.
	NearMiss string
}

// relate says how the object bears on each policy near it.
func relate(in Input) []Relation {
	var relations []Relation
	to := func(policy state.Key) *Relation {
		i := slices.IndexFunc(relations, func(r Relation) bool { return r.Policy == policy })
		if i < 0 {
			i, relations = len(relations), append(relations, Relation{Policy: policy})
		}
		return &relations[i]
	}
	choice := in.Choice
	for _, fit := range slices.Concat(choice.Fits, choice.Overrides) {
		held := fit.Policy == choice.Holder()
		relations = append(relations, Relation{Policy: fit.Policy.Key, Selected: true, Selectors: fit.Selectors, Held: held})
	}
	for _, c := range in.Copies {
		if c.Variant == nil {
			continue
		}
		// An override may select the object only as a cluster-wide one left it.
		for _, step := range c.Variant.Steps {
			relation := to(step.Policy.Key)
			relation.Selected, relation.Held = true, true
		}
		// An override that lets go is not done until the Work has lost its changes.
		if len(c.Paths) > 0 {
			for _, key := range c.RecordedOverrides(in.Subject.Key, choice) {
				to(key).Lingers = true
			}
		}
	}
	if choice.StaleClaim {
		to(state.PolicyKey(choice.Claim.Policy)).Lingers = true
	}
	for _, miss := range choice.Misses {
		// A namespace's PolicyMatch must not tell which cluster-scoped objects exist.
		if miss.Field != "scope" {
			message := in.Subject.Key.String() + " nearly matches: the selector " + miss.Message
			relations = append(relations, Relation{Policy: miss.Policy.Key, Selectors: []int{miss.Selector}, NearMiss: message})
		}
	}
	return relations
}
