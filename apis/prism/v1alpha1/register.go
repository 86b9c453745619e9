package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the name of Prism's API group.
const GroupName = "karmada-prism.io"

var (
	// SchemeGroupVersion is the group and version of these types.
	SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}
	// SchemeBuilder registers these types.
	SchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)
	// AddToScheme adds these types to a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)

// Resource qualifies a resource name with Prism's group.
func Resource(resource string) schema.GroupResource {
	return SchemeGroupVersion.WithResource(resource).GroupResource()
}

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion,
		&EffectiveBinding{}, &EffectiveBindingList{},
		&ClusterEffectiveBinding{}, &ClusterEffectiveBindingList{},
		&PolicyMatch{}, &PolicyMatchList{},
		&ClusterPolicyMatch{}, &ClusterPolicyMatchList{},
		&EffectiveCluster{}, &EffectiveClusterList{},
		&EffectiveSetting{}, &EffectiveSettingList{},
		&PropagationChange{}, &PropagationChangeList{},
		&ClusterPropagationChange{}, &ClusterPropagationChangeList{},
		&PropagationReport{}, &ClusterPropagationReport{},
		&Timeline{}, &TimelineOptions{},
		&Manifests{}, &ManifestsOptions{}, &Schedule{}, &PropagationPreview{}, &Drill{}, &PlacementPlan{},
	)
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}
