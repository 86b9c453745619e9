package rules

import (
	"fmt"
	"slices"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Gaps says what keeps rules from being judged. A control plane that does not serve the kind has none to judge.
func Gaps(r *store.Reader) (gaps []prism.Gap) {
	add := func(remedy, format string, args ...any) {
		gaps = append(gaps, prism.Gap{Reason: prism.GapRulesUnjudged, Message: fmt.Sprintf(format, args...), Remedy: remedy})
	}
	kind, served := r.Kind(model.RuleKind)
	if served && !kind.Synced || slices.Contains(r.Undiscovered(), model.RuleKind.Group) {
		add(finding.KindUnknown.Fix, "Prism has no complete list of the PlacementRules.")
	}
	if refused := r.Refused(store.RangeOf(model.RuleKind, "")); len(refused) > 0 {
		add("Apply artifacts/deploy/karmada/placement-rules.yaml, which lets everyone read them.",
			"%s.", finding.Unread(refused))
	}
	for _, unread := range r.Unread() {
		if unread.Key.GroupKind() == model.RuleKind {
			add(unread.Gap.Remedy, "%s", unread.Gap.Message)
		}
	}
	for _, rule := range r.Rules() {
		if faults := rule.Rule.Faults; len(faults) > 0 {
			add("Correct it.", "%s judges nothing, as %s is malformed.", rule.Key, faults[0].Field)
		} else if r.AssumesClusters() {
			add("Add the output of kubectl get clusters -o yaml.",
				"The files hold no Cluster, so it is not known whether %s holds.", rule.Key)
		}
	}
	return gaps
}
