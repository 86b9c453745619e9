package store

import (
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmada-prism/prism/pkg/model"
)

func allocatableTopic(cluster string) Topic { return topic("allocatable", cluster, "", "") }
func magnitudeTopic(cluster string) Topic   { return topic("magnitude", cluster, "", "") }

// Allocatable returns what a cluster's nodes offer in all, or nil if it has reported none. Unlike Capacity, it does not
// make the result depend on what is allocated. The caller must not change the list.
func (r *Reader) Allocatable(cluster string) corev1.ResourceList {
	r.Note(allocatableTopic(cluster))
	return allocatableOf(r.Cluster(cluster))
}

// Ample reports whether a cluster offers far more than a demand. The result then depends only on the order of magnitude
// of what it offers, so most workloads are left alone while an autoscaler adds and removes nodes.
func (r *Reader) Ample(cluster string, demand corev1.ResourceList) bool {
	r.Note(magnitudeTopic(cluster))
	allocatable := allocatableOf(r.Cluster(cluster))
	for name, amount := range demand {
		if !amount.IsZero() && magnitude(amount) >= magnitude(allocatable[name]) {
			return false
		}
	}
	return true
}

// magnitude is the highest power of two that a quantity reaches.
func magnitude(q resource.Quantity) int { return math.Ilogb(q.AsApproximateFloat64()) }

func (s *Store) announceAllocatable(cluster string, before, after corev1.ResourceList) {
	if !maps.EqualFunc(before, after, resource.Quantity.Equal) {
		s.Invalidate(allocatableTopic(cluster))
	}
	if !maps.EqualFunc(before, after, func(a, b resource.Quantity) bool { return magnitude(a) == magnitude(b) }) {
		s.Invalidate(magnitudeTopic(cluster))
	}
}

func allocatableOf(c *model.Cluster) corev1.ResourceList {
	if c == nil || c.Object.Status.ResourceSummary == nil ||
		c.Object.Status.ResourceSummary.Allocatable.Pods().IsZero() {
		return nil
	}
	return c.Object.Status.ResourceSummary.Allocatable
}
