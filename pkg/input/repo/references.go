package repo

import (
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// index has the items of all units, by kind and name. An empty kind or name stands for all.
type index map[[2]string][]held

func newIndex(units []*unit, conflicts relation) index {
	all := index{}
	for _, u := range units {
		items := u.items
		for _, other := range units {
			// One whose build failed would likely hold what its alternatives do.
			for i := 0; conflicts[u.name].Has(other.name) && i < len(other.items) && u.hasFailed(); i++ {
				items = append(slices.Clip(items), item{Key: model.Key{Kind: other.items[i].Kind, Name: other.items[i].Name}})
			}
		}
		for _, object := range items {
			kind, name := object.Kind, object.Name
			for key := range sets.New([2]string{}, [2]string{"", name}, [2]string{kind, ""}, [2]string{kind, name}) {
				all[key] = append(all[key], held{object, u})
			}
		}
	}
	return all
}

// addReferences adds the units of which one refers to an object of the other.
func (r relation) addReferences(units []*unit, conflicts relation) {
	all := newIndex(units, conflicts)
	var policies []selector
	for _, u := range units {
		policies = append(policies, u.selectors...)
	}
	policies = slices.DeleteFunc(policies, func(s selector) bool { return !s.propagates })
	for _, u := range units {
		var idle []selector
		selectsAny := false
		for _, s := range u.selectors {
			found := reached(u, s, all[[2]string{s.kind, s.name}])
			switch {
			case s.isMention:
				// What an object needs follows it, and brings no other that needs the same.
				if len(found) > 0 && (isPlacing(s.by.document.Subject()) || slices.ContainsFunc(policies, s.by.isSelectedBy)) {
					addEach(u, found, r.addOneWay)
				}
			case slices.ContainsFunc(all[[2]string{s.kind, s.name}], func(h held) bool { return h.isSelectedBy(s) }):
				selectsAny = true
				addEach(u, found, r.add)
			default:
				idle = append(idle, s)
			}
		}
		for _, s := range idle {
			meant := slices.DeleteFunc(slices.Clone(all[[2]string{s.kind, ""}]), func(h held) bool {
				return selectsAny && h.document != nil || !mayBeMeant(s, h)
			})
			if len(meant) == 0 && (s.name != "" || !selectsAny) {
				meant = slices.DeleteFunc(slices.Clone(all[[2]string{files.AnyKind, ""}]), func(h held) bool { return !mayBeMeant(s, h) })
			}
			addEach(u, nearest(u, meant), r.add)
		}
	}
}

func addEach(u *unit, found []held, add func(from, to string)) {
	for _, h := range found {
		add(u.name, h.by.name)
	}
}

// reached returns the objects elsewhere that a selector of a unit is for.
//
// Examples side by side share names and the default namespace, so their selectors would reach each other's objects.
// A name, and the default namespace, therefore reach only the nearest objects, and those that have no policy at home.
func reached(u *unit, s selector, candidates []held) (found []held) {
	var ambiguous []held
	for _, h := range candidates {
		mayBe := h.document == nil && h.Kind != files.AnyKind && !s.isMention && model.Overlap(s.namespace, h.Namespace) &&
			(s.labels == nil || h.by.hasFailed())
		switch {
		case !mayBe && !h.isSelectedBy(s):
		case s.namespace == "" && s.name == "" && names.IsReservedNamespace(h.Namespace):
			// It installs Karmada, or something beside it.
		case mayBe || s.isMention || s.name != "" || h.Namespace == "default" && (h.by == u || h.by.propagates(h.item)):
			ambiguous = append(ambiguous, h)
		default:
			found = append(found, h)
		}
	}
	return slices.DeleteFunc(onSideOf(u, s, append(found, nearest(u, ambiguous)...)), func(h held) bool { return h.by == u })
}

// nearest returns those whose units share the most folders with a unit. None is as near as its own.
func nearest(u *unit, some []held) (found []held) {
	most, folders := 0, strings.Split(u.name, "/")
	for _, h := range some {
		shared := 0
		for i, folder := range strings.Split(h.by.name, "/") {
			if i == shared && i < len(folders) && folder == folders[i] {
				shared++
			}
		}
		if h.by == u {
			shared = len(folders) + 1
		}
		if shared > most {
			most, found = shared, nil
		}
		if shared == most {
			found = append(found, h)
		}
	}
	return found
}

// mayBeMeant is for a selector that selects nothing in the whole repository. It is judged with what it nearly selects,
// and with what could not be read.
func mayBeMeant(s selector, h held) bool {
	switch {
	case s.name != "" && s.name == h.Name:
		return true
	case !model.Overlap(s.namespace, h.Namespace):
		return false
	case h.document == nil:
		return s.name == "" || h.Name == "" || h.by.hasFailed()
	case h.by.places:
		return false
	case s.labels != nil:
		wanted, _ := s.labels.Requirements()
		return slices.ContainsFunc(wanted, func(r labels.Requirement) bool { return h.labels.Has(r.Key()) })
	}
	return words.Suggest(s.name, slices.Values([]string{h.Name})) != ""
}
