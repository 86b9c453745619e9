package match

import (
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
)

// Claim is a policy's mark on a template, binding or manifest.
type Claim struct {
	Policy prism.PolicyReference
	ID     string
}

// ClaimOn returns the claim that Karmada honours, nil if there is none.
func ClaimOn(labels, annotations map[string]string) *Claim {
	namespace, name := annotations[policyv1alpha1.PropagationPolicyNamespaceAnnotation], annotations[policyv1alpha1.PropagationPolicyNameAnnotation]
	if id := labels[policyv1alpha1.PropagationPolicyPermanentIDLabel]; id != "" && namespace != "" && name != "" {
		return &Claim{prism.PolicyReference{Kind: state.KindPropagationPolicy, Namespace: namespace, Name: name}, id}
	}
	name = annotations[policyv1alpha1.ClusterPropagationPolicyAnnotation]
	if id := labels[policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel]; id != "" && name != "" {
		return &Claim{prism.PolicyReference{Kind: state.KindClusterPropagationPolicy, Name: name}, id}
	}
	return nil
}

// RecordOn returns the policy that Prism recorded on a binding, nil if none.
func RecordOn(b *state.Binding) *Claim {
	if b == nil {
		return nil
	}
	id := b.Annotations[prism.PolicyIDAnnotation]
	switch parts := strings.Split(b.Annotations[prism.PolicyAnnotation], "/"); {
	case len(parts) == 3 && parts[0] == state.KindPropagationPolicy:
		return &Claim{prism.PolicyReference{Kind: parts[0], Namespace: parts[1], Name: parts[2]}, id}
	case len(parts) == 2 && parts[0] == state.KindClusterPropagationPolicy:
		return &Claim{prism.PolicyReference{Kind: parts[0], Name: parts[1]}, id}
	}
	return nil
}

// ManagedByPrism reports whether a binding was made for a wildcard selector.
func ManagedByPrism(b *state.Binding) bool {
	return b != nil && b.Labels[workv1alpha2.BindingManagedByLabel] == prism.ManagedBy
}

// Of reports whether the claim is that of the policy, and not of an earlier
// one with its name.
func (c *Claim) Of(p *state.Policy) bool {
	return c != nil && p != nil && c.Policy == p.Ref() && c.ID == p.ID()
}

// SetClaim replaces the claims in labels and annotations with the policy's, or
// with none if it is nil.
func SetClaim(labels, annotations map[string]string, p *state.Policy) {
	delete(labels, policyv1alpha1.PropagationPolicyPermanentIDLabel)
	delete(labels, policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel)
	delete(annotations, policyv1alpha1.PropagationPolicyNamespaceAnnotation)
	delete(annotations, policyv1alpha1.PropagationPolicyNameAnnotation)
	delete(annotations, policyv1alpha1.ClusterPropagationPolicyAnnotation)
	switch {
	case p == nil:
	case p.Namespace == "":
		labels[policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel] = p.ID()
		annotations[policyv1alpha1.ClusterPropagationPolicyAnnotation] = p.Name
	default:
		labels[policyv1alpha1.PropagationPolicyPermanentIDLabel] = p.ID()
		annotations[policyv1alpha1.PropagationPolicyNamespaceAnnotation] = p.Namespace
		annotations[policyv1alpha1.PropagationPolicyNameAnnotation] = p.Name
	}
}
