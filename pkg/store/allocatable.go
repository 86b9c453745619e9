package store

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/model"
)

func allocatableTopic(cluster string) Topic { return topic("allocatable", cluster, "", "") }

// Allocatable returns what a cluster's nodes offer in all, or nil if it has reported none. Unlike Capacity, it does not
// make the result depend on what is allocated. The caller must not change the list.
func (r *Reader) Allocatable(cluster string) corev1.ResourceList {
	r.Note(allocatableTopic(cluster))
	return allocatableOf(r.Cluster(cluster))
}

func allocatableOf(c *model.Cluster) corev1.ResourceList {
	if c == nil || c.Object.Status.ResourceSummary == nil ||
		c.Object.Status.ResourceSummary.Allocatable.Pods().IsZero() {
		return nil
	}
	return c.Object.Status.ResourceSummary.Allocatable
}
