package drill

import (
	"encoding/json"
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func taintPolicies(r *store.Reader) (policies []*policyv1alpha1.ClusterTaintPolicy) {
	for _, t := range r.Templates(karmada.TaintPolicyKind, "") {
		policy := &policyv1alpha1.ClusterTaintPolicy{}
		if err := json.Unmarshal(t.JSON, policy); err == nil {
			policies = append(policies, policy)
		}
	}
	return policies
}

// switches names what Karmada lacks to evict from all of these clusters, and what it may lack.
func (d *drill) switches(lost []*model.Cluster) (off, unknown []string) {
	off, unknown = d.settings.EvictionSwitches()
	var untainted []string
	for _, cluster := range lost {
		if !helper.HasNoExecuteTaints(slices.Concat(cluster.Object.Spec.Taints, d.policyTaints(d.settings, notReady(cluster)))) {
			untainted = append(untainted, cluster.Name)
		}
	}
	switch {
	case len(untainted) == 0:
	case !d.settings.Controllers.Runs(karmada.TaintPolicyController):
		off = append(off, "the controller "+karmada.TaintPolicyController+" in --"+karmada.ControllersFlag+
			", without which no policy taints "+words.Few(untainted))
	default:
		off = append(off, "a ClusterTaintPolicy that gives a NoExecute taint to "+words.Few(untainted)+
			" (Karmada's webhook takes one only with --allow-no-execute-taint-policy)")
	}
	return off, unknown
}

// notReady returns a Cluster as Karmada marks it by itself. Nobody reports on a Pull cluster once its agent is lost.
func notReady(cluster *model.Cluster) *clusterv1alpha1.Cluster {
	lost := cluster.Object.DeepCopy()
	ready, key := metav1.ConditionFalse, clusterv1alpha1.TaintClusterNotReady
	if lost.Spec.SyncMode == clusterv1alpha1.Pull {
		ready, key = metav1.ConditionUnknown, clusterv1alpha1.TaintClusterUnreachable
	}
	meta.SetStatusCondition(&lost.Status.Conditions, metav1.Condition{Type: clusterv1alpha1.ClusterConditionReady, Status: ready})
	lost.Spec.Taints = append(lost.Spec.Taints, corev1.Taint{Key: key, Effect: corev1.TaintEffectNoSchedule})
	lost.Generation++
	return lost
}

// policyTaints returns those that ClusterTaintPolicies would add to a Cluster.
func (d *drill) policyTaints(settings karmada.Settings, cluster *clusterv1alpha1.Cluster) (taints []corev1.Taint) {
	if !settings.Controllers.Runs(karmada.TaintPolicyController) {
		return nil
	}
	for _, policy := range d.policies {
		spec := &policy.Spec
		targeted := settings.Version.Selects(spec.TargetClusters, cluster)
		if !targeted || !karmada.AddsTaints(spec, cluster.Status.Conditions) {
			continue
		}
		if karmada.RefusedTaint(spec.Taints) != "" {
			return nil
		}
		for _, taint := range spec.Taints {
			taints = append(taints, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		}
	}
	return taints
}

// asLost returns a Cluster with the taints that its loss brings. With allOn, one of them evicts.
func (d *drill) asLost(cluster *model.Cluster, settings karmada.Settings, allOn bool) *model.Cluster {
	lost := notReady(cluster)
	taints := lost.Spec.Taints
	if settings.Gates.Enabled(karmada.Failover) {
		taints = append(taints, d.policyTaints(settings, lost)...)
	}
	if allOn && !helper.HasNoExecuteTaints(taints) {
		taints = append(taints, corev1.Taint{Key: clusterv1alpha1.TaintClusterNotReady, Effect: corev1.TaintEffectNoExecute})
	}
	lost.Spec.Taints = taints
	changed := &model.Cluster{Meta: cluster.Meta, Object: lost}
	changed.Generation = lost.Generation
	return changed
}
