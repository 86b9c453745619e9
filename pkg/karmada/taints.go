package karmada

import (
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ClusterConditions are the types that Karmada itself sets on a Cluster.
var ClusterConditions = []string{clusterv1alpha1.ClusterConditionReady, clusterv1alpha1.ClusterConditionCompleteAPIEnablements}

// AddsTaints reports whether a ClusterTaintPolicy taints a targeted cluster that has these conditions.
// It removes after it adds.
func AddsTaints(spec *policyv1alpha1.ClusterTaintPolicySpec, conditions []metav1.Condition) bool {
	hold := func(all []policyv1alpha1.MatchCondition) bool {
		return len(all) > 0 && !slices.ContainsFunc(all, func(wanted policyv1alpha1.MatchCondition) bool {
			condition := meta.FindStatusCondition(conditions, wanted.ConditionType)
			return condition == nil || !Accepts(wanted, condition.Status)
		})
	}
	return hold(spec.AddOnConditions) && !hold(spec.RemoveOnConditions)
}

// Accepts reports whether a status of its type meets a condition of a ClusterTaintPolicy.
func Accepts(wanted policyv1alpha1.MatchCondition, status metav1.ConditionStatus) bool {
	return slices.Contains(wanted.StatusValues, status) == (wanted.Operator == policyv1alpha1.MatchConditionOpIn)
}
