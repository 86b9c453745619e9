package model

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/validation"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
	fields "k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	rulesv1alpha1 "github.com/karmada-prism/prism/apis/rules/v1alpha1"
)

// RuleKind is the kind of a PlacementRule. A store holds one as a template that has a Rule.
var RuleKind = schema.GroupKind{Group: rulesv1alpha1.GroupName, Kind: "PlacementRule"}

// RuleResource is what the API calls that kind.
const RuleResource = "placementrules"

// Rule is the spec of a PlacementRule.
type Rule struct {
	rulesv1alpha1.PlacementRuleSpec
	Selectors, Exceptions []Selector
	// Faults are what its CRD refuses. A rule that has any selects nothing.
	Faults fields.ErrorList
}

func decodeRule(doc document) (*Rule, error) {
	rule := &Rule{}
	if err := doc.into("spec", &rule.PlacementRuleSpec); err != nil {
		return nil, err
	}
	rule.Selectors, rule.Exceptions = CompileSelectors("", rule.ResourceSelectors), CompileSelectors("", rule.Except)
	rule.Faults = RuleFaults(&rule.PlacementRuleSpec)
	return rule, nil
}

// Selects reports whether the rule judges an object. Its wildcards reach more than a policy's: all that there is.
func (r *Rule) Selects(object *Meta) bool {
	matches := func(s Selector) bool { return s.Matches(object) }
	return len(r.Faults) == 0 && slices.ContainsFunc(r.Selectors, matches) &&
		!slices.ContainsFunc(r.Exceptions, matches)
}

// HasMinimum reports whether the rule asks for a number of clusters or regions.
func (r *Rule) HasMinimum() bool { return r.MinClusters != nil || r.MinRegions != nil }

// RuleFaults returns the mistakes in a rule. A test holds them to those that the CRD finds.
func RuleFaults(rule *rulesv1alpha1.PlacementRuleSpec) (faults fields.ErrorList) {
	spec := fields.NewPath("spec")
	if len(rule.ResourceSelectors) == 0 {
		faults = append(faults, fields.Required(spec.Child("resourceSelectors"), "a rule needs a selector"))
	}
	if rule.OnlyIn == nil && rule.MinClusters == nil && rule.MinRegions == nil {
		faults = append(faults, fields.Required(spec, "a rule needs onlyIn, minClusters or minRegions"))
	}
	return slices.Concat(faults,
		selectorFaults(rule.ResourceSelectors, spec.Child("resourceSelectors")),
		selectorFaults(rule.Except, spec.Child("except")), affinityFaults(rule.OnlyIn, spec.Child("onlyIn")),
		minimumFaults(rule.MinClusters, spec.Child("minClusters")),
		minimumFaults(rule.MinRegions, spec.Child("minRegions")))
}

func selectorFaults(selectors []policyv1alpha1.ResourceSelector, path *fields.Path) (faults fields.ErrorList) {
	for i, s := range selectors {
		at := path.Index(i)
		if s.APIVersion == "" {
			faults = append(faults, fields.Required(at.Child("apiVersion"), `write "*" for any`))
		}
		if s.Kind == "" {
			faults = append(faults, fields.Required(at.Child("kind"), `write "*" for any`))
		}
		if s.Name != "" && s.LabelSelector != nil {
			faults = append(faults, fields.Forbidden(at.Child("labelSelector"), "a name would switch it off"))
		}
		faults = append(faults, labelFaults(s.LabelSelector, at)...)
	}
	return faults
}

func labelFaults(selector *metav1.LabelSelector, parent *fields.Path) fields.ErrorList {
	faults := metavalidation.ValidateLabelSelector(
		selector, metavalidation.LabelSelectorValidationOptions{}, parent.Child("labelSelector"))
	// Those of matchLabels come in the order of a map.
	slices.SortStableFunc(faults, func(a, b *fields.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return faults
}

func affinityFaults(a *policyv1alpha1.ClusterAffinity, path *fields.Path) fields.ErrorList {
	if a == nil {
		return nil
	}
	faults, conditions := labelFaults(a.LabelSelector, path), len(a.ClusterNames)+len(a.ExcludeClusters)
	if s := a.LabelSelector; s != nil {
		conditions += len(s.MatchLabels) + len(s.MatchExpressions)
	}
	for i, wanted := range ptr.Deref(a.FieldSelector, policyv1alpha1.FieldSelector{}).MatchExpressions {
		conditions++
		at := path.Child("fieldSelector", "matchExpressions").Index(i)
		alone := &policyv1alpha1.FieldSelector{MatchExpressions: []corev1.NodeSelectorRequirement{wanted}}
		if err := validation.ValidatePolicyFieldSelector(alone); err != nil {
			faults = append(faults, fields.Invalid(at, fields.OmitValueType{}, err.Error()))
		} else if _, err := labels.NewRequirement(wanted.Key, selection.In, wanted.Values); err != nil {
			faults = append(faults, fields.Invalid(at.Child("values"), wanted.Values, "must be one or more label values"))
		}
	}
	if conditions == 0 {
		faults = append(faults, fields.Required(path, "with no condition it allows every cluster"))
	}
	return faults
}

func minimumFaults(minimum *int32, path *fields.Path) fields.ErrorList {
	if minimum == nil || *minimum > 0 {
		return nil
	}
	return fields.ErrorList{fields.Invalid(path, *minimum, "must be at least 1")}
}
