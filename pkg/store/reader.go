package store

import (
	"cmp"
	"iter"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Reader is the read-only face of a store. It records the topics of its reads,
// so that a result can be kept until one of them changes. Lists are sorted, and
// an absent object is nil.
type Reader struct {
	store  *Store
	topics []Topic
	gaps   []Gap
}

// Reader returns a reader that has recorded nothing.
func (s *Store) Reader() *Reader { return &Reader{store: s} }

// Note records a topic that the result depends on.
func (r *Reader) Note(t Topic) { r.topics = append(r.topics, t) }

// Topics returns the recorded topics, sorted.
func (r *Reader) Topics() []Topic {
	slices.Sort(r.topics)
	r.topics = slices.Compact(r.topics)
	return slices.Clone(r.topics)
}

// Get returns an object of any type.
func (r *Reader) Get(key model.Key) model.Object {
	r.Note(objectTopic(key))
	r.needObject(key)
	return r.store.get(key)
}

func get[T model.Object](r *Reader, key model.Key) T {
	object, _ := r.Get(key).(T)
	return object
}

func filed[T model.Object](s *Store, topics ...Topic) []T {
	var found []T
	for _, t := range topics {
		for id := range s.index.Get(t) {
			if object, ok := s.at(id).(T); ok {
				found = append(found, object)
			}
		}
	}
	slices.SortFunc(found, func(a, b T) int { return a.Metadata().Compare(b.Metadata().Key) })
	return slices.CompactFunc(found, func(a, b T) bool { return a.Metadata() == b.Metadata() })
}

func list[T model.Object](r *Reader, topics ...Topic) []T {
	for _, t := range topics {
		r.Note(t)
	}
	return filed[T](r.store, topics...)
}

// All yields every object, in no particular order. It records no topic, so no stage may use it.
func (r *Reader) All() iter.Seq[model.Object] { return r.store.All() }

// Template returns a template.
func (r *Reader) Template(key model.Key) *model.Template { return get[*model.Template](r, key) }

// Policy returns a policy.
func (r *Reader) Policy(key model.Key) *model.Policy { return get[*model.Policy](r, key) }

// Binding returns a binding.
func (r *Reader) Binding(key model.Key) *model.Binding { return get[*model.Binding](r, key) }

// Work returns a Work.
func (r *Reader) Work(key model.Key) *model.Work { return get[*model.Work](r, key) }

// Clusters returns all clusters. The caller must not change the slice.
func (r *Reader) Clusters() []*model.Cluster {
	r.Note(clustersTopic)
	r.Need(Range{Key: model.ClusterKey("")})
	return r.store.clusters
}

// Cluster returns a cluster.
func (r *Reader) Cluster(name string) *model.Cluster {
	clusters := r.Clusters()
	if i, ok := slices.BinarySearchFunc(clusters, name, func(c *model.Cluster, name string) int { return cmp.Compare(c.Name, name) }); ok {
		return clusters[i]
	}
	return nil
}

// Kind returns a kind, if it is served.
func (r *Reader) Kind(kind schema.GroupKind) (model.Kind, bool) {
	r.Note(kindTopic(kind))
	found, ok := r.store.kinds[kind]
	return found, ok
}

// CRD returns the CustomResourceDefinition of a kind.
func (r *Reader) CRD(kind schema.GroupKind) *model.Template {
	served, _ := r.Kind(kind)
	return r.Template(model.CRDKey(served.Resource + "." + kind.Group))
}

// Kinds returns the served kinds.
func (r *Reader) Kinds() []model.Kind {
	r.Note(discoveryTopic)
	return r.store.Kinds()
}

// Known reports whether the absence of an object of the kind proves anything.
func (r *Reader) Known(kind schema.GroupKind) bool {
	if found, ok := r.Kind(kind); ok {
		return found.Synced && !r.lacks(kind)
	}
	r.Note(discoveryTopic)
	return !slices.Contains(r.store.undiscovered, kind.Group)
}

// Templates returns the templates of a kind in a namespace. The caller may rely
// on their names and labels only.
func (r *Reader) Templates(kind schema.GroupKind, namespace string) []*model.Template {
	r.Need(RangeOf(kind, namespace))
	return list[*model.Template](r, templatesTopic(kind, namespace))
}

// Retired returns the last annotations on cleanup of a policy that was seen to
// be deleted. Read the policy by its key first, which records the dependency.
func (r *Reader) Retired(id string) (entries.Set, bool) {
	return r.store.retired.Get(id)
}

// BindingsOf returns the bindings of a template.
func (r *Reader) BindingsOf(subject model.Key) []*model.Binding {
	r.Need(BindingRange(subject.Namespace))
	return list[*model.Binding](r, bindingsTopic(subject))
}

// BindingsRequiredBy returns the bindings that list a parent in requiredBy.
func (r *Reader) BindingsRequiredBy(parent model.Key) []*model.Binding {
	r.Need(BindingRange(parent.Namespace))
	return list[*model.Binding](r, childrenTopic(parent))
}

// HasBindingID reports whether any binding has the permanent ID.
func (r *Reader) HasBindingID(id string) bool { return len(list[*model.Binding](r, idTopic(id))) > 0 }

// GroupedBindings returns the bindings that have workload affinity groups.
func (r *Reader) GroupedBindings() []*model.Binding {
	r.Need(InputRange(karmada.KindResourceBinding, ""))
	return list[*model.Binding](r, groupedTopic)
}

// BindingsNaming returns the bindings whose dependencies include the template.
func (r *Reader) BindingsNaming(t *model.Meta) []*model.Binding {
	r.needParents(t.Key)
	anyName := t.Key
	anyName.Name = ""
	return slices.DeleteFunc(list[*model.Binding](r, parentsTopic(t.Key), parentsTopic(anyName)), func(b *model.Binding) bool {
		return !slices.ContainsFunc(b.Dependencies, func(d configv1alpha1.DependentObjectReference) bool { return model.Names(d, t) })
	})
}
