package controllers

import (
	"slices"
	"strconv"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Put stores admitted objects one after another, and tells no controller.
func Put(s *store.Store, objects ...model.Object) {
	for _, object := range objects {
		// The order of resource versions decides Lazy activation and preemption.
		object.Metadata().ResourceVersion = strconv.FormatUint(s.LastVersion()+1, 10)
		s.Put(object)
	}
}

// PutAtOnce is Put for objects that have no order, as those of a repository.
// Templates go last, so that a Lazy policy sees each of them arrive.
func PutAtOnce(s *store.Store, objects []model.Object) {
	templates := slices.DeleteFunc(slices.Clone(objects), func(o model.Object) bool { return !isTemplate(o) })
	others := slices.DeleteFunc(slices.Clone(objects), isTemplate)
	Put(s, append(others, templates...)...)
}

func isTemplate(object model.Object) bool {
	_, is := object.(*model.Template)
	return is
}
