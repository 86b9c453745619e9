package state

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cow"
	"github.com/karmada-prism/prism/pkg/entries"
)

// retiredLimit bounds the memory of deleted policies. Forgetting one is safe:
// it only withholds a cleanup.
const retiredLimit = 50_000

// Store is the state of a control plane, from informers, files or a preview.
// It does no locking.
type Store struct {
	ids     cow.Map[Key, int32]
	objects cow.Slots[Object]
	index   Index
	// policies holds the IDs of those under each term, in the order of likelyRank.
	policies cow.Map[Topic, []int32]
	// demand adds up what the bindings ask of each cluster.
	demand cow.Map[demandKey, int64]
	// syncs holds the last sync of each Work, by its syncID.
	syncs cow.Map[Topic, lastSync]
	// reached holds for each cluster the second up to which Karmada has dealt with the manifests for it.
	reached cow.Map[string, int64]
	// lastVersion is the highest resource version that any object has had.
	lastVersion uint64

	clusters     []*Cluster
	kinds        map[schema.GroupKind]Kind
	undiscovered []string
	// retired holds the last annotations of the policies seen to go, by ID.
	retired cow.Map[string, entries.Set]

	// ranges is nil unless the store is partial. It holds the cause for which a range is lacking, or none.
	ranges map[Range]string

	unread          []Unread
	assumesClusters bool

	changes Changes
}

// Changes is what happened to a store since it was last asked.
type Changes struct {
	Topics []Topic
	// Subjects are the templates that changed objects are about.
	Subjects []Key
	Policies []Key
	// Clusters are the names of those that changed in any way.
	Clusters []string
}

// NewStore returns an empty store.
func NewStore() *Store { return &Store{kinds: map[schema.GroupKind]Kind{}} }

// Clone returns an independent copy with no pending changes. Its cost does not grow with the objects.
func (s *Store) Clone() *Store {
	return &Store{
		ids: s.ids.Clone(), objects: s.objects.Clone(), index: s.index.Clone(), retired: s.retired.Clone(),
		policies: s.policies.Clone(), demand: s.demand.Clone(), lastVersion: s.lastVersion, clusters: s.clusters,
		kinds: maps.Clone(s.kinds), undiscovered: s.undiscovered, ranges: maps.Clone(s.ranges),
		unread: s.unread, assumesClusters: s.assumesClusters, syncs: s.syncs.Clone(), reached: s.reached.Clone(),
	}
}

// LastVersion returns the highest resource version that any object has had.
func (s *Store) LastVersion() uint64 { return s.lastVersion }

// TakeChanges returns and forgets the pending changes.
func (s *Store) TakeChanges() Changes {
	changes := s.changes
	s.changes = Changes{}
	return changes
}

// Invalidate announces that the answer to a topic changed.
func (s *Store) Invalidate(t Topic) { s.changes.Topics = append(s.changes.Topics, t) }

func (s *Store) get(key Key) Object {
	if id, ok := s.ids.Get(key); ok {
		return s.at(id)
	}
	return nil
}

func (s *Store) at(id int32) Object { return *s.objects.At(id) }

// Put adds or replaces an object.
func (s *Store) Put(object Object) {
	m := object.Metadata()
	id, exists := s.ids.Get(m.Key)
	if !exists {
		id = s.objects.Add()
		s.ids.Set(m.Key, id)
	}
	s.lastVersion = max(s.lastVersion, Version(m.ResourceVersion))
	object = withHistory(s.at(id), object)
	if work, ok := object.(*Work); ok {
		s.shareWithSiblings(work)
		s.noteReached(work)
	}
	s.replace(id, object)
}

// Delete removes an object, if it is there.
func (s *Store) Delete(key Key) {
	if id, ok := s.ids.Get(key); ok {
		s.replace(id, nil)
		s.ids.Delete(key)
		s.objects.Remove(id)
		s.syncs.Delete(syncID(key))
	}
}

// Retire removes a policy whose deletion was seen, and keeps its last word on
// cleanup. A policy that merely turns out to be gone is removed with Delete.
func (s *Store) Retire(last *Policy) {
	if last.Propagation != nil {
		if s.retired.Len() >= retiredLimit {
			s.retired = cow.Map[string, entries.Set]{}
		}
		choice := last.Annotations.Except(func(key, _ string) bool { return key != prism.OnUnmatchAnnotation })
		s.retired.Set(last.ID(), choice)
	}
	s.Delete(last.Key)
}

func (s *Store) replace(id int32, object Object) {
	old := s.at(id)
	terms := s.fileByTerms(id, old, object)
	*s.objects.Edit(id) = object
	from, to := filedUnder(old), filedUnder(object)
	s.index.Move(id, from, to)
	either := cmp.Or(object, old)
	if _, ok := either.(*Cluster); ok {
		s.clusters = filed[*Cluster](s, clustersTopic)
		s.changes.Clusters = append(s.changes.Clusters, either.Metadata().Name)
		s.announceCapacity(old, object)
	}
	if old != nil && object != nil && equivalent(old, object) {
		*s.objects.Edit(id) = sharing(old, object)
		s.announceStatus(old, object)
		return
	}
	s.addDemand(old, -1)
	s.addDemand(object, 1)
	s.Invalidate(objectTopic(either.Metadata().Key))
	// Lists of templates are read for their names and labels only.
	_, isTemplate := either.(*Template)
	if !isTemplate || !slices.Equal(from, to) || old.Metadata().Labels != object.Metadata().Labels {
		s.changes.Topics = append(append(append(s.changes.Topics, from...), to...), terms...)
	}
	if subject, ok := SubjectOf(object); ok {
		s.changes.Subjects = append(s.changes.Subjects, subject)
	} else if p, ok := either.(*Policy); ok {
		s.changes.Policies = append(s.changes.Policies, p.Key)
	}
	if b, ok := old.(*Binding); ok && object == nil {
		// Its Works now count as what their manifests say, which may be no template at all.
		for _, work := range filed[*Work](s, ownedTopic(b.ID())) {
			s.changes.Subjects = append(s.changes.Subjects, work.Identity)
		}
	}
}

func (s *Store) announceCapacity(old, object Object) {
	before, _ := old.(*Cluster)
	after, _ := object.(*Cluster)
	if before == nil || after == nil || !equality.Semantic.DeepEqual(before.Object.Status.ResourceSummary, after.Object.Status.ResourceSummary) {
		s.Invalidate(capacityTopic)
	}
}

// SubjectOf returns the template that an object may be about. A Work is about
// its manifest's identity only while it has no binding.
func SubjectOf(object Object) (Key, bool) {
	switch o := object.(type) {
	case *Template:
		return o.Key, true
	case *Binding:
		return o.Subject(), true
	case *Work:
		return o.Identity, (o.BindingID() != "" || o.Standalone()) && o.Identity.Name != ""
	}
	return Key{}, false
}

// equivalent reports whether two versions of an object give the same answers.
func equivalent(old, object Object) bool {
	switch before := old.(type) {
	case *Template:
		after := object.(*Template)
		return before.Content == after.Content && before.EditedAt == after.EditedAt && before.HasBody() == after.HasBody()
	case *Binding:
		return equalButVersion(before, object.(*Binding))
	case *Work:
		return reflect.DeepEqual(before, object.(*Work).withStatusOf(before))
	case *Policy:
		return equalButVersion(before, object.(*Policy))
	case *Cluster:
		return equality.Semantic.DeepEqual(schedulingView(before), schedulingView(object.(*Cluster)))
	}
	return false
}

type pointerTo[T any] interface {
	*T
	Object
}

func atVersion[T any, P pointerTo[T]](object P, resourceVersion string) P {
	copied := *object
	P(&copied).Metadata().ResourceVersion = resourceVersion
	return &copied
}

func equalButVersion[T any, P pointerTo[T]](before, after P) bool {
	return reflect.DeepEqual(before, atVersion(after, before.Metadata().ResourceVersion))
}

func schedulingView(c *Cluster) clusterv1alpha1.Cluster {
	view := *c.Object
	view.ResourceVersion, view.Status.ResourceSummary, view.Status.NodeSummary = "", nil, nil
	return view
}

// Version returns a resource version as a number, 0 if it is not one.
func Version(resourceVersion string) uint64 {
	n, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return n
}

// withHistory notes on a copy of object what only a change can tell: Karmada's
// detector acts on events, so their order decides Lazy activation and preemption.
func withHistory(old, object Object) Object {
	version := Version(object.Metadata().ResourceVersion)
	switch o := object.(type) {
	case *Template:
		t := *o
		before, _ := old.(*Template)
		t.ChangedAt = version
		if before != nil && before.userContent == t.userContent {
			t.ChangedAt = before.ChangedAt
		}
		claimed := t.Claim() != nil
		switch {
		case before == nil && claimed:
			t.EditedAt, t.Edited = 0, false
		case before == nil, before.userContent != t.userContent, before.Content != t.Content && !claimed:
			t.EditedAt, t.Edited = version, before != nil
		default:
			t.EditedAt, t.Edited = before.EditedAt, before.Edited
		}
		return &t
	case *Policy:
		p := *o
		p.Changed, p.ChangedAt, p.FormerPriority = false, version, p.Priority()
		if before, _ := old.(*Policy); before != nil && before.UID == p.UID {
			p.Changed, p.FormerPriority = true, before.Priority()
			if before.Generation == p.Generation {
				p.Changed, p.ChangedAt, p.FormerPriority = before.Changed, before.ChangedAt, before.FormerPriority
			}
		}
		return &p
	case *Work:
		w := *o
		before, _ := old.(*Work)
		w.Exchange.History, w.LastSent = historyOf(before, o), lastSent(before, o)
		return &w
	}
	return object
}

// SetKind records a kind that the control plane serves.
func (s *Store) SetKind(kind Kind) {
	if s.kinds[kind.GroupKind] != kind {
		s.kinds[kind.GroupKind] = kind
		s.changes.Topics = append(s.changes.Topics, kindTopic(kind.GroupKind), discoveryTopic)
	}
}

// RemoveKind forgets a kind that is no longer served, and its objects.
func (s *Store) RemoveKind(kind schema.GroupKind) {
	delete(s.kinds, kind)
	s.changes.Topics = append(s.changes.Topics, kindTopic(kind), discoveryTopic)
	for object := range s.All() {
		if key := object.Metadata().Key; key.GroupKind() == kind {
			s.Delete(key)
		}
	}
}

// SetUndiscovered records the groups whose discovery fails.
func (s *Store) SetUndiscovered(groups []string) {
	if sorted := slices.Sorted(slices.Values(groups)); !slices.Equal(sorted, s.undiscovered) {
		s.undiscovered = sorted
		s.Invalidate(discoveryTopic)
	}
}

// All yields every object, in no particular order.
func (s *Store) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for id := range s.objects.Len() {
			if object := s.at(id); object != nil && !yield(object) {
				return
			}
		}
	}
}

// Kinds returns the served kinds, sorted.
func (s *Store) Kinds() []Kind {
	return slices.SortedFunc(maps.Values(s.kinds), func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}
