package match

import (
	"cmp"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Choice is the outcome of policy selection for one object.
type Choice struct {
	// Fits are the propagation policies that select it, best first.
	Fits []Fit
	// Overrides are the override policies that select it.
	Overrides []Fit
	Misses    []Miss
	// Skipped says why no policy can take the object.
	Skipped string
	// Winner holds the object, or will once the due writes are made.
	Winner *Fit
	// Fresh would win if nothing had claimed the object.
	Fresh *Fit
	// Claim is the claim on the template, and Claimant the policy of that name.
	Claim    *karmada.Claim
	Claimant *model.Policy
	// StaleClaim is set when the claim's policy is gone, going, or no longer
	// selects the object. Nothing else happens until the claim is released.
	StaleClaim bool
	// Successor would win once a stale claim is released.
	Successor *Fit
	// OldVersion is set when Winner selects the object only at the version that its binding names.
	OldVersion bool
	// Preempts is set when Winner takes the object from Claimant.
	Preempts bool
	Findings finding.List
}

// ByWildcard reports whether only wildcard selectors match.
func (f Fit) ByWildcard() bool { return f.Concrete == 0 }

func (f Fit) specificity() util.ImplicitPriority { return cmp.Or(f.Concrete, f.Wildcard) }

// Rules that order policies, strongest first.
const (
	RuleTerminating = "Terminating"
	RuleConcrete    = "Concrete"
	RuleNamespaced  = "Namespaced"
	RulePriority    = "Priority"
	RuleSpecificity = "Specificity"
	RuleNameOrder   = "NameOrder"
)

// rank is negative if a beats b, and names the rule that decides.
func rank(a, b Fit) (int, string) {
	if order := falseFirst(a.Policy.Terminating, b.Policy.Terminating); order != 0 {
		return order, RuleTerminating
	}
	if order := falseFirst(a.ByWildcard(), b.ByWildcard()); order != 0 {
		return order, RuleConcrete
	}
	return rankAsStock(a, b)
}

func rankAsStock(a, b Fit) (int, string) {
	if order := falseFirst(a.Policy.Namespace == "", b.Policy.Namespace == ""); order != 0 {
		return order, RuleNamespaced
	}
	if order := cmp.Compare(b.Policy.Priority(), a.Policy.Priority()); order != 0 {
		return order, RulePriority
	}
	if order := cmp.Compare(b.specificity(), a.specificity()); order != 0 {
		return order, RuleSpecificity
	}
	return cmp.Compare(a.Policy.Name, b.Policy.Name), RuleNameOrder
}

func byRank(a, b Fit) int {
	order, _ := rank(a, b)
	return order
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// Choose selects the policy for a template. binding is its binding, or nil;
// a wildcard's claim is recorded there and not on the template.
func Choose(r *store.Reader, settings karmada.Settings, t *model.Meta, binding *model.Binding) Choice {
	var c Choice
	for _, p := range r.PoliciesNear(t.Key, t.Labels) {
		switch fit := FitOf(p, t); {
		case !fit.Matches():
			c.Misses = append(c.Misses, misses(r, p, t)...)
		case p.Override != nil:
			c.Overrides = append(c.Overrides, fit)
		default:
			c.Fits = append(c.Fits, fit)
		}
	}
	skipped, wildcardsReach := whySkipped(settings, t)
	if skipped != "" {
		// An object that Karmada took before the flag changed is not a wildcard's to take or drop.
		wildcards := binding.ManagedByPrism() || slices.ContainsFunc(c.Fits, func(f Fit) bool { return f.Wildcard > 0 })
		if !wildcardsReach || !wildcards || t.Claim() != nil {
			c.Skipped = skipped
			return c
		}
		// Karmada's detector does not look here, so only wildcards count.
		c.Fits = slices.DeleteFunc(c.Fits, func(f Fit) bool { return f.Wildcard == 0 })
		for i := range c.Fits {
			c.Fits[i].Concrete = 0
		}
	}
	slices.SortFunc(c.Fits, byRank)
	if len(c.Fits) > 0 && !c.Fits[0].Policy.Terminating {
		c.Fresh = &c.Fits[0]
	}
	c.Winner = c.Fresh
	c.Claim = t.Claim()
	if c.Claim != nil {
		c.Claimant = r.Policy(model.PolicyKey(c.Claim.Policy))
		c.honourClaim(settings.Gates)
	} else if record := binding.Record(); record != nil && c.Fresh != nil && c.Fresh.ByWildcard() {
		if held := c.find(func(f Fit) bool { return f.Policy.Made(record) }); held != nil {
			c.Winner = held
		}
	}
	return c
}

func (c *Choice) find(wanted func(Fit) bool) *Fit {
	if i := slices.IndexFunc(c.Fits, func(f Fit) bool { return !f.Policy.Terminating && wanted(f) }); i >= 0 {
		return &c.Fits[i]
	}
	return nil
}

func (c *Choice) honourClaim(gates karmada.Gates) {
	if c.Claimant != nil && gates.Enabled(karmada.PolicyPreemption) {
		if taker := c.find(func(f Fit) bool { return !f.ByWildcard() && preempts(f.Policy, c.Claimant) }); taker != nil {
			c.Winner, c.Preempts = taker, true
			return
		}
	}
	if held := c.find(func(f Fit) bool { return f.Policy == c.Claimant && !f.ByWildcard() }); held != nil {
		c.Winner = held
		return
	}
	c.StaleClaim = true
}

func preempts(taker, holder *model.Policy) bool {
	if taker.Propagation.Preemption != policyv1alpha1.PreemptAlways {
		return false
	}
	if taker.Kind != holder.Kind {
		return taker.Namespace != ""
	}
	// Karmada looks when the taker changes, or when the holder falls past it.
	fellPast := taker.Propagation.Priority != nil && taker.Priority() < holder.FormerPriority
	return taker.Priority() > holder.Priority() && (taker.ChangedAt >= holder.ChangedAt || fellPast)
}

// MissingOverrides returns the dependentOverrides of a policy that do not exist.
func MissingOverrides(r *store.Reader, p *model.Policy) []model.Key {
	var missing []model.Key
	for _, name := range p.Propagation.DependentOverrides {
		key := model.Key{Group: p.Group, Kind: karmada.KindOverridePolicy, Namespace: p.Namespace, Name: name}
		if p.Namespace == "" {
			key.Kind = karmada.KindClusterOverridePolicy
		}
		if r.Policy(key) == nil {
			missing = append(missing, key)
		}
	}
	return missing
}
