package state

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Topic stands for the answer to one question to the store. Reads record their
// topics, and a change announces those whose answer it may have changed.
type Topic uint64

var topicSeed = maphash.MakeSeed()

func topic(question, a, b, c string) Topic {
	return Topic(maphash.Comparable(topicSeed, [4]string{question, a, b, c}))
}

func keyed(question string, key Key) Topic {
	return Topic(maphash.Comparable(topicSeed, [5]string{question, key.Group, key.Kind, key.Namespace, key.Name}))
}

// InterpreterTopic stands for the interpreter's rules for a kind.
func InterpreterTopic(kind schema.GroupKind) Topic {
	return topic("interpreter", kind.Group, kind.Kind, "")
}

// InterpretationTopic stands for the interpreter's answers about one template.
func InterpretationTopic(key Key) Topic { return keyed("interpretation", key) }

// RelationTopic stands for the results of the objects that bear on a policy.
func RelationTopic(policy Key) Topic { return keyed("relation", policy) }

func objectTopic(key Key) Topic   { return keyed("object", key) }
func bindingsTopic(key Key) Topic { return keyed("bindings", key) }
func worksTopic(key Key) Topic    { return keyed("works", key) }
func parentsTopic(key Key) Topic  { return keyed("parents", key) }
func childrenTopic(key Key) Topic { return keyed("children", key) }
func ownedTopic(id string) Topic  { return topic("owned", id, "", "") }
func idTopic(id string) Topic     { return topic("id", id, "", "") }

func kindTopic(kind schema.GroupKind) Topic { return topic("kind", kind.Group, kind.Kind, "") }

func templatesTopic(kind schema.GroupKind, namespace string) Topic {
	return topic("templates", kind.Group, kind.Kind, namespace)
}

var (
	clustersTopic  = topic("clusters", "", "", "")
	capacityTopic  = topic("capacity", "", "", "")
	groupedTopic   = topic("grouped", "", "", "")
	discoveryTopic = topic("discovery", "", "", "")
)

// Index maps topics to sets of small numbers. Most sets have one member, which
// then costs no allocation.
type Index struct {
	single  map[Topic]int32
	several map[Topic]map[int32]struct{}
}

// NewIndex returns an empty index.
func NewIndex() Index { return Index{map[Topic]int32{}, map[Topic]map[int32]struct{}{}} }

// Add puts id in the topic's set.
func (x Index) Add(t Topic, id int32) {
	if set, ok := x.several[t]; ok {
		set[id] = struct{}{}
	} else if first, ok := x.single[t]; ok && first != id {
		delete(x.single, t)
		x.several[t] = map[int32]struct{}{first: {}, id: {}}
	} else {
		x.single[t] = id
	}
}

// Remove takes id out of the topic's set.
func (x Index) Remove(t Topic, id int32) {
	if set, ok := x.several[t]; ok {
		if delete(set, id); len(set) == 0 {
			delete(x.several, t)
		}
	} else if only, ok := x.single[t]; ok && only == id {
		delete(x.single, t)
	}
}

// Move changes the topics that id is filed under. Both lists must be sorted.
func (x Index) Move(id int32, from, to []Topic) {
	for _, t := range from {
		if _, stays := slices.BinarySearch(to, t); !stays {
			x.Remove(t, id)
		}
	}
	for _, t := range to {
		if _, had := slices.BinarySearch(from, t); !had {
			x.Add(t, id)
		}
	}
}

// Get yields the topic's set in no particular order.
func (x Index) Get(t Topic) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if id, ok := x.single[t]; ok {
			yield(id)
			return
		}
		for id := range x.several[t] {
			if !yield(id) {
				return
			}
		}
	}
}

// Clone returns an independent copy.
func (x Index) Clone() Index {
	clone := Index{maps.Clone(x.single), maps.Clone(x.several)}
	for t, set := range clone.several {
		clone.several[t] = maps.Clone(set)
	}
	return clone
}

// filedUnder returns the sorted topics by which an object is found.
func filedUnder(object Object) []Topic {
	var topics []Topic
	switch o := object.(type) {
	case *Template:
		topics = append(topics, templatesTopic(o.GroupKind(), o.Namespace))
	case *Policy:
		topics = policyTerms(o)
	case *Cluster:
		topics = append(topics, clustersTopic)
	case *Binding:
		topics = append(topics, bindingsTopic(o.Subject()), idTopic(o.ID()))
		for _, d := range o.Dependencies {
			topics = append(topics, parentsTopic(KeyOf(d.APIVersion, d.Kind, d.Namespace, d.Name)))
		}
		for _, parent := range o.Spec.RequiredBy {
			topics = append(topics, childrenTopic(BindingKey(parent.Namespace, parent.Name)))
		}
		if o.Spec.WorkloadAffinityGroups != nil {
			topics = append(topics, groupedTopic)
		}
	case *Work:
		topics = append(topics, worksTopic(o.Subject))
		if id := o.BindingID(); id != "" {
			topics = append(topics, ownedTopic(id))
		}
	}
	slices.Sort(topics)
	return topics
}
