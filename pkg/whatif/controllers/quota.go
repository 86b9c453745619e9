package controllers

import (
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// MayBeOverQuota reports whether a simulation let a binding's change pass only because nothing told that quotas
// are enforced. next may be nil.
func MayBeOverQuota(after *memo.Views, old, next *model.Binding) (refused bool) {
	if next == nil || !after.Engine().Settings.AssumesGate(karmada.FederatedQuotaEnforcement) {
		return false
	}
	after.Read(func(r *store.Reader) { refused = quota.Refusal(r, old, next) != nil })
	return refused
}
