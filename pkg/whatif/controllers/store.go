package controllers

import (
	"slices"
	"strconv"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

// Admit returns JSON as the API server would store it when applied over old,
// which is nil for a new object. Errors are API errors.
func Admit(version karmada.Version, data []byte, old model.Object) (model.Object, error) {
	admitted, err := apiserver.Object(version, data, old)
	if err != nil {
		return nil, err
	}
	return model.Decode(admitted)
}

// AdmitReplacement is Admit for an object that takes the place of old, whole.
func AdmitReplacement(version karmada.Version, data []byte, old model.Object) (model.Object, error) {
	admitted, err := apiserver.Replacement(version, data, old)
	if err != nil {
		return nil, err
	}
	return model.Decode(admitted)
}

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
