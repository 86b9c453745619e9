package model

import (
	"slices"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
)

// Shares are the clusters of a schedule, each with its replicas.
type Shares []workv1alpha2.TargetCluster

// Index returns the position of a cluster, or -1.
func (s Shares) Index(cluster string) int {
	return slices.IndexFunc(s, func(share workv1alpha2.TargetCluster) bool { return share.Name == cluster })
}

// Has reports whether a cluster is among them.
func (s Shares) Has(cluster string) bool { return s.Index(cluster) >= 0 }

// Sorted returns a copy in the order of the clusters' names.
func (s Shares) Sorted() Shares {
	byName := func(a, b workv1alpha2.TargetCluster) int { return strings.Compare(a.Name, b.Name) }
	return slices.SortedFunc(slices.Values(s), byName)
}

// Targets returns the clusters of a schedule for the binding, then the further ones of its parents.
func (b *Binding) Targets(schedule Shares) Shares {
	targets := slices.Clip(schedule)
	for _, parent := range b.Spec.RequiredBy {
		for _, cluster := range parent.Clusters {
			if !targets.Has(cluster.Name) {
				targets = append(targets, cluster)
			}
		}
	}
	return targets
}
