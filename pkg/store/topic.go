package store

import (
	"hash/maphash"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
)

// Topic stands for the answer to one question to the store. Reads record their
// topics, and a change announces those whose answer it may have changed.
type Topic uint64

var topicSeed = maphash.MakeSeed()

func topic(question, a, b, c string) Topic {
	return Topic(maphash.Comparable(topicSeed, [4]string{question, a, b, c}))
}

func keyed(question string, key model.Key) Topic {
	return Topic(maphash.Comparable(topicSeed, [5]string{question, key.Group, key.Kind, key.Namespace, key.Name}))
}

// InterpreterTopic stands for the interpreter's rules for a kind.
func InterpreterTopic(kind schema.GroupKind) Topic {
	return topic("interpreter", kind.Group, kind.Kind, "")
}

// InterpretationTopic stands for the interpreter's answers about one template.
func InterpretationTopic(key model.Key) Topic { return keyed("interpretation", key) }

// RelationTopic stands for the results of the objects that bear on a policy.
func RelationTopic(policy model.Key) Topic { return keyed("relation", policy) }

// StatusTopic stands for the status of a template and of its Works. No stage reads it.
func StatusTopic(subject model.Key) Topic { return keyed("status", subject) }

func objectTopic(key model.Key) Topic   { return keyed("object", key) }
func bindingsTopic(key model.Key) Topic { return keyed("bindings", key) }
func worksTopic(key model.Key) Topic    { return keyed("works", key) }
func parentsTopic(key model.Key) Topic  { return keyed("parents", key) }
func childrenTopic(key model.Key) Topic { return keyed("children", key) }
func ownedTopic(id string) Topic        { return topic("owned", id, "", "") }
func idTopic(id string) Topic           { return topic("id", id, "", "") }

func kindTopic(kind schema.GroupKind) Topic { return topic("kind", kind.Group, kind.Kind, "") }

func templatesTopic(kind schema.GroupKind, namespace string) Topic {
	return topic("templates", kind.Group, kind.Kind, namespace)
}

var (
	clustersTopic  = topic("clusters", "", "", "")
	groupedTopic   = topic("grouped", "", "", "")
	discoveryTopic = topic("discovery", "", "", "")
)

// filedUnder returns the sorted topics by which an object is found.
func filedUnder(object model.Object) []Topic {
	var topics []Topic
	switch o := object.(type) {
	case *model.Template:
		topics = append(topics, templatesTopic(o.GroupKind(), o.Namespace))
		if o.Rule != nil {
			topics = append(topics, rulesTopic)
		}
	case *model.Policy:
		topics = policyTerms(o)
	case *model.Warning:
		topics = append(topics, warningTopic(o))
	case *model.Cluster:
		topics = append(topics, clustersTopic)
	case *model.Binding:
		topics = append(topics, bindingsTopic(o.Subject()), idTopic(o.ID()))
		for _, d := range o.Dependencies {
			topics = append(topics, parentsTopic(model.KeyOf(d.APIVersion, d.Kind, d.Namespace, d.Name)))
		}
		for _, parent := range o.Spec.RequiredBy {
			topics = append(topics, childrenTopic(model.ParentKey(parent)))
		}
		if o.Spec.WorkloadAffinityGroups != nil {
			topics = append(topics, groupedTopic)
		}
	case *model.Work:
		topics = append(topics, worksTopic(o.Identity))
		if id := o.BindingID(); id != "" {
			topics = append(topics, ownedTopic(id))
		}
	}
	topics = slices.Concat(topics, neighbourTopics(object), controllerTopics(object))
	slices.Sort(topics)
	return topics
}
