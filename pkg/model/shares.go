package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"

	"github.com/karmada-prism/prism/pkg/text/words"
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

// Replicas returns those of a cluster, 0 if it is not among them.
func (s Shares) Replicas(cluster string) int32 {
	if i := s.Index(cluster); i >= 0 {
		return s[i].Replicas
	}
	return 0
}

// String returns the clusters as they read in a message.
func (s Shares) String() string {
	var parts []string
	for _, share := range s.Sorted() {
		if share.Replicas > 0 {
			share.Name += " (" + strconv.Itoa(int(share.Replicas)) + ")"
		}
		parts = append(parts, share.Name)
	}
	return cmp.Or(words.Few(parts), "no cluster")
}

// Equal reports whether two schedules give the same clusters the same replicas.
func (s Shares) Equal(other Shares) bool {
	return len(s) == len(other) && slices.EqualFunc(s.Sorted(), other.Sorted(), func(a, b workv1alpha2.TargetCluster) bool {
		return a.Name == b.Name && a.Replicas == b.Replicas
	})
}
