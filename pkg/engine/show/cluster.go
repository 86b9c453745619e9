package show

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Class is what an EffectiveCluster counts an object by.
type Class struct {
	State    prism.State
	Health   prism.Health
	OnlyHere bool
	Workload bool
}

// Rank orders the objects of a cluster: the higher, the earlier it is listed.
func (c Class) Rank() int {
	rank := 4 * c.Health.Rank()
	if c.OnlyHere {
		rank += 2
	}
	if c.Workload {
		rank++
	}
	return rank
}

// Holders are the first two ready clusters that have an object. Two are enough to
// tell that each of its clusters has another beside it.
type Holders [2]string

// HoldersOf returns an object's holders.
func HoldersOf(view *prism.EffectiveBinding, down func(cluster string) bool) (holders Holders) {
	absent := []prism.WorkState{prism.WorkMissing, prism.WorkApplyFailed, prism.WorkRemoving, prism.WorkEvicting}
	found := 0
	for i := 0; i < len(view.Status.Clusters) && found < len(holders); i++ {
		if c := &view.Status.Clusters[i]; !slices.Contains(absent, c.Work) && !down(c.Name) {
			holders[found] = c.Name
			found++
		}
	}
	return holders
}

// NoneBut reports whether no other ready cluster has the object.
func (h Holders) NoneBut(cluster string) bool { return h == Holders{} || h == Holders{cluster} }

// ClusterObject returns the entry of an object in the EffectiveCluster of one of its clusters.
func ClusterObject(view *prism.EffectiveBinding, cluster string, onlyHere bool) prism.ClusterObject {
	i := slices.IndexFunc(view.Status.Clusters, func(c prism.TargetCluster) bool { return c.Name == cluster })
	c := &view.Status.Clusters[i]
	object := prism.ClusterObject{
		Resource: view.Spec.Resource, Work: c.Work, Health: c.Health, OnlyHere: onlyHere,
		Replicas: c.Replicas, ReadyReplicas: c.ReadyReplicas, Message: c.Message,
	}
	// The cluster's own finding tells of an outage.
	if c.Health != prism.HealthHealthy && c.Work != prism.WorkUnknown {
		object.Message = cmp.Or(c.Message, c.HealthMessage)
	}
	return object
}

// ClusterInput is a Cluster with a summary of its objects.
type ClusterInput struct {
	Settings karmada.Settings
	Cluster  *model.Cluster
	Counts   map[Class]int32
	// Objects are the first by rank.
	Objects []prism.ClusterObject
	// HasHealth is false where no member reports.
	HasHealth bool
}

// Cluster returns an EffectiveCluster.
func Cluster(in ClusterInput) *prism.EffectiveCluster {
	cluster := in.Cluster
	view := &prism.EffectiveCluster{
		ObjectMeta: namedViewMeta(&cluster.Meta, cluster.Name),
		Spec:       prism.EffectiveClusterSpec{Cluster: cluster.Reference()},
		Status:     prism.EffectiveClusterStatus{Objects: in.Objects, Resources: resourcesOf(cluster)},
	}
	s := &view.Status
	addCounts(s, in.Counts)
	for _, taint := range cluster.Object.Spec.Taints {
		s.Taints = append(s.Taints, prism.ClusterTaint{Key: taint.Key, Value: taint.Value, Effect: string(taint.Effect)})
	}
	ready := condition(&cluster.Meta, prism.ConditionReady, metav1.ConditionUnknown, "NeverReported")
	if reported := cluster.Ready(); reported != nil {
		ready = *reported
	}
	s.Ready, s.Conditions = ready.Status, []metav1.Condition{ready}
	if health.Down(cluster) {
		outage := health.Outage(in.Settings, cluster, atStake(s))
		s.Findings = finding.List{finding.ClusterNotReady.On(cluster).In(cluster.Name).Says("%s", outage)}
	}
	if in.HasHealth {
		if s.Ready != metav1.ConditionTrue {
			s.Health = prism.HealthUnknown
		}
		healthy := condition(&cluster.Meta, prism.ConditionHealthy, statusOf(s.Health), cmp.Or(string(s.Health), "NoObjects"))
		s.Conditions = append(s.Conditions, healthy)
	}
	return view
}

func addCounts(s *prism.EffectiveClusterStatus, counts map[Class]int32) {
	states, healths := map[prism.State]int32{}, map[prism.Health]int32{}
	for class, count := range counts {
		s.Total += count
		states[class.State] += count
		if class.OnlyHere {
			s.OnlyHere += count
		}
		if class.Health != "" {
			healths[class.Health] += count
		}
	}
	for _, each := range States {
		if states[each] > 0 {
			s.States = append(s.States, prism.StateCount{State: each, Objects: states[each]})
		}
	}
	worstFirst := func(a, b prism.Health) int { return cmp.Compare(b.Rank(), a.Rank()) }
	for _, each := range slices.SortedFunc(maps.Keys(healths), worstFirst) {
		s.Healths = append(s.Healths, prism.HealthCount{Health: each, Objects: healths[each]})
		s.Health = cmp.Or(s.Health, each)
	}
}

// atStake names what runs in a cluster and nowhere else.
func atStake(s *prism.EffectiveClusterStatus) string {
	const shown = 5
	switch {
	case s.Total == 0:
		return "No object goes there. "
	case s.OnlyHere == 0:
		return fmt.Sprintf("Each of its objects (%d) is also in a ready cluster. ", s.Total)
	}
	names, named := "", int32(0)
	for _, o := range s.Objects {
		if o.OnlyHere && named < shown {
			names += ", " + model.KeyFor(o.Resource).String()
			named++
		}
	}
	if named < s.OnlyHere {
		names += fmt.Sprintf(", and %d more", s.OnlyHere-named)
	}
	return fmt.Sprintf("It alone has %d of its %d objects:%s. ", s.OnlyHere, s.Total, names[1:])
}

func resourcesOf(cluster *model.Cluster) []prism.ClusterResource {
	summary := cluster.Object.Status.ResourceSummary
	if summary == nil {
		return nil
	}
	var resources []prism.ClusterResource
	for _, name := range slices.Sorted(maps.Keys(summary.Allocatable)) {
		allocatable, requested := summary.Allocatable[name], summary.Allocated[name].DeepCopy()
		requested.Add(summary.Allocating[name])
		if !allocatable.IsZero() || name == corev1.ResourceCPU {
			resources = append(resources, prism.ClusterResource{
				Name: string(name), Requested: requested.String(), Allocatable: allocatable.String(),
			})
		}
	}
	return resources
}
