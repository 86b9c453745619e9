package repo

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// relation holds pairs of units, by name.
type relation map[string]sets.Set[string]

func (r relation) add(a, b string) {
	r.addOneWay(a, b)
	r.addOneWay(b, a)
}

func (r relation) addOneWay(from, to string) {
	if r[from] == nil {
		r[from] = sets.New[string]()
	}
	if from != to {
		r[from].Insert(to)
	}
}

// held is an item and the unit that holds it.
type held struct {
	item
	by *unit
}

// addConflicts adds the units that are alternatives: they hold one object, or are made from one manifest or template.
func (r relation) addConflicts(units []*unit) {
	copies, users := map[model.Key][]held{}, map[string]sets.Set[string]{}
	for _, u := range units {
		made := sets.New[string]()
		for _, object := range u.items {
			if object.document != nil && object.Name != "" {
				copies[object.Key] = append(copies[object.Key], held{object, u})
			}
			if object.document != nil && !isDefinition(object.Kind) {
				made.Insert(object.document.File())
			}
		}
		paths := sets.New[string]()
		for file := range made {
			paths.Insert(files.RealPath(file))
		}
		if u.hasFailed() {
			paths.Insert(u.files()...)
		}
		for path := range paths {
			for other := range users[path] {
				r.add(u.name, other)
			}
			users[path] = sets.New(u.name).Union(users[path])
		}
	}
	for key, all := range copies {
		for i, a := range all {
			for _, b := range all[:i] {
				if !isDefinition(key.Kind) || !areAlike(a.document, b.document) {
					r.add(a.by.name, b.by.name)
				}
			}
		}
	}
}

// addMoves adds the units between which an object moves, from one revision to the next.
func (r relation) addMoves(before, after []*unit) {
	holders := func(units []*unit) map[model.Key]sets.Set[string] {
		names := map[model.Key]sets.Set[string]{}
		for _, u := range units {
			for _, object := range u.items {
				if object.document != nil {
					names[object.Key] = sets.New(u.name).Union(names[object.Key])
				}
			}
		}
		return names
	}
	is := holders(after)
	for key, was := range holders(before) {
		for from := range was.Difference(is[key]) {
			for to := range is[key].Difference(was) {
				r.add(from, to)
			}
		}
	}
}
