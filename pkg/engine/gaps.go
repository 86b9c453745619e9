package engine

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// The stages take what their store lacks for absent. The code here takes
// back what they conclude from that, if the store is partial.

// decidingKinds are the templates whose absence changes the outcome for another object.
var decidingKinds = []schema.GroupKind{{Group: "scheduling.k8s.io", Kind: "PriorityClass"}, model.CRDKind}

// Undecided reports whether the outcome depends on something that could not be read.
// The result then has no copies and no writes, and its view only what Karmada has recorded.
func (r *Result) Undecided() bool {
	return slices.ContainsFunc(r.Gaps, func(gap store.Gap) bool {
		_, isInput := karmada.InputKindOf(gap.GroupKind())
		return isInput || gap.Key == r.Key || slices.Contains(decidingKinds, gap.GroupKind())
	})
}

// withGaps returns the result less all that rests on its gaps, or on further ones.
func (r *Result) withGaps(further []store.Gap) *Result {
	if len(r.Gaps)+len(further) == 0 {
		return r
	}
	known := *r
	known.Gaps, known.assumed = slices.Concat(r.Gaps, further), r
	if known.Undecided() {
		known.Desired, known.Writes, known.Notices, known.Copies = r.Binding, nil, nil, nil
	}
	switch {
	case r.View == nil:
	case known.Undecided():
		known.View = show.Recorded(r.View, r.basis.Source, r.Binding, known.Gaps)
	default:
		known.View = show.NotingGaps(r.View, r.basis.Source, known.Gaps)
	}
	return &known
}

// needSelected records that a PolicyMatch depends on all objects that its policy could select.
func needSelected(r *store.Reader, skips karmada.Skips, p *model.Policy) {
	if !r.Partial() {
		return
	}
	for _, kind := range r.Kinds() {
		for i := range p.Selectors {
			s := &p.Selectors[i]
			covers := s.Wildcard && match.Covers(s, kind) || s.GroupVersionKind().GroupKind() == kind.GroupKind
			if !covers || skips.API(kind.WithVersion(kind.Version)) != "" {
				continue
			}
			r.Need(store.RangeOf(kind.GroupKind, cmp.Or(p.Namespace, s.Namespace)))
		}
	}
}

// SummaryGaps returns what could not be read for a PolicyMatch that was just made with r from these results.
func SummaryGaps(r *store.Reader, results []*Result) []store.Gap {
	if !r.Partial() {
		return nil
	}
	gaps := sets.New(r.Gaps()...)
	for _, result := range results {
		undecided := result.Undecided()
		for _, gap := range result.Gaps {
			if undecided || gap.Cause == "" {
				gaps.Insert(gap)
			}
		}
	}
	return gaps.UnsortedList()
}

func summaryWithGaps(r *store.Reader, p *model.Policy, summary *prism.PolicyMatch, results []*Result) *prism.PolicyMatch {
	if gaps := SummaryGaps(r, results); len(gaps) > 0 {
		return show.PartialMatch(summary, p, gaps)
	}
	return summary
}
