package karmada

import (
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
)

// Selects reports whether an affinity selects a cluster. A nil one selects all.
func (v Version) Selects(affinity *policyv1alpha1.ClusterAffinity, cluster *clusterv1alpha1.Cluster) bool {
	if affinity == nil {
		return true
	}
	if !util.ClusterMatches(cluster, *affinity) {
		return false
	}
	if affinity.FieldSelector == nil || !v.Behavior().ZoneInNeedsEveryZone {
		return true
	}
	return !slices.ContainsFunc(affinity.FieldSelector.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
		unlisted := func(zone string) bool { return !slices.Contains(r.Values, zone) }
		return r.Key == util.ZoneField && r.Operator == corev1.NodeSelectorOpIn && slices.ContainsFunc(cluster.Spec.Zones, unlisted)
	})
}
