package members

import (
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// HasProxy reports whether a Cluster has what clusters/proxy needs to reach its member.
func HasProxy(cluster *unstructured.Unstructured) bool {
	mode, _, _ := unstructured.NestedString(cluster.Object, "spec", "syncMode")
	proxy, _, _ := unstructured.NestedString(cluster.Object, "spec", "proxyURL")
	impersonator, _, _ := unstructured.NestedString(cluster.Object, "spec", "impersonatorSecretRef", "name")
	return impersonator != "" && (mode != string(clusterv1alpha1.Pull) || proxy != "")
}
