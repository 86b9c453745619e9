package controllers

import (
	"slices"
	"time"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/version"

	"github.com/karmada-prism/prism/pkg/model"
)

// remove deletes an object. Bindings and Clusters only start to terminate, as
// controllers have work to do for them first.
func (s *Simulation) remove(key model.Key) {
	switch object := s.reader.Get(key).(type) {
	case nil:
		return
	case *model.Binding:
		if !object.Terminating {
			b := *object
			b.Terminating, b.Generation = true, b.Generation+1
			s.terminating[key], s.rendering[b.Subject()] = true, true
			s.put(&b)
		}
		return
	case *model.Cluster:
		if !object.Terminating {
			c := model.Cluster{Meta: object.Meta, Object: object.Object.DeepCopy()}
			c.Terminating, c.Object.DeletionTimestamp = true, &metav1.Time{Time: time.Unix(0, 0)}
			s.terminating[key] = true
			s.put(&c)
		}
		return
	case *model.Policy:
		s.store.Retire(object)
	case *model.Work:
		s.preserved[key] = object.Preserve
		s.store.Delete(key)
	default:
		s.store.Delete(key)
	}
	s.wrote = true
}

// finalize ends the deletion of all that is terminating.
func (s *Simulation) finalize() {
	clusters := map[string]bool{}
	for _, key := range sorted(s.terminating) {
		switch object := s.reader.Get(key).(type) {
		case *model.Binding:
			for _, w := range s.reader.WorksOf(object.Subject()) {
				if w.BindingID() == object.ID() {
					s.remove(w.Key)
				}
			}
		case *model.Cluster:
			clusters[object.Name] = true
		default:
			s.remove(key)
			continue
		}
		s.store.Delete(key)
		s.wrote = true
	}
	clear(s.terminating)
	if len(clusters) == 0 {
		return
	}
	for object := range s.store.All() {
		if w, ok := object.(*model.Work); ok && clusters[w.Cluster] {
			s.remove(w.Key)
		}
	}
}

// withGarbage returns the objects and all that goes with them: what they alone
// own, the contents of a Namespace and the objects of a CRD.
func (s *Simulation) withGarbage(objects []model.Object) []model.Object {
	keys, owners := map[model.Key]bool{}, map[types.UID]bool{}
	take := func(m *model.Meta) { keys[m.Key], owners[m.UID] = true, true }
	ownerStays := func(owner metav1.OwnerReference) bool { return !owners[owner.UID] }
	for _, object := range objects {
		take(object.Metadata())
	}
	for next := 0; next < len(objects); next++ {
		garbage := slices.DeleteFunc(s.reader.Dependents(objects[next].Metadata().UID), func(dependent model.Object) bool {
			return slices.ContainsFunc(dependent.Metadata().Owners, ownerStays)
		})
		for _, object := range append(garbage, s.contents(objects[next])...) {
			if m := object.Metadata(); !keys[m.Key] {
				take(m)
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// contents returns the objects in a Namespace, or those of a CRD.
func (s *Simulation) contents(container model.Object) (objects []model.Object) {
	outer := container.Metadata()
	kind, isCRD := DefinedKind(container)
	if !isCRD && !outer.IsNamespace() {
		return nil
	}
	for object := range s.store.All() {
		if m := object.Metadata(); isCRD && m.GroupKind() == kind.GroupKind || !isCRD && m.Namespace == outer.Name {
			objects = append(objects, object)
		}
	}
	return objects
}

// DefinedKind returns the kind that object defines, if it is a CRD.
func DefinedKind(object model.Object) (model.Kind, bool) {
	t, ok := object.(*model.Template)
	if !ok || t.Group != "apiextensions.k8s.io" || t.Kind != "CustomResourceDefinition" {
		return model.Kind{}, false
	}
	spec := gjson.GetBytes(t.JSON, "spec")
	kind := model.Kind{
		GroupKind: schema.GroupKind{Group: spec.Get("group").Str, Kind: spec.Get("names.kind").Str},
		Resource:  spec.Get("names.plural").Str, Namespaced: spec.Get("scope").Str == "Namespaced", Synced: true,
	}
	for _, served := range spec.Get("versions.#(served==true)#.name").Array() {
		if kind.Version == "" || version.CompareKubeAwareVersionStrings(served.Str, kind.Version) > 0 {
			kind.Version = served.Str
		}
	}
	return kind, kind.Version != "" && kind.Group != "" && t.Name == kind.Resource+"."+kind.Group
}
