// Package store holds the objects of a control plane, and records what each reader asked of it, so that a change
// makes stale only the results that read it.
package store

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/cow"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// retiredLimit bounds the memory of deleted policies. Forgetting one is safe:
// it only withholds a cleanup.
const retiredLimit = 50_000

// Store is the state of a control plane, from informers, files or a preview.
// It does no locking.
type Store struct {
	ids     cow.Map[model.Key, int32]
	objects cow.Slots[model.Object]
	index   Index
	// demand adds up what the bindings ask of each cluster.
	demand cow.Map[demandKey, int64]
	// syncs holds the last sync of each Work, by its syncID.
	syncs cow.Map[Topic, model.Sync]
	// reached holds for each cluster the second up to which Karmada has dealt with the manifests for it.
	reached cow.Map[string, int64]
	// lastVersion is the highest resource version that any object has had.
	lastVersion uint64

	clusters     []*model.Cluster
	rules        []*model.Template
	kinds        map[schema.GroupKind]model.Kind
	undiscovered []string
	// retired holds the last annotations of the policies seen to go, by ID.
	retired cow.Map[string, entries.Set]

	// ranges is nil unless the store is partial. It holds the cause for which a range is lacking, or none.
	ranges map[Range]string

	unread          []Unread
	assumesClusters bool

	changes    Changes
	keepsEdits bool
}

// Changes is what happened to a store since it was last asked.
type Changes struct {
	Topics []Topic
	// Subjects are the templates that changed objects are about.
	Subjects []model.Key
	// WorkTopics and WorkSubjects are the same for changes of Works, which come one for each cluster.
	WorkTopics   []Topic
	WorkSubjects []model.Key
	// CapacityTopics are those of what is allocated in a cluster, which changes with nearly every report.
	CapacityTopics []Topic
	Policies       []model.Key
	// Clusters are the names of those that changed in any way.
	Clusters []string
	// Edits are listed only after KeepEdits.
	Edits []*Edit
}

// New returns an empty store.
func New() *Store { return &Store{kinds: map[schema.GroupKind]model.Kind{}} }

// Clone returns an independent copy with no pending changes. Its cost does not grow with the objects.
func (s *Store) Clone() *Store {
	return &Store{
		ids: s.ids.Clone(), objects: s.objects.Clone(), index: s.index.Clone(), retired: s.retired.Clone(),
		demand: s.demand.Clone(), lastVersion: s.lastVersion, clusters: s.clusters, rules: s.rules,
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

func (s *Store) get(key model.Key) model.Object {
	if id, ok := s.ids.Get(key); ok {
		return s.at(id)
	}
	return nil
}

func (s *Store) at(id int32) model.Object { return *s.objects.At(id) }

// Put adds or replaces an object.
func (s *Store) Put(object model.Object) {
	m := object.Metadata()
	id, exists := s.ids.Get(m.Key)
	if !exists {
		id = s.objects.Add()
		s.ids.Set(m.Key, id)
	}
	s.lastVersion = max(s.lastVersion, model.Version(m.ResourceVersion))
	object = model.WithHistory(s.at(id), object)
	if work, ok := object.(*model.Work); ok {
		s.shareWithSiblings(work)
		s.noteReached(work)
	}
	s.replace(id, object)
}

// Delete removes an object, if it is there.
func (s *Store) Delete(key model.Key) {
	if id, ok := s.ids.Get(key); ok {
		s.replace(id, nil)
		s.ids.Delete(key)
		s.objects.Remove(id)
		s.syncs.Delete(syncID(key))
	}
}

// Retire removes a policy whose deletion was seen, and keeps its last word on
// cleanup. A policy that merely turns out to be gone is removed with Delete.
func (s *Store) Retire(last *model.Policy) {
	if last.Propagation != nil {
		if s.retired.Len() >= retiredLimit {
			s.retired = cow.Map[string, entries.Set]{}
		}
		choice := last.Annotations.Except(func(key, _ string) bool { return key != prism.OnUnmatchAnnotation })
		s.retired.Set(last.ID(), choice)
	}
	s.Delete(last.Key)
}

func (s *Store) replace(id int32, object model.Object) {
	old := s.at(id)
	*s.objects.Edit(id) = object
	from, to := filedUnder(old), filedUnder(object)
	s.index.Move(id, from, to)
	either := cmp.Or(object, old)
	if _, ok := either.(*model.Cluster); ok {
		s.clusters = filed[*model.Cluster](s, clustersTopic)
		s.changes.Clusters = append(s.changes.Clusters, either.Metadata().Name)
		s.announceCapacity(old, object)
	}
	if old != nil && object != nil && model.Equivalent(old, object) {
		*s.objects.Edit(id) = model.Sharing(old, object)
		s.announceStatus(old, object)
		return
	}
	if work, ok := either.(*model.Work); ok {
		s.fileByRules(id, old, object)
		s.announceWork(old, object, slices.Concat([]Topic{objectTopic(work.Key)}, from, to))
		return
	}
	defer s.noteEdit(old, object, s.changes)
	s.announceWarning(either)
	s.fileByRules(id, old, object)
	s.addDemand(old, -1)
	s.addDemand(object, 1)
	s.moveUsage(either.Metadata().Namespace, old, object)
	s.Invalidate(objectTopic(either.Metadata().Key))
	// Lists of templates are read for their names and labels only.
	_, isTemplate := either.(*model.Template)
	if !isTemplate || !slices.Equal(from, to) || old.Metadata().Labels != object.Metadata().Labels {
		s.changes.Topics = append(append(s.changes.Topics, from...), to...)
	}
	if subject, ok := model.SubjectOf(object); ok {
		s.changes.Subjects = append(s.changes.Subjects, subject)
	} else if p, ok := either.(*model.Policy); ok {
		s.changes.Policies = append(s.changes.Policies, p.Key)
	}
	if b, ok := old.(*model.Binding); ok && object == nil {
		// Its Works now count as what their manifests say, which may be no template at all.
		for _, work := range filed[*model.Work](s, ownedTopic(b.ID())) {
			s.changes.Subjects = append(s.changes.Subjects, work.Identity)
		}
	}
}

func (s *Store) announceWork(old, object model.Object, topics []Topic) {
	edit := &Edit{Old: old, New: object, Topics: topics}
	if subject, ok := model.SubjectOf(object); ok {
		edit.Subjects = []model.Key{subject}
	}
	s.changes.WorkTopics, s.changes.WorkSubjects = append(s.changes.WorkTopics, topics...), append(s.changes.WorkSubjects, edit.Subjects...)
	if s.keepsEdits {
		s.changes.Edits = append(s.changes.Edits, edit)
	}
}

// SetKind records a kind that the control plane serves.
func (s *Store) SetKind(kind model.Kind) {
	if s.kinds[kind.GroupKind] != kind {
		s.kinds[kind.GroupKind] = kind
		s.changes.Topics = append(s.changes.Topics, kindTopic(kind.GroupKind), discoveryTopic)
		if kind.GroupKind == model.RuleKind {
			s.Invalidate(rulesTopic) // A partial store now has them to read.
		}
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
func (s *Store) All() iter.Seq[model.Object] {
	return func(yield func(model.Object) bool) {
		for id := range s.objects.Len() {
			if object := s.at(id); object != nil && !yield(object) {
				return
			}
		}
	}
}

// Kinds returns the served kinds, sorted.
func (s *Store) Kinds() []model.Kind {
	return slices.SortedFunc(maps.Values(s.kinds), func(a, b model.Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// Fill gives a template its body back, if the store still has that very version.
func (s *Store) Fill(whole *model.Template) {
	stored, _ := s.get(whole.Key).(*model.Template)
	if stored != nil && !stored.HasBody() && stored.ResourceVersion == whole.ResourceVersion && stored.APIVersion == whole.APIVersion {
		s.Put(whole)
	}
}

// shareWithSiblings gives a Work, which is not in the store yet, what it has in common with another cluster's.
func (s *Store) shareWithSiblings(work *model.Work) {
	tries := 16 // Bounded, or a Work's cost would grow with the number of clusters.
	for id := range s.index.Get(worksTopic(work.Identity)) {
		if sibling := s.at(id).(*model.Work); sibling.Annotations == work.Annotations && sibling.Name == work.Name {
			work.Annotations, work.Name, work.Identity = sibling.Annotations, sibling.Name, sibling.Identity
			return
		}
		tries--
		if tries == 0 {
			return
		}
	}
}
