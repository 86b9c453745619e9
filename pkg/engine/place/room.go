package place

import (
	"maps"
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler/core"
	"github.com/karmada-io/karmada/pkg/scheduler/core/spreadconstraint"
	"github.com/karmada-io/karmada/pkg/scheduler/framework"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// details returns the score and the room that the core finds in some clusters, by name. With no spread
// constraint it leaves none of them out.
func (a *attempt) details(scores framework.ClusterScoreList, spec *workv1alpha2.ResourceBindingSpec) map[string]detail {
	unspread := *spec.Placement
	unspread.SpreadConstraints = nil
	found, _ := core.SelectClusters(scores, &unspread, spec, &a.status, nil) // Only a constraint can fail.
	byName := map[string]detail{}
	for _, d := range found {
		byName[d.Name] = d
	}
	return byName
}

type detail = spreadconstraint.ClusterDetailInfo

// room returns how many further replicas of a spec the core finds room for in a cluster, and the resource
// that runs out first: the one that alone leaves the least.
func (a *attempt) room(cluster *clusterv1alpha1.Cluster, spec *workv1alpha2.ResourceBindingSpec) (int32, corev1.ResourceName) {
	ask := func(spec *workv1alpha2.ResourceBindingSpec) int32 {
		return a.details(framework.ClusterScoreList{{Cluster: cluster}}, spec)[cluster.Name].AllocatableReplicas
	}
	limit, least := corev1.ResourcePods, ask(requestingOnly(spec, ""))
	requested := sets.New[corev1.ResourceName]()
	for _, requests := range requestsIn(spec) {
		requested.Insert(slices.Collect(maps.Keys(requests))...)
	}
	for _, name := range sets.List(requested) {
		if alone := ask(requestingOnly(spec, name)); alone < least {
			limit, least = name, alone
		}
	}
	return ask(spec), limit
}

func requestsIn(spec *workv1alpha2.ResourceBindingSpec) (lists []corev1.ResourceList) {
	if spec.ReplicaRequirements != nil {
		lists = append(lists, spec.ReplicaRequirements.ResourceRequest)
	}
	for _, component := range spec.Components {
		if component.ReplicaRequirements != nil {
			lists = append(lists, component.ReplicaRequirements.ResourceRequest)
		}
	}
	return lists
}

func requestingOnly(spec *workv1alpha2.ResourceBindingSpec, kept corev1.ResourceName) *workv1alpha2.ResourceBindingSpec {
	narrowed := spec.DeepCopy()
	for _, requests := range requestsIn(narrowed) {
		maps.DeleteFunc(requests, func(name corev1.ResourceName, _ resource.Quantity) bool { return name != kept })
	}
	return narrowed
}

// componentFits asks for the room of each component as if it were a workload of its own.
func (a *attempt) componentFits(cluster *clusterv1alpha1.Cluster) (fits []prism.ComponentFit) {
	for _, component := range a.spec.Components {
		alone := a.spec.DeepCopy()
		alone.Components, alone.Replicas, alone.ReplicaRequirements = nil, 1, nil
		if needs := component.ReplicaRequirements; needs != nil {
			alone.ReplicaRequirements = &workv1alpha2.ReplicaRequirements{
				ResourceRequest: needs.ResourceRequest,
				NodeClaim:       needs.NodeClaim,
			}
		}
		if room, limit := a.room(cluster, alone); !model.AssumesRoom(cluster, limit) {
			fits = append(
				fits,
				prism.ComponentFit{Name: component.Name, Replicas: component.Replicas, Room: room, LimitedBy: string(limit)},
			)
		}
	}
	return fits
}
