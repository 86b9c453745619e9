package place

import (
	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// notReturned reports the clusters that a divided workload has no replica in only because it was scheduled
// without them. rejected are those of its real schedule. Like them, it reads no capacity.
func notReturned(r *store.Reader, in Input, rejected []prism.RejectedClusters) finding.List {
	b := in.Desired
	if !in.Claimed || !b.Divides() || !assignsReplicas(&b.Spec) {
		return nil
	}
	weighsRoom := b.Spec.Replicas > 1 &&
		b.Spec.Placement.ReplicaScheduling.ReplicaDivisionPreference == policyv1alpha1.ReplicaDivisionPreferenceWeighted
	var clusters []string
	for _, group := range rejected {
		for _, name := range group.Clusters {
			if group.Reason == ReasonNotRescheduled ||
				group.Reason == ReasonResources && weighsRoom && readySinceSchedule(r.Cluster(name), b) {
				clusters = append(clusters, name)
			}
		}
	}
	if len(clusters) == 0 {
		return nil
	}
	return finding.List{finding.NotReturned.On(in.Subject.Meta()).In(clusters...).Says(
		"{object} has no replica in {clusters}, which it could not use when it was last scheduled. Karmada does not move replicas " +
			"by itself; a WorkloadRebalancer does, and kubectl prism plan rebalance shows what that would move.")}
}

func readySinceSchedule(c *model.Cluster, b *model.Binding) bool {
	ready, last := meta.FindStatusCondition(
		c.Object.Status.Conditions,
		clusterv1alpha1.ClusterConditionReady,
	), b.Status.LastScheduledTime
	return ready != nil && ready.Status == metav1.ConditionTrue && last != nil && ready.LastTransitionTime.After(last.Time)
}
