package repo

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

const crdKind = "CustomResourceDefinition"

// isDefinition is true of the kinds that describe a control plane, and that any part of a repository may have for all.
func isDefinition(kind string) bool {
	return kind == karmada.KindCluster || kind == "Namespace" || kind == crdKind || kind == karmada.KindCustomization ||
		kind == model.RuleKind.Kind
}

// topic is what a definition defines. An environment takes each from one unit.
type topic struct{ kind, of string }

func topicOf(definition item) topic {
	of := definition.Name
	switch definition.Kind {
	case crdKind:
		of, _, _ = unstructured.NestedString(definition.document.Object, "spec", "names", "kind")
	case karmada.KindCustomization:
		of, _, _ = unstructured.NestedString(definition.document.Object, "spec", "target", "kind")
	}
	return topic{definition.Kind, of}
}

// lentTo returns the definitions that an environment needs and lacks, each from the nearest unit that has it: all
// Clusters and rules, the Namespaces of its policies, and the CRDs and customizations of its kinds.
func (g *grouping) lentTo(e *Environment, units map[string]*unit) (lent []item) {
	wanted, has, keys := g.editedNamespaces.Clone(), sets.New[topic](), sets.New[model.Key]()
	for _, u := range e.units {
		for _, object := range u.items {
			wanted.Insert(topic{crdKind, object.Kind}, topic{karmada.KindCustomization, object.Kind})
			keys.Insert(object.Key)
		}
		for _, s := range u.selectors {
			if s.propagates {
				wanted.Insert(topic{crdKind, s.kind}, topic{"Namespace", s.namespace})
			}
		}
		for _, definition := range u.definitions {
			has.Insert(topicOf(definition))
		}
	}
	isOther := func(name string) bool {
		return g.belongsElsewhere(name, e.aliases) || g.conflicts[name].HasAny(e.aliases...)
	}
	lenders := slices.DeleteFunc(slices.Sorted(maps.Keys(units)), func(name string) bool {
		// An example serves the other examples beside it, and nothing else.
		examples := examplesOf(name)
		return len(units[name].definitions) == 0 || !slices.ContainsFunc(e.aliases, func(member string) bool {
			return strings.HasPrefix(member+"/", examples)
		})
	})
	slices.SortStableFunc(lenders, func(a, b string) int { return cmp.Compare(g.closeness(e.aliases[0], b), g.closeness(e.aliases[0], a)) })
	lend := func(name string, wants func(topic) bool) {
		before := has.Clone()
		for _, definition := range units[name].definitions {
			if t := topicOf(definition); wants(t) && !before.Has(t) && !keys.Has(definition.Key) {
				has.Insert(t)
				keys.Insert(definition.Key)
				lent = append(lent, definition)
			}
		}
	}
	isCluster := func(t topic) bool { return t.kind == karmada.KindCluster }
	for _, name := range slices.DeleteFunc(slices.Clone(lenders), isOther) {
		lend(name, func(t topic) bool { return isCluster(t) || t.kind == model.RuleKind.Kind || wanted.Has(t) })
	}
	// The Clusters of an alternative serve only an environment that has no others.
	if !slices.ContainsFunc(has.UnsortedList(), isCluster) {
		for _, name := range lenders {
			lend(name, isCluster)
		}
	}
	return lent
}

// findEditedNamespaces returns those that differ between two revisions, and that lie in no environment. Karmada copies
// a Namespace to every member, so its deletion concerns them all.
func (g *grouping) findEditedNamespaces() sets.Set[topic] {
	type written struct {
		topic
		text string
	}
	edited, texts := sets.New[topic](), [2]sets.Set[written]{{}, {}}
	for i, units := range g.revisions {
		for name, u := range units {
			for _, definition := range u.definitions {
				if definition.Kind == "Namespace" && g.isEmpty([]string{name}) {
					texts[i].Insert(written{topicOf(definition), fmt.Sprint(definition.document.Object)})
				}
			}
		}
	}
	for w := range texts[0].SymmetricDifference(texts[1]) {
		edited.Insert(w.topic)
	}
	return edited
}

// shareClusters lends the Clusters of one revision to another that has none. Writing them down moves nothing.
func shareClusters(to, from *Environment) {
	if len(to.clusters()) == 0 {
		to.lent = append(to.lent, from.clusters()...)
	}
}

func (e *Environment) clusters() []item {
	all := slices.Clone(e.lent)
	for _, u := range e.units {
		all = append(all, u.definitions...)
	}
	return slices.DeleteFunc(all, func(definition item) bool { return definition.Kind != karmada.KindCluster })
}
