package place

import (
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/quota"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// QuotaRefusal returns the quota for which Karmada's webhook refuses a change of a binding, or nil. old may be nil.
func QuotaRefusal(r *store.Reader, settings karmada.Settings, old, next *model.Binding) *quota.Excess {
	if old == next || !settings.Gates.Enabled(karmada.FederatedQuotaEnforcement) {
		return nil
	}
	return quota.Refusal(r, old, next)
}

// scheduledTo returns a copy of a binding with other clusters.
func scheduledTo(b *model.Binding, clusters model.Shares) *model.Binding {
	next := *b
	next.Spec.Clusters = clusters
	return &next
}

func overQuota(object *model.Meta, p Placement) prism.Finding {
	outcome := "It goes to no cluster"
	if len(p.Clusters) > 0 {
		outcome = "Its binding stays as it is"
	}
	return finding.QuotaExceeded.On(object).With(p.Quota.Quota).Says(
		"{related} refuses {object}, as the workloads of the namespace would request more %s than it allows. %s. "+
			"Raise spec.overall of the quota, or lower the replicas or requests; Karmada keeps trying.",
		strings.Join(p.Quota.Resources, " and "), outcome)
}
