package place

import (
	"context"
	"fmt"
	"maps"
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	estimator "github.com/karmada-io/karmada/pkg/estimator/client"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/lifted"
	corev1 "k8s.io/api/core/v1"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// holds reports whether Karmada's general estimator finds room for a demand in a cluster.
func holds(cluster *clusterv1alpha1.Cluster, demand corev1.ResourceList) bool {
	question := estimator.ReplicaEstimationRequest{
		Clusters:            []*clusterv1alpha1.Cluster{cluster},
		ReplicaRequirements: &workv1alpha2.ReplicaRequirements{ResourceRequest: demand},
	}
	answers, err := estimator.NewGeneralEstimator().MaxAvailableReplicas(context.Background(), question)
	return err != nil || answers[0].Replicas > 0
}

// Lacks returns the resources of which a cluster has less than a demand, even with nothing else running in it.
func Lacks(r *store.Reader, cluster string, demand corev1.ResourceList) (lacking []corev1.ResourceName) {
	if r.Ample(cluster, demand) {
		return nil
	}
	allocatable := r.Allocatable(cluster)
	if allocatable == nil {
		return nil
	}
	empty := &clusterv1alpha1.Cluster{}
	empty.Status.ResourceSummary = &clusterv1alpha1.ResourceSummary{Allocatable: allocatable}
	if holds(empty, demand) {
		return nil
	}
	complete := !model.IsAssumed(r.Cluster(cluster))
	for _, name := range slices.Sorted(maps.Keys(demand)) {
		// Every node has the standard resources, so a Cluster without one has not reported it.
		_, reported := allocatable[name]
		known := reported && !model.AssumesRoom(empty, name) ||
			!reported && complete && lifted.IsScalarResourceName(name)
		if known && !holds(empty, corev1.ResourceList{name: demand[name]}) {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

// AskForLess names the fields by which a workload needs less of a resource, as a sentence without its full stop.
func AskForLess(kind string, scarce corev1.ResourceName) string {
	count := "the object's replicas"
	if kind == util.JobKind {
		count = "spec.parallelism"
	}
	if scarce == corev1.ResourcePods {
		return "Lower " + count
	}
	return fmt.Sprintf("Lower %s or its containers' resources.requests.%s (a limit counts where there is no "+
		"request)", count, scarce)
}

// Without returns the clusters that would be left to a binding if some were excluded from the affinity in use, and
// the field that does so. They are those of a later term if the one in use has too few. It does not read capacity.
func Without(r *store.Reader, settings karmada.Settings, b *model.Binding, excluded []string) ([]string, string) {
	a := observe(r, settings, b)
	_, field := a.affinity()
	terms := b.Spec.Placement.ClusterAffinities
	isExcluded := func(c *clusterv1alpha1.Cluster) bool { return slices.Contains(excluded, c.Name) }
	for next := a.term() + 1; ; next++ {
		fitting := slices.DeleteFunc(a.fitting(), isExcluded)
		if len(fitting) > 0 && a.lowerMinGroups(fitting) == "" {
			return namesOf(fitting), field + ".exclude"
		}
		if next >= len(terms) {
			return nil, ""
		}
		a.status.SchedulerObservedAffinityName = terms[next].AffinityName
		// The exclusion is of the term in use alone.
		if slices.ContainsFunc(a.fitting(), isExcluded) {
			return nil, ""
		}
	}
}

// IgnoresCapacity names a binding's strategy if that gives clusters replicas whatever room they have.
func IgnoresCapacity(spec *workv1alpha2.ResourceBindingSpec) string {
	switch {
	case len(spec.Components) > 0 && len(spec.Placement.SpreadConstraints) == 0:
		return "A workload with components and no spreadConstraints"
	case !spec.IsWorkload():
		return "A kind without replicas"
	case alwaysRescheduled(spec):
		return "A Duplicated workload"
	case weighsStatically(spec.Placement):
		return "A workload with static or equal weights"
	}
	return ""
}

func namesOf(clusters []*clusterv1alpha1.Cluster) (names []string) {
	for _, c := range clusters {
		names = append(names, c.Name)
	}
	return names
}
