package redact

import (
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// Blame returns what the rules did to one manifest, as the caller may see it.
// A written path is in the manifest, so it shows no key that the manifest does
// not. A removed one may be a key that only an earlier rule knew.
func (v Viewer) Blame(rules []prism.RuleBlame) []prism.RuleBlame {
	shown := slices.Clone(rules)
	afterWithheld := false
	for i := range shown {
		rule := &shown[i]
		if !v.May.Allows(model.PolicyKey(rule.Policy)) {
			rule.Written, rule.Withheld, afterWithheld = nil, true, true
		}
		if afterWithheld {
			rule.Removed = nil
		}
	}
	return shown
}
