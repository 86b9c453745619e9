package writer

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/karmada-prism/prism/pkg/model"
)

// mergePatchOf returns the patch from before to after, which are encodings of old and of its next version.
// A merge patch replaces a list whole, so the fields in a list that Prism does not know must be in it.
func mergePatchOf(old model.Object, before, after []byte) ([]byte, error) {
	binding, isBinding := old.(*model.Binding)
	if !isBinding || binding.WholeSpec == "" {
		return jsonpatch.CreateMergePatch(before, after)
	}
	var known, next map[string]any
	var stored any
	err := errors.Join(
		kjson.Unmarshal(before, &known), kjson.Unmarshal(after, &next), kjson.Unmarshal([]byte(binding.WholeSpec), &stored))
	if err != nil {
		return nil, err
	}
	next["spec"] = withUnknown(next["spec"], known["spec"], stored)
	known["spec"] = withUnknown(known["spec"], known["spec"], stored)
	before, errBefore := json.Marshal(known)
	after, errAfter := json.Marshal(next)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(before, after)
}

// withUnknown returns next with the fields that stored has and known lacks.
func withUnknown(next, known, stored any) any {
	switch next := next.(type) {
	case map[string]any:
		knownFields, _ := known.(map[string]any)
		storedFields, _ := stored.(map[string]any)
		merged := maps.Clone(next)
		for name, value := range storedFields {
			_, isKnown := knownFields[name]
			_, stays := next[name]
			if stays {
				merged[name] = withUnknown(next[name], knownFields[name], value)
			} else if !isKnown {
				merged[name] = value
			}
		}
		return merged
	case []any:
		knownItems, _ := known.([]any)
		storedItems, _ := stored.([]any)
		merged := slices.Clone(next)
		for i, item := range next {
			earlier := slices.IndexFunc(knownItems, func(other any) bool { return sameItem(item, other) })
			if earlier >= 0 && earlier < len(storedItems) {
				merged[i] = withUnknown(item, knownItems[earlier], storedItems[earlier])
			}
		}
		return merged
	}
	return next
}

// sameItem reports whether two items of a list in a binding's spec are about the same thing.
func sameItem(a, b any) bool {
	first, _ := a.(map[string]any)
	second, _ := b.(map[string]any)
	for _, field := range []string{"name", "affinityName", "fromCluster", "targetCluster"} {
		if first[field] != nil {
			return reflect.DeepEqual(first[field], second[field]) && first["namespace"] == second["namespace"]
		}
	}
	return reflect.DeepEqual(a, b)
}
