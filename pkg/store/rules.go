package store

import (
	"slices"
	"strconv"

	"github.com/karmada-prism/prism/pkg/model"
)

var rulesTopic = topic("rules", "", "", "")

func selectedTopic(rule string, selector int) Topic {
	return topic("selected", rule, strconv.Itoa(selector), "")
}

// Rules returns the PlacementRules. The caller must not change the slice.
func (r *Reader) Rules() []*model.Template {
	r.Note(rulesTopic)
	r.Need(RangeOf(model.RuleKind, ""))
	return r.store.rules
}

// SelectsAny reports whether one selector of a rule matches an object, be that an exception or not.
func (r *Reader) SelectsAny(rule *model.Template, selector int) bool {
	t := selectedTopic(rule.Name, selector)
	r.Note(t)
	return r.store.index.Has(t)
}

// fileByRules keeps the rules, and the index of what they select, in step with the change of one object.
func (s *Store) fileByRules(id int32, old, object model.Object) {
	s.refile(id, selectedBy(s.rules, old), selectedBy(s.rules, object))
	if !isRule(old) && !isRule(object) {
		return
	}
	s.rules = filed[*model.Template](s, rulesTopic)
	s.Invalidate(rulesTopic)
	// The topics of the other rules stay as they are.
	before, after := asRules(old), asRules(object)
	for id := range s.objects.Len() {
		s.refile(id, selectedBy(before, s.at(id)), selectedBy(after, s.at(id)))
	}
}

// refile announces only the topics that get their first object, or lose their last.
func (s *Store) refile(id int32, from, to []Topic) {
	announceEmpty := func(topics []Topic) {
		for _, t := range topics {
			if !s.index.Has(t) {
				s.Invalidate(t)
			}
		}
	}
	announceEmpty(to)
	s.index.Move(id, from, to)
	announceEmpty(from)
}

func asRules(object model.Object) []*model.Template {
	if !isRule(object) {
		return nil
	}
	return []*model.Template{object.(*model.Template)}
}

func isRule(object model.Object) bool {
	t, isTemplate := object.(*model.Template)
	return isTemplate && t.Rule != nil
}

// selectedBy returns the sorted topics of the selectors that match a template, or the object in a Work that needs none.
func selectedBy(rules []*model.Template, object model.Object) (topics []Topic) {
	if len(rules) == 0 || isRule(object) {
		return nil
	}
	var m *model.Meta
	switch o := object.(type) {
	case *model.Template:
		m = &o.Meta
	case *model.Work:
		if o.Standalone() {
			m = o.ManifestMeta()
		}
	}
	for _, rule := range rules {
		for i := 0; m != nil && i < len(rule.Rule.Selectors); i++ {
			if rule.Rule.Selectors[i].Matches(m) {
				topics = append(topics, selectedTopic(rule.Name, i))
			}
		}
	}
	slices.Sort(topics)
	return topics
}
