package store

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
)

func podsTopic(namespace, key, value string) Topic { return topic("pods", namespace, key, value) }
func releaseTopic(namespace, name string) Topic    { return topic("release", namespace, name, "") }

func makersTopic(namespace, secret string) Topic { return topic("makers", namespace, secret, "") }

var wildcardsTopic = topic("wildcards", "", "", "")

// neighbourTopics returns the topics by which advice finds an object from another.
func neighbourTopics(object model.Object) (topics []Topic) {
	switch o := object.(type) {
	case *model.Template:
		for key, value := range o.PodLabels() {
			topics = append(topics, podsTopic(o.Namespace, key, value))
		}
		if name := o.MadeSecret(); name != "" {
			topics = append(topics, makersTopic(o.Namespace, name))
		}
		if release := o.Release(); release != "" {
			topics = append(topics, releaseTopic(o.Namespace, release), releaseTopic(everyNamespace, release))
		}
	case *model.Policy:
		if o.Propagation != nil && slices.ContainsFunc(o.Selectors, func(s model.Selector) bool { return s.Wildcard }) {
			topics = append(topics, wildcardsTopic)
		}
	}
	return topics
}

// WorkloadsOf returns the workloads whose pods a selector selects. It finds none
// for a selector that names no value.
func (r *Reader) WorkloadsOf(namespace string, s model.Selector) []*model.Template {
	if s.Anchor == nil {
		return nil
	}
	for _, kind := range model.ReplicatedKinds {
		r.Need(RangeOf(schema.GroupKind{Group: "apps", Kind: kind}, namespace))
	}
	var topics []Topic
	for _, value := range s.Anchor.ValuesUnsorted() {
		topics = append(topics, podsTopic(namespace, s.Anchor.Key(), value))
	}
	selector := labels.NewSelector().Add(s.Requirements...)
	return slices.DeleteFunc(list[*model.Template](r, topics...), func(t *model.Template) bool { return !selector.Matches(t.PodLabels()) })
}

// ReleasedWith returns the templates of an object's Helm release. For a
// namespaced object it returns only those in its namespace. The caller may rely
// on their names and labels only.
func (r *Reader) ReleasedWith(m *model.Meta) []*model.Template {
	if r.Partial() {
		for _, kind := range r.Kinds() {
			r.Need(RangeOf(kind.GroupKind, m.Namespace))
		}
	}
	if m.Namespace != "" {
		return list[*model.Template](r, releaseTopic(m.Namespace, m.Release()))
	}
	return list[*model.Template](r, releaseTopic(everyNamespace, m.Release()))
}

// HasWildcards reports whether any propagation policy has a wildcard selector.
func (r *Reader) HasWildcards() bool {
	r.Note(wildcardsTopic)
	return r.store.index.Has(wildcardsTopic)
}

// MakersOf returns the templates from which a member would make an object.
func (r *Reader) MakersOf(key model.Key) []*model.Template {
	if key.Group != "" || key.Kind != "Secret" {
		return nil
	}
	for kind := range model.SecretMakers {
		r.Need(RangeOf(kind, key.Namespace))
	}
	return list[*model.Template](r, makersTopic(key.Namespace, key.Name))
}
