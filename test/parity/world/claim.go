package world

import (
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Claimant returns the policy that Karmada has named on an object, or the zero value.
func Claimant(o metav1.Object) prism.PolicyReference {
	annotations := o.GetAnnotations()
	if name := annotations[policyv1alpha1.PropagationPolicyNameAnnotation]; name != "" {
		return prism.PolicyReference{Kind: karmada.KindPropagationPolicy, Namespace: annotations[policyv1alpha1.PropagationPolicyNamespaceAnnotation], Name: name}
	}
	if name := annotations[policyv1alpha1.ClusterPropagationPolicyAnnotation]; name != "" {
		return prism.PolicyReference{Kind: karmada.KindClusterPropagationPolicy, Name: name}
	}
	return prism.PolicyReference{}
}
