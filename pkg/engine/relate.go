package engine

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/state"
)

// relate notes how the object bears on each policy near it.
func (e *evaluation) relate() {
	for _, fit := range e.choice.Fits {
		held := e.holder != nil && e.holder.Policy == fit.Policy
		e.Relations = append(e.Relations, Relation{Policy: fit.Policy.Key, Selected: true, Selectors: fit.Selectors, Held: held})
	}
	for _, fit := range e.choice.Overrides {
		e.status.Overrides = append(e.status.Overrides, fit.Policy.Ref())
		e.Relations = append(e.Relations, Relation{Policy: fit.Policy.Key, Selected: true, Selectors: fit.Selectors})
		if fit.ByWildcard() && !e.full() && len(e.Copies) > 0 {
			e.findings.Add(finding.WildcardOverrideIgnored, "%s selects %s by a wildcard and is not applied. Name the apiVersion and kind, or run Prism with --reconcile=full.", fit.Policy.Key, e.Key)
		}
	}
	e.relateOverrides()
	if e.choice.StaleClaim {
		e.relation(state.PolicyKey(e.choice.Claim.Policy)).Lingers = true
	}
	for _, relation := range e.Relations {
		if relation.Selected {
			e.Matched = append(e.Matched, relation.Policy)
		}
	}
	reported := false
	for _, miss := range e.choice.Misses {
		// A namespace's PolicyMatch must not tell which cluster-scoped objects exist.
		if miss.Field != "scope" {
			e.Relations = append(e.Relations, Relation{Policy: miss.Policy.Key, Selectors: []int{miss.Selector}, NearMiss: e.Key.String() + " nearly matches: the selector " + miss.Message})
		}
		// These rest on what is absent elsewhere, which a preview's findings must not betray.
		if miss.Policy.Namespace == "" && (miss.Field == "namespace" || miss.Field == "kind") {
			continue
		}
		// Only a miss that would have mattered is worth a finding.
		matters := e.holder == nil && len(e.parents) == 0
		if miss.Policy.Override != nil {
			matters = len(e.Copies) > 0 && miss.Field != "labelSelector"
		}
		if matters && !reported {
			reported = true
			e.findings.Add(finding.NearMiss, "%s nearly selects %s: resourceSelectors[%d] %s. Correct one of the two if they belong together.", miss.Policy.Key, e.Key, miss.Selector, miss.Message)
		}
	}
}

func (e *evaluation) relation(policy state.Key) *Relation {
	i := slices.IndexFunc(e.Relations, func(r Relation) bool { return r.Policy == policy })
	if i < 0 {
		i, e.Relations = len(e.Relations), append(e.Relations, Relation{Policy: policy})
	}
	return &e.Relations[i]
}

func (e *evaluation) relateOverrides() {
	applied := map[prism.PolicyReference]bool{}
	for _, c := range e.Copies {
		for _, override := range c.Overrides {
			if !applied[override.Policy] {
				applied[override.Policy] = true
				// It may select the object only as a cluster-wide override left it.
				relation := e.relation(state.PolicyKey(override.Policy))
				relation.Selected, relation.Held = true, true
			}
		}
		if len(c.paths) == 0 {
			continue
		}
		// An override that lets go is not done until the Work has lost its changes.
		for _, key := range e.overridesOn(c.Work) {
			e.relation(key).Lingers = true
		}
	}
}

// overridesOn returns the overrides that a Work says it was rendered with.
func (e *evaluation) overridesOn(work *state.Work) (keys []state.Key) {
	add := func(annotation, kind, namespace string) {
		for _, name := range gjson.Get(work.Annotations[annotation], "#.policyName").Array() {
			keys = append(keys, state.Key{Group: policyv1alpha1.GroupName, Kind: kind, Namespace: namespace, Name: name.Str})
		}
	}
	add(util.AppliedClusterOverrides, state.KindClusterOverridePolicy, "")
	add(util.AppliedOverrides, state.KindOverridePolicy, e.Key.Namespace)
	return keys
}
