package model

import (
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"
)

// Usage returns what a binding counts towards the quotas of its namespace, in the unit of Amount. b may be nil.
func (b *Binding) Usage() map[corev1.ResourceName]int64 {
	if b == nil || b.Namespace == "" || b.Spec.ReplicaRequirements == nil && len(b.Spec.Components) == 0 {
		return nil
	}
	usage := map[corev1.ResourceName]int64{}
	for name, quantity := range helper.CalculateResourceUsage(&workv1alpha2.ResourceBinding{Spec: b.Spec}) {
		usage[name] = Amount(name, quantity)
	}
	return usage
}

// OverQuota reports whether a quota refused the scheduler's last attempt, which it then repeats. b may be nil.
func (b *Binding) OverQuota() bool {
	return b != nil && b.Refusal() != nil && b.Refusal().Reason == workv1alpha2.BindingReasonQuotaExceeded
}
