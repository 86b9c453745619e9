package memo

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/google/btree"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/advice"
	"github.com/karmada-prism/prism/pkg/engine/health"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/model"
)

// census sums up the objects of each cluster as they change, so that an
// EffectiveCluster costs the same however many it has.
type census struct {
	tallies map[string]*tally
	// counted is how each object's row was last counted.
	counted map[int32]counted
	views   map[string]*prism.EffectiveCluster
	stale   map[string]struct{}
}

type counted struct {
	key     *model.Key
	view    *prism.EffectiveBinding
	holders show.Holders
}

type tally struct {
	counts map[show.Class]int32
	ranked *btree.BTreeG[entry]
}

// entry is one object in one cluster.
type entry struct {
	key      *model.Key
	id       int32
	rank     int8
	onlyHere bool
}

func listedBefore(a, b entry) bool {
	return cmp.Or(cmp.Compare(b.rank, a.rank), a.key.Compare(*b.key)) < 0
}

// keepClusters starts the census. Only those who ask for EffectiveClusters pay for it.
func (v *Views) keepClusters() {
	if v.census != nil {
		return
	}
	v.census = &census{
		tallies: map[string]*tally{}, counted: map[int32]counted{},
		views: map[string]*prism.EffectiveCluster{}, stale: map[string]struct{}{},
	}
	for _, id := range v.objects.ids.All() {
		v.count(id)
	}
	for _, cluster := range v.store.Reader().Clusters() {
		v.census.stale[cluster.Name] = struct{}{}
	}
}

// count brings the tallies in line with an object's row.
func (v *Views) count(id int32) {
	if v.census == nil {
		return
	}
	before, after := v.census.counted[id], counted{}
	if result := v.result(id); result != nil && result.View != nil && len(result.View.Status.Clusters) > 0 {
		reader := v.store.Reader()
		after = counted{key: before.key, view: result.View}
		after.holders = show.HoldersOf(result.View, func(name string) bool { return health.Down(reader.Cluster(name)) })
		if after.key == nil {
			after.key = new(result.Key)
		}
		v.census.counted[id] = after
	} else {
		delete(v.census.counted, id)
	}
	if before == after {
		return
	}
	old, now := before.clusters(), after.clusters()
	aligned := slices.EqualFunc(old, now, func(a, b prism.TargetCluster) bool { return a.Name == b.Name })
	moved := func(i int) bool { return !aligned || before.class(i) != after.class(i) }
	for i := range old {
		if moved(i) {
			v.census.add(old[i].Name, before.key, id, before.class(i), -1)
		}
	}
	for i := range now {
		if moved(i) {
			v.census.add(now[i].Name, after.key, id, after.class(i), 1)
		} else if !reflect.DeepEqual(&old[i], &now[i]) || before.view.Spec != after.view.Spec {
			v.census.stale[now[i].Name] = struct{}{}
		}
	}
}

func (c counted) clusters() []prism.TargetCluster {
	if c.view == nil {
		return nil
	}
	return c.view.Status.Clusters
}

func (c counted) class(i int) show.Class {
	cluster := &c.view.Status.Clusters[i]
	return show.Class{
		State: c.view.Status.State, Health: cluster.Health, OnlyHere: c.holders.NoneBut(cluster.Name), Workload: cluster.Replicas != nil,
	}
}

// add counts an object in or out of a cluster.
func (c *census) add(cluster string, key *model.Key, id int32, class show.Class, delta int32) {
	t := c.tallies[cluster]
	if t == nil {
		t = &tally{counts: map[show.Class]int32{}, ranked: btree.NewG(16, listedBefore)}
		c.tallies[cluster] = t
	}
	e := entry{key: key, id: id, rank: int8(class.Rank()), onlyHere: class.OnlyHere}
	if delta > 0 {
		t.ranked.ReplaceOrInsert(e)
	} else {
		t.ranked.Delete(e)
	}
	t.counts[class] += delta
	if t.counts[class] == 0 {
		delete(t.counts, class)
	}
	if len(t.counts) == 0 {
		delete(c.tallies, cluster)
	}
	c.stale[cluster] = struct{}{}
}

func (v *Views) staleClusters() int {
	if v.census == nil {
		return 0
	}
	return len(v.census.stale)
}

// summarizeClusters redoes the stale EffectiveClusters. No object may be in the queue.
func (v *Views) summarizeClusters() {
	if v.census == nil {
		return
	}
	for name := range v.census.stale {
		old, view := v.census.views[name], v.summarizeCluster(name)
		if reflect.DeepEqual(old, view) {
			continue
		}
		if view == nil {
			delete(v.census.views, name)
		} else {
			v.census.views[name] = view
		}
		for _, receive := range v.clusterSubscribers {
			receive(ClusterChange{Name: name, Old: old, New: view})
		}
	}
	clear(v.census.stale)
}

func (v *Views) summarizeCluster(name string) *prism.EffectiveCluster {
	reader := v.store.Reader()
	in := show.ClusterInput{Settings: v.Engine().Settings, Cluster: reader.Cluster(name), HasHealth: v.hasHealth}
	if in.Cluster == nil {
		return nil
	}
	if t := v.census.tallies[name]; t != nil {
		in.Counts = t.counts
		t.ranked.Ascend(func(e entry) bool {
			in.Objects = append(in.Objects, show.ClusterObject(v.census.counted[e.id].view, name, e.onlyHere))
			return len(in.Objects) < show.MaxListedObjects
		})
	}
	view := show.Cluster(in)
	view.Status.Findings = advice.Silence(reader, &in.Cluster.Meta, view.Status.Findings)
	return view
}

// ClusterChange is the change of an EffectiveCluster. Old or New may be nil.
type ClusterChange struct {
	Name     string
	Old, New *prism.EffectiveCluster
}

// SubscribeClusters is Subscribe for EffectiveClusters.
func (v *Views) SubscribeClusters(receive func(ClusterChange)) {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.keepClusters()
	v.clusterSubscribers = append(v.clusterSubscribers, receive)
}

// Clusters returns all EffectiveClusters, up to date and sorted by name.
func (v *Views) Clusters() (clusters []*prism.EffectiveCluster) {
	v.flushThen(func() {
		v.keepClusters()
		v.summarizeClusters()
		for _, name := range slices.Sorted(maps.Keys(v.census.views)) {
			clusters = append(clusters, v.census.views[name])
		}
	})
	return clusters
}
