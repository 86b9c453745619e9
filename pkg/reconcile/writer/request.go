package writer

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// Digest identifies a change.
type Digest [sha256.Size]byte

// Request is a write as the API takes it.
type Request struct {
	Location
	Method    string
	PatchType types.PatchType
	Body      []byte
	// Content identifies the change, whatever version it is made to. Intent also
	// leaves out the template's version, which moves with its status.
	Content, Intent Digest
}

// NewRequest returns the request that makes a write, on condition that its object is still as it was planned.
func NewRequest(at Location, w *plan.Write) (*Request, error) {
	req := &Request{Location: at}
	target := w.Target()
	var err error
	switch old, isWork := w.Old.(*model.Work); {
	case w.Old == nil:
		err = req.create(w.New)
	case w.New == nil:
		err = req.delete(target.UID, target.ResourceVersion)
	case isWork:
		updated, ok := w.New.(*model.Work)
		if !ok {
			return nil, errors.New("a Work can only be changed into a Work")
		}
		err = req.patchWork(old, updated)
	default:
		err = req.mergePatch(w.Old, w.New)
	}
	return req, err
}

func (r *Request) identify(uid types.UID, change []byte) {
	r.Content = sha256.Sum256(append([]byte(uid), change...))
	r.Intent = r.Content
}

func (r *Request) create(object model.Object) (err error) {
	r.Method = http.MethodPost
	r.Body, err = model.Encode(object)
	r.identify("", r.Body)
	if binding, ok := object.(*model.Binding); ok && err == nil {
		timeless := *binding
		timeless.Spec.Resource.ResourceVersion = ""
		var intent []byte
		intent, err = model.Encode(&timeless)
		r.Intent = sha256.Sum256(intent)
	}
	return err
}

func (r *Request) delete(uid types.UID, version string) (err error) {
	r.Method = http.MethodDelete
	r.identify(uid, nil)
	r.Body, err = json.Marshal(metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: &version},
	})
	return err
}

// mergePatch names only what changes, so that fields unknown to Prism survive.
func (r *Request) mergePatch(old, updated model.Object) error {
	r.Method, r.PatchType = http.MethodPatch, types.MergePatchType
	before, errBefore := writable(old)
	after, errAfter := writable(updated)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	change, err := mergePatchOf(old, before, after)
	if err != nil {
		return err
	}
	target := old.Metadata()
	r.identify(target.UID, change)

	patch := &unstructured.Unstructured{}
	if err := kjson.Unmarshal(change, &patch.Object); err != nil {
		return err
	}
	timeless := patch.DeepCopy()
	unstructured.RemoveNestedField(timeless.Object, "spec", "resource", "resourceVersion")
	intent, err := json.Marshal(timeless.Object)
	if err != nil {
		return err
	}
	r.Intent = sha256.Sum256(append([]byte(target.UID), intent...))

	patch.SetUID(target.UID)
	patch.SetResourceVersion(target.ResourceVersion)
	r.Body, err = json.Marshal(patch.Object)
	return err
}

// writable encodes the parts of a template or binding that a write may change.
func writable(object model.Object) ([]byte, error) {
	m := object.Metadata()
	meta := metav1.ObjectMeta{Labels: m.Labels.Map(), Annotations: m.Annotations.Map()}
	binding, ok := object.(*model.Binding)
	if !ok {
		return json.Marshal(map[string]any{"metadata": meta})
	}
	meta.Finalizers, meta.OwnerReferences = m.Finalizers, m.Owners
	return json.Marshal(map[string]any{"metadata": meta, "spec": &binding.Spec})
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// patchWork builds a JSON patch, as a merge patch would drop the nulls in a
// manifest. It tests the generation, so that a new status is no conflict.
func (r *Request) patchWork(old, updated *model.Work) error {
	r.Method, r.PatchType = http.MethodPatch, types.JSONPatchType
	var ops []operation
	// What is replaced whole outside the spec is not covered by the generation.
	pinned := false
	set := func(changed bool, path string, value any) {
		if changed {
			ops = append(ops, operation{"add", path, value})
			pinned = pinned || strings.HasPrefix(path, "/metadata/")
		}
	}
	setEntries := func(path string, before, after map[string]string) {
		if len(before) == 0 {
			set(len(after) > 0, path, after)
		} else {
			ops = append(ops, entryOperations(path, before, after)...)
		}
	}
	setEntries("/metadata/labels", old.Labels.Map(), updated.Labels.Map())
	setEntries("/metadata/annotations", old.Annotations.Map(), updated.Annotations.Map())
	set(!slices.Equal(old.Finalizers, updated.Finalizers), "/metadata/finalizers", append([]string{}, updated.Finalizers...))
	set(len(old.Owners)+len(updated.Owners) > 0 && !reflect.DeepEqual(old.Owners, updated.Owners),
		"/metadata/ownerReferences", append([]metav1.OwnerReference{}, updated.Owners...))
	manifests := []json.RawMessage{updated.Manifest.JSON()}
	if old.Manifest.IsZero() {
		set(!updated.Manifest.IsZero(), "/spec/workload", map[string]any{"manifests": manifests})
	} else {
		set(old.Extra != updated.Extra || old.Manifest != updated.Manifest, "/spec/workload/manifests", manifests)
	}
	set(old.Suspended != updated.Suspended, "/spec/suspendDispatching", updated.Suspended)
	set(old.Preserve != updated.Preserve, "/spec/preserveResourcesOnDeletion", updated.Preserve)

	change, err := json.Marshal(ops)
	if err != nil {
		return err
	}
	r.identify(old.UID, change)

	tests := []operation{{"test", "/metadata/uid", old.UID}, {"test", "/metadata/generation", old.Generation}}
	if pinned {
		tests = append(tests, operation{"test", "/metadata/resourceVersion", old.ResourceVersion})
	}
	r.Body, err = json.Marshal(append(tests, ops...))
	return err
}

func entryOperations(path string, before, after map[string]string) []operation {
	var ops []operation
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if _, kept := after[key]; !kept {
			ops = append(ops, operation{Op: "remove", Path: path + "/" + jsonpointer.Escape(key)})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if value, had := before[key]; !had || value != after[key] {
			ops = append(ops, operation{"add", path + "/" + jsonpointer.Escape(key), after[key]})
		}
	}
	return ops
}
