package drill

import (
	"slices"

	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// noteQuota tells of a quota that keeps an object from moving, or that may.
func (d *drill) noteQuota(after *memo.Views, old *engine.Result) {
	moved := after.Result(old.Key)
	findings := moved.Findings()
	if i := slices.IndexFunc(findings, finding.OneOf(finding.QuotaExceeded)); i >= 0 {
		d.refused = append(d.refused, old.Key.String()+" by "+model.KeyFor(findings[i].Details.Related[0]).String())
	}
	if moved != nil && controllers.MayBeOverQuota(after, old.Binding, moved.Binding) {
		d.doubts = append(d.doubts, finding.MayBeOverQuota.On(old.View.Spec.Resource))
	}
}
