// Package stock runs Karmada's own detector, scheduler, dependencies distributor,
// binding controllers and mutating webhooks in process, on one goroutine, against
// an API server held in memory. It is the oracle of the parity suite, so it takes
// only keys and the names of kinds from Prism.
package stock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/karmada-io/karmada/pkg/util/gclient"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

var (
	scheme = gclient.NewSchema()
	epoch  = metav1.NewTime(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
)

// Stored is one version of an object. It is never changed.
type Stored struct {
	Key model.Key
	// Object is typed for Karmada's kinds, and unstructured for templates.
	Object client.Object
	JSON   []byte
}

// Server keeps objects as an API server does: with resource versions,
// generations, finalizers and admission. UIDs and IDs are predictable.
type Server struct {
	objects  map[model.Key]*Stored
	births   map[model.Key]int
	version  int
	watchers []func(old, current *Stored)
}

// NewServer returns an empty server.
func NewServer() *Server {
	return &Server{objects: map[model.Key]*Stored{}, births: map[model.Key]int{}}
}

// Fork returns an independent copy without watchers.
func (s *Server) Fork() *Server {
	return &Server{objects: maps.Clone(s.objects), births: maps.Clone(s.births), version: s.version}
}

// Watch reports every later change. Old is nil for a create, current for a delete.
func (s *Server) Watch(watcher func(old, current *Stored)) { s.watchers = append(s.watchers, watcher) }

// Version counts the changes so far.
func (s *Server) Version() int { return s.version }

// Get returns an object, or nil.
func (s *Server) Get(key model.Key) *Stored { return s.objects[key] }

// List returns the objects of the given kinds, or all of them, in a fixed order.
func (s *Server) List(kinds ...string) []*Stored {
	var found []*Stored
	for key, stored := range s.objects {
		if len(kinds) == 0 || slices.Contains(kinds, key.Kind) {
			found = append(found, stored)
		}
	}
	slices.SortFunc(found, func(a, b *Stored) int {
		return cmp.Or(cmp.Compare(a.Key.Kind, b.Key.Kind), cmp.Compare(a.Key.Namespace, b.Key.Namespace), cmp.Compare(a.Key.Name, b.Key.Name))
	})
	return found
}

// Put creates an object or replaces it.
func (s *Server) Put(data []byte) (*Stored, error) {
	o, err := decode(data)
	if err != nil {
		return nil, err
	}
	key := keyOf(o)
	old := s.objects[key]
	if old == nil {
		// A Work may be deleted and made again, or kept, as controllers happen to interleave.
		if key.Kind != karmada.KindWork {
			s.births[key]++
		}
		o.SetUID(types.UID(fmt.Sprintf("%s-%s-%s-%d", key.Kind, key.Namespace, key.Name, s.births[key])))
		o.SetCreationTimestamp(epoch)
		o.SetGeneration(1)
	} else {
		if version := o.GetResourceVersion(); version != "" && version != old.Object.GetResourceVersion() {
			return nil, apierrors.NewConflict(schema.GroupResource{Resource: key.Kind}, key.Name, errors.New("the object has been modified"))
		}
		o.SetUID(old.Object.GetUID())
		o.SetCreationTimestamp(epoch)
		o.SetGeneration(old.Object.GetGeneration())
		o.SetResourceVersion(old.Object.GetResourceVersion())
	}
	if o, err = admit(o, old == nil); err != nil {
		return nil, err
	}
	if old != nil {
		if bytes.Equal(Encode(o), old.JSON) {
			return old, nil
		}
		if !bytes.Equal(Encode(specOf(o)), Encode(specOf(old.Object))) {
			o.SetGeneration(o.GetGeneration() + 1)
		}
	}
	if u, ok := o.(*unstructured.Unstructured); ok && u.Object["spec"] == nil {
		o.SetGeneration(0)
	}
	return s.commit(old, o), nil
}

// Patch applies a JSON merge patch.
func (s *Server) Patch(key model.Key, patch []byte) error {
	old := s.objects[key]
	if old == nil {
		return notFound(key)
	}
	data, err := jsonpatch.MergePatch(old.JSON, patch)
	if err == nil {
		_, err = s.Put(data)
	}
	return err
}

// Delete removes an object, or marks it if it has finalizers.
func (s *Server) Delete(key model.Key) error {
	old := s.objects[key]
	if old == nil {
		return notFound(key)
	}
	if old.Object.GetDeletionTimestamp() == nil {
		o := clone(old.Object)
		o.SetDeletionTimestamp(&epoch)
		if o.GetGeneration() > 0 {
			o.SetGeneration(o.GetGeneration() + 1)
		}
		s.commit(old, o)
	}
	return nil
}

func (s *Server) commit(old *Stored, o client.Object) *Stored {
	s.version++
	o.SetResourceVersion(strconv.Itoa(s.version))
	stored := &Stored{keyOf(o), o, Encode(o)}
	current := stored
	if s.objects[stored.Key] = stored; o.GetDeletionTimestamp() != nil && len(o.GetFinalizers()) == 0 {
		delete(s.objects, stored.Key)
		current = nil
	}
	for _, watcher := range s.watchers {
		watcher(old, current)
	}
	return stored
}

// Encode returns a value's JSON.
func Encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

func decode(data []byte) (client.Object, error) {
	var header metav1.TypeMeta
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, err
	}
	var o runtime.Object = &unstructured.Unstructured{}
	if kind := header.GroupVersionKind(); slices.Contains(typedGroups, kind.Group) {
		var err error
		if o, err = scheme.New(kind); err != nil {
			return nil, err
		}
	}
	return o.(client.Object), json.Unmarshal(data, o)
}

var typedGroups = []string{"policy.karmada.io", "work.karmada.io", "cluster.karmada.io"}

func clone[T runtime.Object](o T) T { return o.DeepCopyObject().(T) }

func specOf(o client.Object) any {
	if u, ok := o.(*unstructured.Unstructured); ok {
		return u.Object["spec"]
	}
	return reflect.ValueOf(o).Elem().FieldByName("Spec").Addr().Interface()
}

func keyOf(o client.Object) model.Key {
	kind := o.GetObjectKind().GroupVersionKind()
	return model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: o.GetNamespace(), Name: o.GetName()}
}

func notFound(key model.Key) error {
	return apierrors.NewNotFound(schema.GroupResource{Group: key.Group, Resource: key.Kind}, key.Name)
}
