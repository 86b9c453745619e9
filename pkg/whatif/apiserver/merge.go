package apiserver

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/karmada-prism/prism/pkg/model"
)

// KeepsOmittedFields reports whether applying over old cannot remove a field,
// because nothing records which fields the last apply set.
func KeepsOmittedFields(old model.Object) bool {
	m := old.Metadata()
	return m.UID != model.SimulatedUID(m.Key) && m.Annotations.Get(corev1.LastAppliedConfigAnnotation) == ""
}

// merge is kubectl's three-way merge. Like `kubectl diff`, it leaves the
// last-applied annotation as it is.
func merge(wanted, stored *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	former := lastApplied(stored)
	dropServerFields(wanted)
	dropServerFields(former)
	foldStringData(wanted)
	var documents [3][]byte
	for i, object := range []*unstructured.Unstructured{former, wanted, stored} {
		var err error
		if documents[i], err = json.Marshal(object.Object); err != nil {
			return nil, err
		}
	}
	_, data, err := ThreeWay(wanted.GroupVersionKind(), documents[0], documents[1], documents[2])
	if err != nil {
		return nil, err
	}
	merged := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(data, &merged.Object); err != nil {
		return nil, err
	}
	if len(merged.GetLabels()) == 0 {
		merged.SetLabels(nil)
	}
	if len(merged.GetAnnotations()) == 0 {
		merged.SetAnnotations(nil)
	}
	// Policies and Clusters get their defaults anew.
	if key := model.KeyOfObject(stored); !isPolicy(key) && !isCluster(key) {
		keepListDefaults(merged.Object, former.Object, stored.Object)
	}
	return merged, nil
}

// Patch is a change as the API server takes it.
type Patch struct {
	Type types.PatchType
	Data []byte
}

// ThreeWay returns the patch that kubectl and Helm send, and what it makes of stored. It sets what
// wanted has, and removes what former has and wanted lacks.
func ThreeWay(kind schema.GroupVersionKind, former, wanted, stored []byte) (patch Patch, merged []byte, err error) {
	if !model.BuiltinTypes.Recognizes(kind) {
		patch.Type = types.MergePatchType
		patch.Data, err = jsonmergepatch.CreateThreeWayJSONMergePatch(former, wanted, stored)
		if err != nil {
			return patch, nil, err
		}
		merged, err = jsonpatch.MergePatch(stored, patch.Data)
		return patch, merged, err
	}
	typed, err := model.BuiltinTypes.New(kind)
	if err != nil {
		return patch, nil, err
	}
	strategy, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return patch, nil, err
	}
	patch.Type = types.StrategicMergePatchType
	patch.Data, err = strategicpatch.CreateThreeWayMergePatch(former, wanted, stored, strategy, true)
	if err != nil {
		return patch, nil, err
	}
	merged, err = strategicpatch.StrategicMergePatchUsingLookupPatchMeta(stored, patch.Data, strategy)
	return patch, merged, err
}

// lastApplied returns the fields of stored that go if they are now left out.
func lastApplied(stored *unstructured.Unstructured) *unstructured.Unstructured {
	key := model.KeyOfObject(stored)
	if stored.GetUID() == model.SimulatedUID(key) {
		// It was admitted from a file, so all that Karmada did not add is the user's.
		former := stored.DeepCopy()
		former.SetLabels(withoutClaims(former.GetLabels()))
		former.SetAnnotations(withoutClaims(former.GetAnnotations()))
		former.SetFinalizers(nil)
		return former
	}
	if former, err := Parse([]byte(stored.GetAnnotations()[corev1.LastAppliedConfigAnnotation])); err == nil {
		return former
	}
	return &unstructured.Unstructured{Object: map[string]any{}}
}

func withoutClaims(values map[string]string) map[string]string {
	maps.DeleteFunc(values, func(key, _ string) bool { return strings.Contains(key, "propagationpolicy.karmada.io/") })
	return values
}

func dropServerFields(object *unstructured.Unstructured) {
	delete(object.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", name)
	}
	// With both maps present on both sides, leaving one out removes only its own keys.
	for _, name := range []string{"labels", "annotations"} {
		if values, _, _ := unstructured.NestedMap(object.Object, "metadata", name); len(values) == 0 {
			_ = unstructured.SetNestedMap(object.Object, map[string]any{}, "metadata", name) // Parse checked the metadata.
		}
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// keepListDefaults restores what the server defaulted within lists that a merge
// replaces whole, as long as the user did not change those lists.
func keepListDefaults(merged, former, stored map[string]any) {
	for name, value := range merged {
		switch value := value.(type) {
		case map[string]any:
			formerChild, _ := former[name].(map[string]any)
			storedChild, _ := stored[name].(map[string]any)
			keepListDefaults(value, formerChild, storedChild)
		case []any:
			if (former[name] == nil || reflect.DeepEqual(former[name], value)) && contains(stored[name], value) {
				merged[name] = stored[name]
			}
		}
	}
}

// contains reports whether whole is part, with at most some fields added.
func contains(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, ok := whole.(map[string]any)
		for name, value := range part {
			ok = ok && contains(fields[name], value)
		}
		return ok
	case []any:
		items, ok := whole.([]any)
		return ok && slices.EqualFunc(items, part, contains)
	}
	return whole == part
}
