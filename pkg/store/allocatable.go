package store

import (
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/karmada-prism/prism/pkg/model"
)

func capacityTopic(cluster string) Topic    { return topic("capacity", cluster, "", "") }
func allocatableTopic(cluster string) Topic { return topic("allocatable", cluster, "", "") }
func magnitudeTopic(cluster string) Topic   { return topic("magnitude", cluster, "", "") }

// Capacity records that the result depends on a cluster's resource summary.
func (r *Reader) Capacity(cluster string) { r.Note(capacityTopic(cluster)) }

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

// announceCapacity leaves out a cluster that comes or goes. Whoever reads one is told of that anyway.
func (s *Store) announceCapacity(old, object model.Object) {
	before, _ := old.(*model.Cluster)
	after, _ := object.(*model.Cluster)
	if before == nil || after == nil {
		return
	}
	if !equality.Semantic.DeepEqual(before.Object.Status.ResourceSummary, after.Object.Status.ResourceSummary) {
		s.changes.CapacityTopics = append(s.changes.CapacityTopics, capacityTopic(after.Name))
	}
	s.announceAllocatable(after.Name, allocatableOf(before), allocatableOf(after))
}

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
