package karmada

import (
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Names of the kinds of Karmada's that Prism reads.
const (
	KindPropagationPolicy        = "PropagationPolicy"
	KindClusterPropagationPolicy = "ClusterPropagationPolicy"
	KindOverridePolicy           = "OverridePolicy"
	KindClusterOverridePolicy    = "ClusterOverridePolicy"
	KindResourceBinding          = "ResourceBinding"
	KindClusterResourceBinding   = "ClusterResourceBinding"
	KindWork                     = "Work"
	KindCluster                  = "Cluster"
	KindCustomization            = "ResourceInterpreterCustomization"
	KindWebhookConfiguration     = "ResourceInterpreterWebhookConfiguration"
)

// KindClusterTaintPolicy is the kind that taints a cluster once it is lost.
const KindClusterTaintPolicy = "ClusterTaintPolicy"

// The kinds that Karmada's controllers act on where they are, and that no policy propagates.
var (
	QuotaKind          = schema.GroupKind{Group: policyv1alpha1.GroupName, Kind: "FederatedResourceQuota"}
	TaintPolicyKind    = schema.GroupKind{Group: policyv1alpha1.GroupName, Kind: KindClusterTaintPolicy}
	ServiceKind        = schema.GroupKind{Group: "networking.karmada.io", Kind: "MultiClusterService"}
	IngressKind        = schema.GroupKind{Group: "networking.karmada.io", Kind: "MultiClusterIngress"}
	RebalancerKind     = schema.GroupKind{Group: "apps.karmada.io", Kind: "WorkloadRebalancer"}
	AutoscalerKind     = schema.GroupKind{Group: "autoscaling.karmada.io", Kind: "FederatedHPA"}
	CronAutoscalerKind = schema.GroupKind{Group: "autoscaling.karmada.io", Kind: "CronFederatedHPA"}
)

// IsControlPlaneKind reports whether a kind is one of those. A store holds their objects as templates.
func IsControlPlaneKind(kind schema.GroupKind) bool {
	switch kind {
	case QuotaKind, TaintPolicyKind, ServiceKind, IngressKind, RebalancerKind, AutoscalerKind, CronAutoscalerKind:
		return true
	}
	return false
}

// InputKind is a kind of Karmada's that Prism reads, at the version that it reads.
type InputKind struct {
	Group, Version, Kind, Resource string
	Namespaced                     bool
}

// InputKinds lists them all.
var InputKinds = []InputKind{
	{policyv1alpha1.GroupName, "v1alpha1", KindPropagationPolicy, "propagationpolicies", true},
	{policyv1alpha1.GroupName, "v1alpha1", KindClusterPropagationPolicy, "clusterpropagationpolicies", false},
	{policyv1alpha1.GroupName, "v1alpha1", KindOverridePolicy, "overridepolicies", true},
	{policyv1alpha1.GroupName, "v1alpha1", KindClusterOverridePolicy, "clusteroverridepolicies", false},
	{workv1alpha2.GroupName, "v1alpha2", KindResourceBinding, "resourcebindings", true},
	{workv1alpha2.GroupName, "v1alpha2", KindClusterResourceBinding, "clusterresourcebindings", false},
	{workv1alpha1.GroupName, "v1alpha1", KindWork, "works", true},
	{clusterv1alpha1.GroupName, "v1alpha1", KindCluster, "clusters", false},
	{configv1alpha1.GroupName, "v1alpha1", KindCustomization, "resourceinterpretercustomizations", false},
	{configv1alpha1.GroupName, "v1alpha1", KindWebhookConfiguration, "resourceinterpreterwebhookconfigurations", false},
}

// InputKindOf finds a kind among InputKinds.
func InputKindOf(kind schema.GroupKind) (InputKind, bool) {
	for _, input := range InputKinds {
		if input.Kind == kind.Kind && input.Group == kind.Group {
			return input, true
		}
	}
	return InputKind{}, false
}

// GroupKind returns the kind's group and name.
func (k InputKind) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Group, Kind: k.Kind}
}

// GroupVersionResource returns the kind's place in the API.
func (k InputKind) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: k.Group, Version: k.Version, Resource: k.Resource}
}

// APIVersion returns the kind's group and version.
func (k InputKind) APIVersion() string { return k.Group + "/" + k.Version }

// CRD returns the name of the kind's CustomResourceDefinition. Cluster has none.
func (k InputKind) CRD() string { return k.Resource + "." + k.Group }

// IsOverride reports whether a kind of policy is OverridePolicy or its cluster-wide twin.
func IsOverride(kind string) bool { return strings.HasSuffix(kind, KindOverridePolicy) }
