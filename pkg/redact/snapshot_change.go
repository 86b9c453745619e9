package redact

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
)

// AssumeUnchanged gives wanted the masks that a snapshot's object has in the same places, since a value would
// otherwise differ from its mask whatever it is. It reports whether there was such a value.
//
// A mask cannot stand where base64 is due. If those are the only values that may differ, same is set, and wanted is
// no change as far as can be told.
func AssumeUnchanged(stored, wanted *unstructured.Unstructured) (assumed, same bool) {
	encoded := map[string][]string{"Secret": {"data", "stringData"}, "ConfigMap": {"binaryData"}}[wanted.GroupVersionKind().GroupKind().String()]
	storedKeys, wantedKeys, rest := sets.New[string](), sets.New[string](), maps.Clone(wanted.Object)
	for _, field := range encoded {
		for key, value := range mapAt(stored.Object, field) {
			if holdsMask(value) && value != valueAt(rest, field, key) {
				storedKeys.Insert(key)
			}
		}
		wantedKeys = wantedKeys.Union(sets.KeySet(mapAt(rest, field)))
		delete(rest, field)
	}
	same = true
	var visit func(stored, wanted any) any
	visit = func(stored, wanted any) any {
		switch wanted := wanted.(type) {
		case map[string]any:
			for name, value := range wanted {
				wanted[name] = visit(valueAt(stored, name), value)
			}
		case []any:
			items, _ := stored.([]any)
			same = same && len(items) == len(wanted)
			for i, item := range wanted {
				wanted[i] = visit(counterpart(items, item, i), item)
			}
		default:
			if wanted != stored && wanted != nil && wanted != "" && holdsMask(stored) {
				assumed = true
				return stored
			}
			same = same && wanted == stored
		}
		return wanted
	}
	visit(stored.Object, rest)
	maps.Copy(wanted.Object, rest)
	if len(storedKeys.Intersection(wantedKeys)) == 0 {
		return assumed, false
	}
	return true, same && storedKeys.Equal(wantedKeys)
}

// counterpart finds an item of a list by its name, or else by its position.
func counterpart(items []any, item any, position int) any {
	if name := textAt(item, "name"); name != "" {
		position = slices.IndexFunc(items, func(other any) bool { return textAt(other, "name") == name })
	}
	if position < 0 || position >= len(items) {
		return nil
	}
	return items[position]
}

// DependsOnContent reports whether an object is an override whose effect depends on values that SnapshotToShare masks:
// it may write what is there already, remove an argument, or parse a text.
func DependsOnContent(object *unstructured.Unstructured) bool {
	if !isOverride(model.KeyOfObject(object)) {
		return false
	}
	c := newContent()
	for _, overriders := range overridersOf(object.DeepCopy().Object) {
		c.maskOverriders(overriders, c.scopeOfOverride(object.Object))
		for _, image := range mapsAt(overriders, "imageOverrider") {
			if pointer := textAt(image, "predicate", "path"); pointer != "" && !(scope{}).isStructure(placeOf(splitPointer(pointer))) {
				return true
			}
		}
		if len(mapsAt(overriders, "fieldOverrider")) > 0 {
			return true
		}
	}
	return len(c.masks) > 0
}

// HasMaskedContent reports whether SnapshotToShare masked a value of an object.
func HasMaskedContent(object *unstructured.Unstructured) bool {
	return anyLeaf(object.Object, func(leaf any) bool {
		text, _ := leaf.(string)
		return strings.Contains(text, MaskedValue)
	})
}
