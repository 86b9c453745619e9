package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
)

// addBreaches gives the view of each PlacementRule the findings that it has on objects. No view is made from another,
// so the server cannot.
func addBreaches(ctx context.Context, answers *connect.Client, views []runtime.Object) error {
	for _, view := range views {
		rule, _ := view.(*prism.EffectiveBinding)
		if rule == nil || model.KeyFor(rule.Spec.Resource).GroupKind() != model.RuleKind {
			continue
		}
		asking, ofLists := connect.CollectGaps(ctx)
		objects, err := answers.Bindings(asking, connect.Filter{})
		if err != nil {
			return fmt.Errorf("a rule is judged by the objects of all namespaces: %w", err)
		}
		status := &rule.Status
		for i := range objects {
			for _, f := range objects[i].Status.Findings {
				if f.Details != nil && f.Details.Object == rule.Spec.Resource && objects[i].Spec.Resource != rule.Spec.Resource {
					status.Findings = append(status.Findings, f)
				}
			}
		}
		slices.SortStableFunc(status.Findings, func(a, b prism.Finding) int {
			return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
		})
		status.Gaps = verdict.Merge(status.Gaps, ofLists(), verdict.OnOutcomes(nil, objects))
		for _, gap := range status.Gaps {
			status.Effects = append(status.Effects, "Could not tell: "+verdict.Describe(gap)+" "+gap.Remedy)
		}
		if len(status.Findings)+len(status.Gaps) == 0 {
			status.Effects = append(status.Effects, "It holds: nothing violates it, or puts it at risk")
		}
	}
	return nil
}
