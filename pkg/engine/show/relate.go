package show

import (
	"iter"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Relation is how an object bears on one policy's PolicyMatch.
type Relation struct {
	Policy model.Key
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

// Lost reports whether another policy holds the object, which has this status.
func (r *Relation) Lost(status *prism.EffectiveBindingStatus) bool {
	return r.Selected && !r.Held && r.propagates() && status.Policy != nil && !r.Lingers
}

// Skipped reports whether Karmada leaves out the object, although the policy selects it.
func (r *Relation) Skipped(status *prism.EffectiveBindingStatus) bool {
	return r.Selected && (status.State == prism.StateSkipped || status.State == prism.StateControlPlane)
}

// Failed reports whether the object's failure counts against the policy. An override is innocent if the object fails
// only for another policy's fault.
func (r *Relation) Failed(status *prism.EffectiveBindingStatus) bool {
	if !r.Held || status.State != prism.StateBlocked && status.State != prism.StateFailed {
		return false
	}
	return r.propagates() || slices.ContainsFunc(status.Findings, func(f prism.Finding) bool {
		fault := model.KeyFor(f.Details.Object)
		return f.Severity == prism.SeverityError && (fault == r.Policy || fault.Group != policyv1alpha1.GroupName)
	})
}

func (r *Relation) propagates() bool {
	return r.Policy.Kind == karmada.KindPropagationPolicy || r.Policy.Kind == karmada.KindClusterPropagationPolicy
}

// Relations are all that an object contributes to PolicyMatches.
type Relations struct {
	// Own are sorted by policy. They leave out the Rivals, which are nil unless there are many.
	Own    []Relation
	Rivals *Rivals
}

// All yields every relation.
func (r Relations) All() iter.Seq[*Relation] {
	return func(yield func(*Relation) bool) {
		for _, list := range [][]Relation{r.Own, ptr.Deref(r.Rivals, Rivals{}).Relations} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// To returns those of sorted relations that are to one policy.
func To(policy model.Key, relations []Relation) []Relation {
	first, _ := slices.BinarySearchFunc(relations, policy, func(r Relation, key model.Key) int { return r.Policy.Compare(key) })
	end := first
	for end < len(relations) && relations[end].Policy == policy {
		end++
	}
	return relations[first:end]
}

func sortRelations(relations []Relation) {
	slices.SortStableFunc(relations, func(a, b Relation) int { return a.Policy.Compare(b.Policy) })
}

// relate says how the object bears on each policy near it. shared may be nil.
func relate(in Input, shared *contest) Relations {
	var relations []Relation
	to := func(policy model.Key) *Relation {
		i := slices.IndexFunc(relations, func(r Relation) bool { return r.Policy == policy })
		if i < 0 {
			i, relations = len(relations), append(relations, Relation{Policy: policy})
		}
		return &relations[i]
	}
	choice := in.Choice
	for _, fits := range [][]match.Fit{choice.Fits, choice.Overrides} {
		for _, fit := range fits {
			if shared == nil || fit.Policy.Override != nil || !isRival(choice, fit) {
				held := fit.Policy == choice.Holder()
				relations = append(relations, Relation{Policy: fit.Policy.Key, Selected: true, Selectors: fit.Selectors, Held: held})
			}
		}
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
		to(model.PolicyKey(choice.Claim.Policy)).Lingers = true
	}
	for _, miss := range choice.Misses {
		// A namespace's PolicyMatch must not tell which cluster-scoped objects exist.
		if miss.Field != "scope" {
			message := in.Subject.Key.String() + " nearly matches: the selector " + miss.Message
			relations = append(relations, Relation{Policy: miss.Policy.Key, Selectors: []int{miss.Selector}, NearMiss: message})
		}
	}
	sortRelations(relations)
	return Relations{Own: relations, Rivals: ptr.Deref(shared, contest{}).rivals}
}
