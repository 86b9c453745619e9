package model

import (
	"github.com/karmada-io/karmada/pkg/util"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Ref names the policy in the API.
func (p *Policy) Ref() prism.PolicyReference {
	return prism.PolicyReference{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name}
}

// ID returns a propagation policy's permanent ID.
func (p *Policy) ID() string { return p.Labels.Get(karmada.PolicyIDLabel(p.Namespace)) }

// Priority returns a propagation policy's explicit priority.
func (p *Policy) Priority() int32 {
	if p.Propagation == nil {
		return 0
	}
	return p.Propagation.ExplicitPriority()
}

// Lazy reports whether a propagation policy's changes wait for an edit of the template.
func (p *Policy) Lazy() bool {
	return p != nil && util.IsLazyActivationEnabled(p.Propagation.ActivationPreference)
}

// NewClaim returns the mark that a propagation policy puts on what it holds.
func (p *Policy) NewClaim() *karmada.Claim { return &karmada.Claim{Policy: p.Ref(), ID: p.ID()} }

// Made reports whether a claim is the policy's, and not that of an earlier one
// with its name. Either may be nil.
func (p *Policy) Made(claim *karmada.Claim) bool {
	return p != nil && claim != nil && claim.Policy == p.Ref() && claim.ID == p.ID()
}
