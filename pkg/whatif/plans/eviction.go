package plans

import (
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// The commands here evict from a cluster. A patch that replaces or removes something first tests that it is as
// planned, so that a plan which has gone out of date fails and changes nothing.

const (
	tasksPath    = "/spec/gracefulEvictionTasks"
	clustersPath = "/spec/clusters"
	producer     = "kubectl-prism"
)

// task returns an eviction that Karmada never ends by itself.
func (d *drain) task(b *model.Binding) workv1alpha2.GracefulEvictionTask {
	task := workv1alpha2.GracefulEvictionTask{
		FromCluster:      d.cluster.Name,
		Reason:           "Drain",
		Producer:         producer,
		SuppressDeletion: new(true),
	}
	if !b.Spec.TargetContains(d.cluster.Name) {
		return task // A dependency's.
	}
	task.ClustersBeforeFailover = sets.List(util.ConvertToClusterNames(b.Spec.Clusters))
	if replicas := b.Spec.AssignedReplicasForCluster(d.cluster.Name); replicas > 0 {
		task.Replicas = &replicas
	}
	if purgesFirst(b) {
		task.PurgeMode = policyv1alpha1.PurgeModeDirectly
	}
	return task
}

// purgesFirst reports whether an object's policy says that two copies of it must not run at once.
func purgesFirst(b *model.Binding) bool {
	failover := ptr.Deref(b.Spec.Failover, policyv1alpha1.FailoverBehavior{})
	return failover.Cluster != nil && failover.Cluster.PurgeMode == policyv1alpha1.PurgeModeDirectly ||
		failover.Application != nil &&
			karmada.PurgesDirectly(workv1alpha2.GracefulEvictionTask{PurgeMode: failover.Application.PurgeMode})
}

func (d *drain) isOwn(task workv1alpha2.GracefulEvictionTask) bool {
	return task.Producer == producer && task.FromCluster == d.cluster.Name
}

func (d *drain) ownTask(b *model.Binding) int {
	return slices.IndexFunc(b.Spec.GracefulEvictionTasks, d.isOwn)
}

// dividesReplicas is true of a binding that the scheduler looks at again only if its replicas do not add up.
func dividesReplicas(spec *workv1alpha2.ResourceBindingSpec) bool {
	return spec.IsWorkload() && spec.Placement.ReplicaSchedulingType() == policyv1alpha1.ReplicaSchedulingTypeDivided
}

func (d *drain) addTask(b *model.Binding) []operation {
	if len(b.Spec.GracefulEvictionTasks) > 0 {
		return []operation{add(tasksPath+"/0", d.task(b))}
	}
	return []operation{test(tasksPath, nil), add(tasksPath, []workv1alpha2.GracefulEvictionTask{d.task(b)})}
}

// hold keeps a dependency's Work, which Karmada would delete as soon as its parent is evicted.
func (d *drain) hold(b *model.Binding) []prism.PlanCommand {
	return []prism.PlanCommand{patch(b.Key, d.addTask(b)...)}
}

func (d *drain) evict(b *model.Binding) []prism.PlanCommand {
	operations := d.addTask(b)
	if dividesReplicas(&b.Spec) {
		path := fmt.Sprintf("%s/%d", clustersPath, model.Shares(b.Spec.Clusters).Index(d.cluster.Name))
		operations = append(operations, test(path+"/name", d.cluster.Name), remove(path))
	}
	return []prism.PlanCommand{patch(b.Key, operations...)}
}

func (d *drain) removeTask(b *model.Binding) []operation {
	path := fmt.Sprintf("%s/%d", tasksPath, max(0, d.ownTask(b)))
	operations := []operation{test(path+"/producer", producer), test(path+"/fromCluster", d.cluster.Name), remove(path)}
	// An empty list would fail the test of a later plan, which cannot tell it from none.
	if others := slices.DeleteFunc(slices.Clone(b.Spec.GracefulEvictionTasks), d.isOwn); len(others) == 0 {
		operations = append(operations, test(tasksPath, []string{}), remove(tasksPath))
	}
	return operations
}

func (d *drain) release(b *model.Binding) []prism.PlanCommand {
	return []prism.PlanCommand{patch(b.Key, d.removeTask(b)...)}
}
