package model

import (
	"strings"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Plenty returns the capacity that is assumed where a Cluster states none. It is no higher because the scheduler
// counts in thousandths, and holds the number of replicas that fit in 32 bits.
func Plenty(name corev1.ResourceName) resource.Quantity {
	switch {
	case name == corev1.ResourceCPU:
		return resource.MustParse("1M")
	case name == corev1.ResourcePods:
		return resource.MustParse("100k")
	case strings.Contains(string(name), "/"):
		return resource.MustParse("1Ti")
	}
	return resource.MustParse("64Pi")
}

// AssumesRoom reports whether a Cluster's capacity for a resource is only assumed.
func AssumesRoom(cluster *clusterv1alpha1.Cluster, name corev1.ResourceName) bool {
	summary := cluster.Status.ResourceSummary
	return summary != nil && summary.Allocatable[name].Equal(Plenty(name))
}

// AssumedReason is that of the condition Ready of a Cluster that nothing has reported on.
const AssumedReason = "Assumed"

// IsAssumed reports whether a Cluster's status is made up, so that what it does not list says nothing.
func IsAssumed(c *Cluster) bool {
	ready := c.Ready()
	return ready != nil && ready.Reason == AssumedReason
}
