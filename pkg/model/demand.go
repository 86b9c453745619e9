package model

import (
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
)

// Amount returns a quantity in the unit of demands: thousandths of a CPU, and whole ones of all else.
func Amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// Demand returns what a binding's pods request in one of its clusters. A Job ends, and so counts for nothing.
func (b *Binding) Demand(cluster string) map[corev1.ResourceName]int64 {
	if b == nil || b.Terminating || !b.Spec.IsWorkload() || b.Spec.Resource.Kind == util.JobKind || !b.Spec.TargetContains(cluster) {
		return nil
	}
	demand := map[corev1.ResourceName]int64{}
	add := func(replicas int32, requests corev1.ResourceList) {
		demand[corev1.ResourcePods] += int64(replicas)
		for name, quantity := range requests {
			demand[name] += int64(replicas) * Amount(name, quantity)
		}
	}
	add(b.Spec.AssignedReplicasForCluster(cluster), ptr.Deref(b.Spec.ReplicaRequirements, workv1alpha2.ReplicaRequirements{}).ResourceRequest)
	for _, component := range b.Spec.Components {
		add(component.Replicas, ptr.Deref(component.ReplicaRequirements, workv1alpha2.ComponentReplicaRequirements{}).ResourceRequest)
	}
	return demand
}
