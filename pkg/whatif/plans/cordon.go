package plans

import (
	"fmt"
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

const taintsPath = "/spec/taints"

// cordonTaint is that of `karmadactl cordon`.
var cordonTaint = corev1.Taint{Key: clusterv1alpha1.TaintClusterUnscheduler, Effect: corev1.TaintEffectNoSchedule}

func isCordon(taint corev1.Taint) bool { return taint.MatchTaint(&cordonTaint) }

func cordonedTaints(cluster *model.Cluster) []corev1.Taint {
	taints := slices.Clone(cluster.Object.Spec.Taints)
	if !slices.ContainsFunc(taints, isCordon) {
		taints = append(taints, cordonTaint)
	}
	return taints
}

// cordon puts its taint first, where the way back finds it whatever taints come and go meanwhile.
func cordon(cluster *model.Cluster) []prism.PlanCommand {
	var operations []operation
	switch taints := cluster.Object.Spec.Taints; {
	case len(taints) == 0:
		operations = []operation{test(taintsPath, nil), add(taintsPath, []corev1.Taint{cordonTaint})}
	case isCordon(taints[0]):
		return nil
	default:
		if i := slices.IndexFunc(taints, isCordon); i > 0 {
			operations = removeCordon(i)
		}
		operations = append(operations, add(taintsPath+"/0", cordonTaint))
	}
	return []prism.PlanCommand{patch(cluster.Key, operations...)}
}

func removeCordon(index int) []operation {
	path := fmt.Sprintf("%s/%d", taintsPath, index)
	return []operation{test(path+"/key", cordonTaint.Key), remove(path)}
}

// reopening returns the steps that take off a cordon, which is at an index among the taints. They can be taken twice.
func reopening(cluster *model.Cluster, index int) []prism.PlanStep {
	name, uncordon := typedName(cluster.Key), patch(cluster.Key, removeCordon(index)...)
	uncordon.OnlyIf = []string{"get", name, "-o", fmt.Sprintf("jsonpath={.spec.taints[?(@.key==%q)].key}", cordonTaint.Key)}
	return []prism.PlanStep{
		{
			Title:    "Wait until " + cluster.Name + " is ready",
			Commands: []prism.PlanCommand{{Args: []string{"wait", name, "--for=condition=Ready", timeout}}},
		},
		{Title: "Uncordon it", Commands: []prism.PlanCommand{uncordon}},
	}
}

// reopen plays those steps.
func (d *drain) reopen() action {
	return d.setTaints(slices.DeleteFunc(cordonedTaints(d.cluster), isCordon))
}

// setTaints also makes the cluster ready when it takes the cordon off, as the steps wait for that.
func (d *drain) setTaints(taints []corev1.Taint) action {
	return func(s *controllers.Simulation) {
		old := clusterIn(s.Views(), d.cluster.Name)
		changed := &model.Cluster{Meta: old.Meta, Object: old.Object.DeepCopy()}
		changed.Object.Spec.Taints = taints
		if !slices.ContainsFunc(taints, isCordon) {
			recovered(changed.Object)
		}
		if !equality.Semantic.DeepEqual(old.Object.Spec, changed.Object.Spec) {
			changed.Generation++
			changed.Object.Generation++
		}
		s.Apply(controllers.Change{Apply: []model.Object{changed}})
	}
}

// recovered makes a Cluster what Karmada makes of it once it is ready.
func recovered(cluster *clusterv1alpha1.Cluster) {
	meta.SetStatusCondition(
		&cluster.Status.Conditions,
		metav1.Condition{Type: clusterv1alpha1.ClusterConditionReady, Status: metav1.ConditionTrue},
	)
	cluster.Spec.Taints = slices.DeleteFunc(cluster.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key == clusterv1alpha1.TaintClusterNotReady || t.Key == clusterv1alpha1.TaintClusterUnreachable
	})
}
