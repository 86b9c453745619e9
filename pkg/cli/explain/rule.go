package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/karmada-prism/prism/pkg/engine/report"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// addBreaches gives the view of each PlacementRule the findings that it has on objects. No view is made from another,
// so the view lacks them.
func addBreaches(ctx context.Context, answers *connect.Client, views []runtime.Object) error {
	for _, view := range views {
		rule, _ := view.(*prism.EffectiveBinding)
		if rule == nil || !report.IsRule(rule.Spec.Resource) {
			continue
		}
		asking, ofLists := connect.CollectGaps(ctx)
		objects, err := answers.Bindings(asking, connect.Filter{})
		if err != nil {
			return fmt.Errorf("a rule is judged by the objects of all namespaces: %w", err)
		}
		status := &rule.Status
		breaches, gaps := (&report.Views{Bindings: objects, Gaps: ofLists()}).Breaches()
		for _, breach := range breaches[rule.Spec.Resource] {
			status.Findings = append(status.Findings, breach.Finding)
		}
		slices.SortStableFunc(status.Findings, func(a, b prism.Finding) int {
			return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
		})
		status.Gaps = verdict.Merge(status.Gaps, gaps)
		for _, gap := range status.Gaps {
			status.Effects = append(status.Effects, "Could not tell: "+verdict.Describe(gap)+" "+gap.Remedy)
		}
		if len(status.Findings)+len(status.Gaps) == 0 {
			status.Effects = append(status.Effects, "It holds: nothing violates it, or puts it at risk")
		}
	}
	return nil
}
