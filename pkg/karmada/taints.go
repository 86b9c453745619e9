package karmada

import (
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/lifted"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ClusterConditions are the types that Karmada itself sets on a Cluster.
var ClusterConditions = []string{clusterv1alpha1.ClusterConditionReady,
	clusterv1alpha1.ClusterConditionCompleteAPIEnablements}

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

// RefusedTaint returns the field of the first of a policy's taints that no Cluster takes, or else nothing.
// The policy itself is accepted, and the one write that has all policies' taints then fails.
func RefusedTaint(taints []policyv1alpha1.Taint) string {
	var asked []corev1.Taint
	for _, taint := range taints {
		asked = append(asked, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
	}
	if errs := lifted.ValidateClusterTaints(asked, field.NewPath("spec", "taints")); len(errs) > 0 {
		return errs[0].Field
	}
	return ""
}

// Accepts reports whether a status of its type meets a condition of a ClusterTaintPolicy.
func Accepts(wanted policyv1alpha1.MatchCondition, status metav1.ConditionStatus) bool {
	if slices.Contains(wanted.StatusValues, status) {
		return wanted.Operator == policyv1alpha1.MatchConditionOpIn
	}
	return wanted.Operator == policyv1alpha1.MatchConditionOpNotIn
}
