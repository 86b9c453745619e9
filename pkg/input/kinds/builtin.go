package kinds

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// builtin lists what a Karmada control plane serves before any CRD is added.
// Versions start with the preferred one; a kind is followed by its short names.
var builtin = []struct{ group, versions, namespaced, clusterScoped string }{
	{"", "v1", "ConfigMap,cm Endpoints,ep Event,ev LimitRange,limits PersistentVolumeClaim,pvc Pod,po PodTemplate ReplicationController,rc ResourceQuota,quota Secret Service,svc ServiceAccount,sa", "Namespace,ns Node,no PersistentVolume,pv"},
	{"admissionregistration.k8s.io", "v1", "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io", "v1", "", "CustomResourceDefinition,crd,crds"},
	{"apiregistration.k8s.io", "v1", "", "APIService"},
	{"apps", "v1", "ControllerRevision DaemonSet,ds Deployment,deploy ReplicaSet,rs StatefulSet,sts", ""},
	{"autoscaling", "v2 v1", "HorizontalPodAutoscaler,hpa", ""},
	{"batch", "v1", "CronJob,cj Job", ""},
	{"certificates.k8s.io", "v1", "", "CertificateSigningRequest,csr"},
	{"coordination.k8s.io", "v1", "Lease", ""},
	{"discovery.k8s.io", "v1", "EndpointSlice", ""},
	{"events.k8s.io", "v1", "Event,ev", ""},
	{"flowcontrol.apiserver.k8s.io", "v1", "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io", "v1", "Ingress,ing NetworkPolicy,netpol", "IngressClass IPAddress,ip ServiceCIDR"},
	{"node.k8s.io", "v1", "", "RuntimeClass"},
	{"policy", "v1", "PodDisruptionBudget,pdb", ""},
	{"rbac.authorization.k8s.io", "v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io", "v1", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"},
	{"scheduling.k8s.io", "v1", "", "PriorityClass,pc"},
	{"storage.k8s.io", "v1", "CSIStorageCapacity", "CSIDriver CSINode StorageClass,sc VolumeAttachment VolumeAttributesClass,vac"},

	{"apps.karmada.io", "v1alpha1", "", "WorkloadRebalancer"},
	{"autoscaling.karmada.io", "v1alpha1", "CronFederatedHPA,cronfhpa FederatedHPA,fhpa", ""},
	{"cluster.karmada.io", "v1alpha1", "", "Cluster"},
	{"config.karmada.io", "v1alpha1", "", "ResourceInterpreterCustomization,ric ResourceInterpreterWebhookConfiguration"},
	{"multicluster.x-k8s.io", "v1alpha1", "ServiceExport,svcex ServiceImport,svcim", ""},
	{"networking.karmada.io", "v1alpha1", "MultiClusterIngress,mci MultiClusterService,mcs", ""},
	{"policy.karmada.io", "v1alpha1", "FederatedResourceQuota OverridePolicy,op PropagationPolicy,pp", "ClusterOverridePolicy,cop ClusterPropagationPolicy,cpp ClusterTaintPolicy"},
	{"remedy.karmada.io", "v1alpha1", "", "Remedy"},
	{"rules.karmada-prism.io", "v1alpha1", "", "PlacementRule"},
	{"work.karmada.io", "v1alpha2 v1alpha1", "ResourceBinding,rb", "ClusterResourceBinding,crb"},
	{"work.karmada.io", "v1alpha1", "Work,wk", ""},
}

// Builtin returns the kinds of Kubernetes and Karmada themselves, and PlacementRule.
func Builtin() *Catalog {
	catalog := New(nil)
	for _, row := range builtin {
		for namespaced, list := range map[bool]string{true: row.namespaced, false: row.clusterScoped} {
			for entry := range strings.FieldsSeq(list) {
				names := strings.Split(entry, ",")
				catalog.add(Kind{
					Group: row.group, Kind: names[0], Versions: strings.Fields(row.versions),
					Resource: plural(names[0]), ShortNames: names[1:], Namespaced: namespaced,
				})
			}
		}
	}
	return catalog
}

func plural(kind string) string {
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return resource.Resource
}
