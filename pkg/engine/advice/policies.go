package advice

import (
	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

func ignoredOverrides(in Input) finding.List {
	if in.Mode.Full() || len(in.Copies) == 0 {
		return nil
	}
	var findings finding.List
	for _, fit := range in.Choice.Overrides {
		if fit.ByWildcard() {
			facts := finding.WildcardOverrideIgnored.On(fit.Policy).At("spec.resourceSelectors[%d]", fit.Selectors[0])
			findings = append(findings, facts.With(in.Subject.Template).Says(
				"{object} selects {related} by a wildcard and is not applied. "+
					"Name the apiVersion and kind, or run Prism with --reconcile=full."))
		}
	}
	return findings
}

// nearMiss reports the first selector that would have mattered had it matched.
func nearMiss(in Input) finding.List {
	for _, miss := range in.Choice.Misses {
		// These rest on what is absent elsewhere, which a preview's findings must not give away.
		if miss.Policy.Namespace == "" && (miss.Field == "namespace" || miss.Field == "kind") {
			continue
		}
		matters := in.Choice.Holder() == nil && len(in.Decision.Parents) == 0
		if miss.Policy.Override != nil {
			matters = len(in.Copies) > 0 && miss.Field != "labelSelector"
		}
		if matters {
			facts := finding.NearMiss.On(miss.Policy).At("spec.resourceSelectors[%d]", miss.Selector).With(in.Subject.Template)
			return finding.List{facts.Says(
				"{object} nearly selects {related}: {field} %s. Correct one of the two if they belong together.", miss.Message)}
		}
	}
	return nil
}

// invalidOnUnmatch takes a policy that may be nil.
func invalidOnUnmatch(p *model.Policy) finding.List {
	if p == nil || p.Propagation == nil {
		return nil
	}
	if _, valid := bind.OnUnmatch(p.Annotations); valid {
		return nil
	}
	return finding.List{finding.OnUnmatchInvalid.On(p).At("metadata.annotations").Says(
		"{object} has %s: %q, which counts as Keep. Write Keep, Delete or Preserve.",
		prism.OnUnmatchAnnotation, p.Annotations.Get(prism.OnUnmatchAnnotation))}
}

func selectorFaults(mode plan.Mode, p *model.Policy) finding.List {
	var findings finding.List
	for i := range p.Selectors {
		switch s := &p.Selectors[i]; {
		case s.Wildcard && !s.TooBroad && p.Override != nil && !mode.Full():
			findings = append(findings, finding.WildcardOverrideIgnored.On(p).At("spec.resourceSelectors[%d]", i).Says(
				"{field} is a wildcard, and such overrides apply only with --reconcile=full. Name the apiVersion and kind."))
		case match.ExcludesClaim(p, s):
			findings = append(findings, finding.SelectorExcludesClaim.On(p).At("spec.resourceSelectors[%d]", i).Says(
				"{field} of {object} stops selecting an object as soon as the policy claims it, so no edit of that object "+
					"propagates. Take %s out of the label selector.", karmada.PolicyIDLabel(p.Namespace)))
		}
	}
	return findings
}
