// Package topic says which entries of the history, and which of their effects, bear on an object, a cluster or a time.
// The server selects entries by it, and the plugin their effects.
package topic

import (
	"slices"
	"strings"
	"time"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/describe"
	"github.com/karmada-prism/prism/pkg/model"
)

// The field selectors of the topics.
const (
	ObjectField  = "object"
	ClusterField = "cluster"
	SinceField   = "since"
)

// Topic is something that the history can be asked about. If it is a cause, all of the entry's effects bear on it.
type Topic struct {
	// Field and Value select its entries.
	Field, Value string
	cause        func(prism.Cause) bool
	effect       func(*prism.Effect) bool
}

// Object is the template, policy or other object with that view name. The name has the kind, which tells a
// cluster-wide policy from a namespace's.
func Object(viewName string) Topic {
	_, name, _ := strings.Cut(viewName, ":")
	is := func(r prism.ObjectReference) bool { return r.Name == name && model.KeyFor(r).ViewName() == viewName }
	isPolicy := func(r prism.PolicyReference) bool { return r.Name == name && model.PolicyKey(r).ViewName() == viewName }
	overrode := func(c prism.ClusterStanding) bool { return slices.ContainsFunc(c.Overrides, isPolicy) }
	shaped := func(s *prism.Standing) bool {
		return s != nil && (s.Policy != nil && isPolicy(*s.Policy) || slices.ContainsFunc(s.Clusters, overrode))
	}
	return Topic{
		Field: ObjectField, Value: viewName,
		cause:  func(c prism.Cause) bool { return is(c.Object) },
		effect: func(e *prism.Effect) bool { return is(e.Object) || shaped(e.Before) || shaped(e.After) },
	}
}

// Cluster is a member, and what it is sent.
func Cluster(name string) Topic {
	return Topic{
		Field: ClusterField, Value: name,
		cause: func(c prism.Cause) bool { return model.KeyFor(c.Object) == model.ClusterKey(name) },
		effect: func(e *prism.Effect) bool {
			return slices.Contains(e.Rewritten, name) || !describe.Alike(describe.In(e.Before, name), describe.In(e.After, name))
		},
	}
}

// Since is all that went on at a time or later.
func Since(t time.Time) Topic {
	return Topic{
		Field: SinceField, Value: t.UTC().Format(time.RFC3339Nano),
		cause:  func(prism.Cause) bool { return false },
		effect: func(e *prism.Effect) bool { return !e.LastTime.Time.Before(t) },
	}
}

// In reports whether an entry bears on the topic.
func (t Topic) In(entry *prism.PropagationChangeStatus) bool {
	for i := range entry.Effects {
		if t.effect(&entry.Effects[i]) {
			return true
		}
	}
	return slices.ContainsFunc(entry.Causes, t.cause)
}

// Effects returns those of an entry that bear on the topic.
func (t Topic) Effects(entry *prism.PropagationChangeStatus) []prism.Effect {
	if slices.ContainsFunc(entry.Causes, t.cause) {
		return entry.Effects
	}
	return slices.DeleteFunc(slices.Clone(entry.Effects), func(e prism.Effect) bool { return !t.effect(&e) })
}
