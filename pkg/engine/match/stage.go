package match

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Match chooses the policy for a subject. Its Choice is empty if the template is
// gone or its kind has not been listed.
func Match(r *store.Reader, settings karmada.Settings, subject store.Subject) Choice {
	if subject.Template == nil || !subject.Listed {
		return Choice{}
	}
	t, binding := &subject.Template.Meta, subject.Binding()
	c := Choose(r, settings, t, binding)
	if earlier := choiceAtOldVersion(r, settings, t, binding, c); earlier != nil {
		return *earlier
	}
	if c.StaleClaim {
		released := *t
		released.SetClaim(nil)
		c.Successor = Choose(r, settings, &released, binding).Winner
	} else if c.Winner != nil {
		c.Findings = c.judge(t, settings.Gates)
	}
	return c
}

// choiceAtOldVersion covers a kind whose preferred version has moved on. The
// policy still means the object, so nothing may be released or cleaned up.
func choiceAtOldVersion(r *store.Reader, settings karmada.Settings, t *model.Meta, b *model.Binding, now Choice) *Choice {
	if b == nil || b.Spec.Resource.APIVersion == t.APIVersion || now.Holder() != nil {
		return nil
	}
	old := *t
	old.APIVersion = b.Spec.Resource.APIVersion
	c := Choose(r, settings, &old, b)
	if c.Holder() == nil {
		return nil
	}
	c.OldVersion = true
	facts := finding.SelectorVersionOutdated.On(c.Holder()).At("spec.resourceSelectors[%d]", c.Winner.Selectors[0]).With(t)
	c.Findings = finding.List{facts.Says("{object} selects {related} at %s, but the preferred version is now %s, "+
		"so edits no longer propagate. Change the selector's apiVersion.", old.APIVersion, t.APIVersion)}
	return &c
}

// Holder returns the policy that holds the object, or will once the due writes
// are made. It is nil while a stale claim is in the way.
func (c *Choice) Holder() *model.Policy {
	if c.Winner == nil || c.StaleClaim {
		return nil
	}
	return c.Winner.Policy
}

// ByWildcard reports whether the holder selects the object only by a wildcard.
func (c *Choice) ByWildcard() bool { return c.Holder() != nil && c.Winner.ByWildcard() }

// Next returns the holder, or else the policy that would take the object once its
// stale claim is released. It may be nil.
func (c *Choice) Next() *model.Policy {
	if c.Successor != nil {
		return c.Successor.Policy
	}
	return c.Holder()
}

// ClaimDefeatsSelector reports whether the claim is stale only because it is
// there. Releasing it would just make the same policy claim the object again.
func (c *Choice) ClaimDefeatsSelector() bool {
	return c.Successor != nil && !c.Successor.ByWildcard() && c.Successor.Policy.Made(c.Claim)
}

// ExcludesClaim reports whether a selector of a propagation policy stops
// matching any object that the policy claims.
func ExcludesClaim(p *model.Policy, s *model.Selector) bool {
	if p.Propagation == nil || s.Wildcard {
		return false
	}
	label := karmada.PolicyIDLabel(p.Namespace)
	return slices.ContainsFunc(s.Requirements, func(r labels.Requirement) bool {
		return r.Key() == label && r.Matches(labels.Set{}) && !r.Matches(labels.Set{label: p.ID()})
	})
}
