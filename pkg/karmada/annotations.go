package karmada

import (
	"encoding/json"
	"strings"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Claim is a propagation policy's mark on a template, binding or manifest.
type Claim struct {
	Policy prism.PolicyReference
	// ID is the policy's permanent ID, which tells it from an earlier one of its name.
	ID string
}

// ClaimOn returns the claim that Karmada honours, nil if there is none. A label
// without its annotations is no claim.
func ClaimOn(labels, annotations entries.Set) *Claim {
	id := labels.Get(policyv1alpha1.PropagationPolicyPermanentIDLabel)
	namespace := annotations.Get(policyv1alpha1.PropagationPolicyNamespaceAnnotation)
	name := annotations.Get(policyv1alpha1.PropagationPolicyNameAnnotation)
	if id != "" && namespace != "" && name != "" {
		return newClaim(KindPropagationPolicy, namespace, name, id)
	}
	id = labels.Get(policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel)
	name = annotations.Get(policyv1alpha1.ClusterPropagationPolicyAnnotation)
	if id != "" && name != "" {
		return newClaim(KindClusterPropagationPolicy, "", name, id)
	}
	return nil
}

// newClaim copies the names, so that a view does not keep alive all annotations, which may repeat a Secret.
func newClaim(kind, namespace, name, id string) *Claim {
	return &Claim{prism.PolicyReference{Kind: kind, Namespace: strings.Clone(namespace), Name: strings.Clone(name)}, id}
}

// WithClaim returns labels and annotations with a claim in place of any others. Nil removes them.
func WithClaim(labels, annotations entries.Set, claim *Claim) (newLabels, newAnnotations entries.Set) {
	labels = labels.Without(policyv1alpha1.PropagationPolicyPermanentIDLabel, policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel)
	annotations = annotations.Without(policyv1alpha1.PropagationPolicyNamespaceAnnotation,
		policyv1alpha1.PropagationPolicyNameAnnotation, policyv1alpha1.ClusterPropagationPolicyAnnotation)
	if claim == nil {
		return labels, annotations
	}
	policy := claim.Policy
	labels = labels.With(PolicyIDLabel(policy.Namespace), claim.ID)
	if policy.Namespace == "" {
		return labels, annotations.With(policyv1alpha1.ClusterPropagationPolicyAnnotation, policy.Name)
	}
	return labels, annotations.WithAll(
		entries.Entry{Key: policyv1alpha1.PropagationPolicyNamespaceAnnotation, Value: policy.Namespace},
		entries.Entry{Key: policyv1alpha1.PropagationPolicyNameAnnotation, Value: policy.Name})
}

// PolicyIDLabel returns the label that holds the ID of a propagation policy in namespace.
func PolicyIDLabel(namespace string) string {
	if namespace == "" {
		return policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel
	}
	return policyv1alpha1.PropagationPolicyPermanentIDLabel
}

// BindingIDLabel returns the label that holds the ID of a binding in namespace.
func BindingIDLabel(namespace string) string {
	if namespace == "" {
		return workv1alpha2.ClusterResourceBindingPermanentIDLabel
	}
	return workv1alpha2.ResourceBindingPermanentIDLabel
}

// OverrideAnnotations are those in which a Work lists the overrides applied to it.
var OverrideAnnotations = []string{util.AppliedClusterOverrides, util.AppliedOverrides}

// RecordedOverride returns the policy that a name in one of the OverrideAnnotations stands for.
// namespace is that of the Work's template.
func RecordedOverride(annotation, namespace, name string) prism.PolicyReference {
	if annotation == util.AppliedOverrides {
		return prism.PolicyReference{Kind: KindOverridePolicy, Namespace: namespace, Name: name}
	}
	return prism.PolicyReference{Kind: KindClusterOverridePolicy, Name: name}
}

// AppliedRules parses the value of one of the OverrideAnnotations, which may be empty.
func AppliedRules(record string) (rules []overridemanager.OverridePolicyShadow, err error) {
	if record != "" {
		err = json.Unmarshal([]byte(record), &rules)
	}
	return rules, err
}

// AppliedOverrides returns the override policies that a Work's annotations name.
// namespace is that of its template. If an annotation is malformed, the list is
// not complete, and any override may have been applied.
func AppliedOverrides(annotations entries.Set, namespace string) (policies []prism.PolicyReference, complete bool) {
	complete = true
	for _, annotation := range OverrideAnnotations {
		rules, err := AppliedRules(annotations.Get(annotation))
		if err != nil {
			complete = false
			continue
		}
		for _, rule := range rules {
			policies = append(policies, RecordedOverride(annotation, namespace, rule.PolicyName))
		}
	}
	return policies, complete
}

// Dependencies returns those that a binding's annotation lists. Karmada's webhook
// refuses a malformed list and its controller ignores one, so that counts as none.
func Dependencies(annotations entries.Set) []configv1alpha1.DependentObjectReference {
	listed := annotations.Get(util.DependenciesAnnotationKey)
	if listed == "" {
		return nil
	}
	var dependencies []configv1alpha1.DependentObjectReference
	if err := json.Unmarshal([]byte(listed), &dependencies); err != nil {
		return nil
	}
	return dependencies
}

// OwnsKey reports whether Karmada counts a label or annotation as its own, so
// that a change of it does not activate a Lazy policy.
func OwnsKey(key string) bool {
	return strings.Contains(key, ".karmada.io") && key != policyv1alpha1.NamespaceSkipAutoPropagationLabel
}
