package match

import (
	"fmt"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

const maxNearMisses = 5

var specificities = map[util.ImplicitPriority]string{
	util.PriorityMatchName: "name", util.PriorityMatchLabelSelector: "label", util.PriorityMatchAll: "kind alone",
}

// Contenders explains how each policy that selects the object fared, the winner first.
func (c *Choice) Contenders() []prism.Candidate {
	var candidates []prism.Candidate
	for i := range c.Fits {
		fit := &c.Fits[i]
		candidate := prism.Candidate{Policy: fit.Policy.Ref(), Outcome: prism.OutcomeLost}
		if fit == c.Winner && !c.StaleClaim {
			candidate.Outcome = prism.OutcomeWon
			candidate.Rule, candidate.Message = c.whyWon()
			candidates = slices.Insert(candidates, 0, candidate)
			continue
		}
		candidate.Rule, candidate.Message = c.whyLost(fit)
		candidates = append(candidates, candidate)
	}
	return candidates
}

// NearMisses explains the first few policies that nearly select the object.
func (c *Choice) NearMisses() (candidates []prism.Candidate) {
	for _, miss := range c.Misses[:min(len(c.Misses), maxNearMisses)] {
		candidates = append(candidates, prism.Candidate{Policy: miss.Policy.Ref(), Outcome: prism.OutcomeNearMiss, Rule: miss.Field, Message: fmt.Sprintf("resourceSelectors[%d] %s", miss.Selector, miss.Message)})
	}
	return candidates
}

func (c *Choice) whyWon() (rule, message string) {
	switch {
	case c.Preempts:
		return "Preemption", fmt.Sprintf("preempts %s", c.Claimant.Key)
	case c.Winner != c.Fresh:
		return "Claim", "claimed the object first, and claims stick"
	case len(c.Fits) == 1:
		return "OnlyCandidate", "is the only policy that selects the object"
	}
	return outranks(c.Fits[0], c.Fits[1])
}

func (c *Choice) whyLost(fit *Fit) (rule, message string) {
	switch {
	case c.Skipped != "":
		return "Skipped", "Karmada skips the object"
	case fit.Policy.Terminating:
		return RuleTerminating, "is being deleted"
	case c.StaleClaim:
		return "Claim", fmt.Sprintf("the object still carries the claim of %s", c.Claim.Policy)
	}
	if order, _ := rank(*c.Winner, *fit); order > 0 {
		return "Claim", fmt.Sprintf("ranks higher, but %s claimed the object first", c.Winner.Policy.Key)
	}
	return outranks(*c.Winner, *fit)
}

func outranks(winner, loser Fit) (rule, message string) {
	_, rule = rank(winner, loser)
	w, l := winner.Policy, loser.Policy
	switch rule {
	case RuleTerminating:
		return rule, fmt.Sprintf("%s is being deleted", l.Name)
	case RuleConcrete:
		return rule, fmt.Sprintf("%s names the kind, which beats the wildcard of %s", w.Name, l.Name)
	case RuleNamespaced:
		return rule, fmt.Sprintf("%s is namespaced, which beats the cluster-wide %s", w.Name, l.Name)
	case RulePriority:
		return rule, fmt.Sprintf("priority %d of %s beats priority %d of %s", w.Priority(), w.Name, l.Priority(), l.Name)
	case RuleSpecificity:
		return rule, fmt.Sprintf("%s selects by %s, which beats %s selecting by %s", w.Name, specificities[winner.specificity()], l.Name, specificities[loser.specificity()])
	}
	return rule, fmt.Sprintf("all else is equal, and %s sorts before %s", w.Name, l.Name)
}

// judge returns the findings about a choice that has a holder.
func (c *Choice) judge(t *model.Meta, gates karmada.Gates) finding.List {
	var findings finding.List
	holder := c.Winner.Policy
	if c.Winner != c.Fresh {
		_, why := outranks(*c.Fresh, *c.Winner)
		findings = append(findings, finding.BetterPolicyExists.On(holder).With(c.Fresh.Policy).With(t).Says(
			"{object} holds the object because it claimed it first. {related} would win afresh: %s. %s", why, c.howToHandOver(gates)))
		if !c.Fresh.ByWildcard() && len(c.preemptionNeeds(gates)) == 0 {
			findings = append(findings, finding.PreemptionWaiting.On(c.Fresh.Policy).With(holder).With(t).Says(
				"{object} takes {related2} from {related} when karmada-controller-manager restarts, or when its own spec changes."))
		}
	}
	if c.Winner.ByWildcard() {
		return findings
	}
	for _, fit := range c.Fits {
		if !fit.ByWildcard() || fit.Policy.Terminating || fit.Policy.Namespace != "" {
			continue
		}
		if order, _ := rankAsStock(fit, *c.Winner); holder.Namespace != "" || order < 0 {
			findings = append(findings, finding.WildcardOutranked.On(holder).With(fit.Policy).With(t).Says(
				"{object} takes the object from the wildcard of {related}, as a concrete selector wins whatever the priorities. "+
					"If it belongs with the bundle, narrow %s.", holder.Name))
		}
	}
	return findings
}

func (c *Choice) howToHandOver(gates karmada.Gates) string {
	taker, holder := c.Fresh.Policy, c.Winner.Policy
	narrow := fmt.Sprintf("To hand over, narrow or delete %s", holder.Name)
	if c.Fresh.ByWildcard() {
		return narrow + "."
	}
	needs := c.preemptionNeeds(gates)
	if len(needs) == 0 {
		needs = append(needs, "any edit of the spec of "+taker.Name)
	}
	return fmt.Sprintf("%s, or use preemption, which needs %s.", narrow, strings.Join(needs, "; "))
}

// preemptionNeeds lists what the fresh winner lacks to preempt the holder.
func (c *Choice) preemptionNeeds(gates karmada.Gates) []string {
	taker, holder := c.Fresh.Policy, c.Winner.Policy
	var needs []string
	if !gates.Enabled(karmada.PolicyPreemption) {
		needs = append(needs, "the feature gate "+string(karmada.PolicyPreemption))
	}
	if taker.Propagation.Preemption != policyv1alpha1.PreemptAlways {
		needs = append(needs, "preemption: Always and a name in every selector of "+taker.Name)
	}
	if taker.Kind == holder.Kind && taker.Priority() <= holder.Priority() {
		needs = append(needs, fmt.Sprintf("a priority above %d", holder.Priority()))
	}
	return needs
}
