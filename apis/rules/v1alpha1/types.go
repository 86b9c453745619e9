package v1alpha1

import (
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupName is the API group of PlacementRule.
const GroupName = "rules.karmada-prism.io"

// SchemeGroupVersion is the group and version of this package's types.
var SchemeGroupVersion = schema.GroupVersion{Group: GroupName, Version: "v1alpha1"}

// AddToScheme registers PlacementRule.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &PlacementRule{}, &PlacementRuleList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}

// PlacementRule says where some objects may go. It judges, and never places. It is cluster-scoped.
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type PlacementRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PlacementRuleSpec `json:"spec"`
}

// PlacementRuleSpec needs a selector, and at least one of OnlyIn, MinClusters and MinRegions.
type PlacementRuleSpec struct {
	// ResourceSelectors pick the objects. An apiVersion or a kind may be "*".
	ResourceSelectors []policyv1alpha1.ResourceSelector `json:"resourceSelectors"`
	// Except picks those of them that the rule leaves alone.
	Except []policyv1alpha1.ResourceSelector `json:"except,omitempty"`
	// OnlyIn selects the clusters that they may go to.
	OnlyIn *policyv1alpha1.ClusterAffinity `json:"onlyIn,omitempty"`
	// MinClusters is the least number of ready clusters that each must be in.
	MinClusters *int32 `json:"minClusters,omitempty"`
	// MinRegions is the least number of regions that those clusters must be in.
	MinRegions *int32 `json:"minRegions,omitempty"`
}

// PlacementRuleList is a list of rules.
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type PlacementRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PlacementRule `json:"items"`
}
