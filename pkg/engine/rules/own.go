package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Effects say what a rule asks for, in terms of the clusters that there are.
func Effects(r *store.Reader, rule *model.Template) (effects []string) {
	spec := rule.Rule
	if len(spec.Faults) > 0 {
		return nil
	}
	if spec.OnlyIn != nil && !r.AssumesClusters() {
		allowed, forbidden := split(r, spec.OnlyIn)
		effects = append(effects, "Allows "+cmp.Or(strings.Join(allowed, ", "), "no cluster"),
			"Forbids "+cmp.Or(strings.Join(namesOf(forbidden), ", "), "no cluster"))
	}
	if n := spec.MinClusters; n != nil {
		effects = append(effects, "Asks for at least "+count(int(*n), place.Clusters))
	}
	if n := spec.MinRegions; n != nil {
		effects = append(effects, "Asks for at least "+count(int(*n), place.Regions))
	}
	for i := range spec.Exceptions {
		effects = append(effects, "Excepts "+describe(&spec.Exceptions[i]))
	}
	return effects
}

func describe(s *model.Selector) string {
	text := "every " + s.Kind
	if model.IsAny(s.Kind) {
		text = "every object"
	}
	if s.Name != "" {
		text = strings.TrimPrefix(text, "every ") + " " + s.Name
	}
	if s.Namespace != "" {
		text += " in " + s.Namespace
	}
	if len(s.Requirements) > 0 {
		text += " with " + s.Requirements.String()
	}
	return text
}

// OnRule returns the mistakes in a template, if that is a rule. The template may be nil.
func OnRule(r *store.Reader, rule *model.Template) (findings finding.List) {
	if rule == nil || rule.Rule == nil {
		return nil
	}
	for _, fault := range rule.Rule.Faults {
		findings = append(findings, finding.RuleInvalid.On(rule).At("%s", fault.Field).Says(
			"{object} judges nothing, as %s is malformed: %s. Correct it.", fault.Field, fault.ErrorBody()))
	}
	if len(findings) > 0 {
		return findings
	}
	return append(unknownClusters(r, rule), idleSelectors(r, rule)...)
}

func unknownClusters(r *store.Reader, rule *model.Template) (findings finding.List) {
	onlyIn := rule.Rule.OnlyIn
	if onlyIn == nil || r.AssumesClusters() {
		return nil
	}
	check := func(list string, names []string, effect string) {
		for i, name := range names {
			if r.Cluster(name) == nil {
				findings = append(findings, finding.ClusterUnknown.On(rule).At("%s.%s[%d]", onlyInField, list, i).Says(
					"{field} of {object} is %q, and no cluster has that name, so the one that was meant is %s. "+
						"Correct it, or take it out%s", name, effect,
					cmp.Or(words.Suggest(name, slices.Values(namesOf(r.Clusters()))), ".")))
			}
		}
	}
	check("clusterNames", onlyIn.ClusterNames, "forbidden")
	check("exclude", onlyIn.ExcludeClusters, "allowed")
	return findings
}

// idleSelectors reports a selector for a kind that cannot exist, or else a rule that selects nothing at all.
func idleSelectors(r *store.Reader, rule *model.Template) (findings finding.List) {
	idle := true
	for i := range rule.Rule.Selectors {
		s := &rule.Rule.Selectors[i]
		if r.SelectsAny(rule, i) {
			idle = false
			continue
		}
		covered, groupServed := false, false
		for _, kind := range r.Kinds() {
			groupServed = groupServed || kind.Group == s.GroupVersionKind().Group
			if !match.Covers(s, kind) || !karmada.Watched(kind.WithVersion(kind.Version)) {
				continue
			}
			covered = true
			if kind.Namespaced || s.Namespace == "" {
				r.Need(store.RangeOf(kind.GroupKind, s.Namespace))
				idle = idle && r.Known(kind.GroupKind)
			}
		}
		// Files need not have every CRD, so a group that is not served is no slip.
		if !covered && groupServed {
			findings = append(findings, finding.RuleSelectsNothing.On(rule).At("spec.resourceSelectors[%d]", i).Says(
				"{field} of {object} selects nothing, as Karmada propagates no %s. "+
					"Correct the kind, and give the version that the API server prefers.", fmt.Sprint(s.Kind, " of ", s.APIVersion)))
		}
	}
	if !idle || len(findings) > 0 {
		return findings
	}
	return finding.List{finding.RuleSelectsNothing.On(rule).At("spec.resourceSelectors").Says(
		"{object} selects no object, so it proves nothing. Check {field} against the objects' kinds, namespaces and labels.")}
}
