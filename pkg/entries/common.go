package entries

import (
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
)

// commonKeys take one byte each. Karmada puts them on nearly every template, binding or Work.
var commonKeys = [...]string{
	policyv1alpha1.PropagationPolicyPermanentIDLabel, policyv1alpha1.PropagationPolicyNamespaceAnnotation,
	policyv1alpha1.PropagationPolicyNameAnnotation, policyv1alpha1.ClusterPropagationPolicyPermanentIDLabel,
	policyv1alpha1.ClusterPropagationPolicyAnnotation,
	workv1alpha2.ResourceBindingPermanentIDLabel, workv1alpha2.ResourceBindingNamespaceAnnotationKey,
	workv1alpha2.ResourceBindingNameAnnotationKey, workv1alpha2.ClusterResourceBindingPermanentIDLabel,
	workv1alpha2.ClusterResourceBindingAnnotationKey, workv1alpha2.WorkPermanentIDLabel,
	workv1alpha2.ResourceConflictResolutionAnnotation,
	util.PolicyPlacementAnnotation, util.DependenciesAnnotationKey, util.AppliedOverrides, util.AppliedClusterOverrides,
}

var commonPlaces = func() map[string]uint64 {
	places := map[string]uint64{}
	for _, key := range commonKeys {
		places[key] = uint64(len(places))
	}
	return places
}()
