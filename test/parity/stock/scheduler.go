package stock

import (
	"maps"
	"slices"
	_ "unsafe" // for go:linkname

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/features"
	worklisters "github.com/karmada-io/karmada/pkg/generated/listers/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/scheduler"
	schedulercache "github.com/karmada-io/karmada/pkg/scheduler/cache"
	"github.com/karmada-io/karmada/pkg/scheduler/core"
	"github.com/karmada-io/karmada/pkg/scheduler/framework/plugins"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/indexregistry"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// Karmada exports only a Run that never returns, so these reach what its worker and its informers call.

//go:linkname doSchedule github.com/karmada-io/karmada/pkg/scheduler.(*Scheduler).doSchedule
func doSchedule(s *scheduler.Scheduler, key string) error

//go:linkname watchesBinding github.com/karmada-io/karmada/pkg/scheduler.(*Scheduler).resourceBindingEventFilter
func watchesBinding(s *scheduler.Scheduler, binding any) bool

//go:linkname affinityGroups github.com/karmada-io/karmada/pkg/scheduler.resourceBindingAffinityGroupIndexer
func affinityGroups(binding any) ([]string, error)

//go:linkname antiAffinityGroups github.com/karmada-io/karmada/pkg/scheduler.resourceBindingAntiAffinityGroupIndexer
func antiAffinityGroups(binding any) ([]string, error)

// Scheduler is a running karmada-scheduler. Only its triggers are restated.
type Scheduler struct {
	server  *Server
	karmada *scheduler.Scheduler
	pending []model.Key
}

// NewScheduler starts a scheduler, which acts on the changes to come.
func NewScheduler(server *Server) *Scheduler {
	s := &Scheduler{server: server, karmada: &scheduler.Scheduler{KarmadaClient: bindingPatcher{server: server}}}
	setField(s.karmada, "schedulerName", scheduler.DefaultScheduler)
	setField(s.karmada, "clusterLister", clusterLister{server: server})
	setField(s.karmada, "eventRecorder", &record.FakeRecorder{})
	server.Watch(s.observe)
	return s
}

// Fork starts a scheduler with the same queue on a copy of the server.
func (s *Scheduler) Fork(server *Server) *Scheduler {
	fork := NewScheduler(server)
	fork.pending = slices.Clone(s.pending)
	return fork
}

// Due empties the queue, and returns the bindings in it that still exist.
func (s *Scheduler) Due() []model.Key {
	due := slices.DeleteFunc(s.pending, func(key model.Key) bool { return s.server.Get(key) == nil })
	s.pending = nil
	// Workload affinity makes the order matter, and no side is to win by it.
	slices.SortFunc(due, model.Key.Compare)
	return slices.Compact(due)
}

// Schedule hands a binding to the scheduler, and queues it again if that fails.
func (s *Scheduler) Schedule(key model.Key) {
	bindings := s.indexed(karmada.KindResourceBinding, cache.Indexers{
		indexregistry.ResourceBindingIndexByAffinityGroup:     affinityGroups,
		indexregistry.ResourceBindingIndexByAntiAffinityGroup: antiAffinityGroups,
	})
	clusterBindings := s.indexed(karmada.KindClusterResourceBinding, nil)
	currentCache.Cache = schedulercache.NewCache(clusterLister{server: s.server}, bindings, 0)
	setField(s.karmada, "bindingLister", worklisters.NewResourceBindingLister(bindings))
	setField(s.karmada, "clusterBindingLister", worklisters.NewClusterResourceBindingLister(clusterBindings))
	setField(s.karmada, "schedulerCache", currentCache)
	s.karmada.Algorithm = algorithm()
	if doSchedule(s.karmada, cache.NewObjectName(key.Namespace, key.Name).String()) != nil {
		s.pending = append(s.pending, key)
	}
}

func (s *Scheduler) indexed(kind string, indexers cache.Indexers) cache.Indexer {
	indexer := cache.NewIndexer(cache.MetaNamespaceKeyFunc, indexers)
	for _, stored := range s.server.List(kind) {
		if err := indexer.Add(stored.Object); err != nil {
			panic(err)
		}
	}
	return indexer
}

// An algorithm starts a goroutine that never ends, so all schedulers share one for each set of plugins.
var (
	algorithms   = map[bool]core.ScheduleAlgorithm{}
	currentCache = &struct{ schedulercache.Cache }{}
)

func algorithm() core.ScheduleAlgorithm {
	withAffinity := features.FeatureGate.Enabled(features.WorkloadAffinity)
	if algorithms[withAffinity] == nil {
		created, err := core.NewGenericScheduler(currentCache, plugins.NewInTreeRegistry())
		if err != nil {
			panic(err)
		}
		algorithms[withAffinity] = created
	}
	return algorithms[withAffinity]
}

func (s *Scheduler) observe(old, current *Stored) {
	if current == nil {
		return
	}
	sameSpec := old != nil && old.Object.GetGeneration() == current.Object.GetGeneration()
	switch o := current.Object.(type) {
	case *workv1alpha2.ResourceBinding, *workv1alpha2.ClusterResourceBinding:
		if watchesBinding(s.karmada, o) && (!sameSpec || !watchesBinding(s.karmada, old.Object)) {
			s.pending = append(s.pending, current.Key)
		}
	case *clusterv1alpha1.Cluster:
		// A cluster that joins, or whose status changes, moves nothing.
		if old != nil && (!sameSpec || !maps.Equal(old.Object.GetLabels(), o.Labels)) {
			s.observeCluster(old.Object.(*clusterv1alpha1.Cluster))
			s.observeCluster(o)
		}
	}
}

func (s *Scheduler) observeCluster(cluster *clusterv1alpha1.Cluster) {
	for _, stored := range s.server.List(karmada.KindResourceBinding, karmada.KindClusterResourceBinding) {
		placement, status := BindingSpec(stored.Object).Placement, BindingStatus(stored.Object)
		if placement == nil {
			continue
		}
		affinity := placement.ClusterAffinity
		if terms := placement.ClusterAffinities; terms != nil && status.SchedulerObservedGeneration == stored.Object.GetGeneration() {
			inUse := slices.IndexFunc(terms, func(term policyv1alpha1.ClusterAffinityTerm) bool {
				return term.AffinityName == status.SchedulerObservedAffinityName
			})
			affinity = &terms[max(0, inUse)].ClusterAffinity
		}
		if affinity == nil || util.ClusterMatches(cluster, *affinity) {
			s.pending = append(s.pending, stored.Key)
		}
	}
}
