package redact

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
)

// splitPointer reads a JSON pointer as leniently as Karmada's patch library,
// which skips empty names and whatever stands before the first slash.
func splitPointer(pointer string) []string {
	var path []string
	for _, name := range strings.Split(pointer, "/")[1:] {
		if name != "" {
			path = append(path, jsonpointer.Unescape(name))
		}
	}
	return path
}

// replacer returns what stands in for a leaf of decoded JSON. It must not keep path.
type replacer func(path []string, leaf any) any

// replaceLeaves changes value, which is at path, in place. It visits every leaf
// but nulls, in a fixed order.
func replaceLeaves(value any, path []string, replace replacer) any {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = replaceLeaves(value[name], append(path, name), replace)
		}
		return value
	case []any:
		for i, item := range value {
			value[i] = replaceLeaves(item, append(path, strconv.Itoa(i)), replace)
		}
		return value
	case nil:
		return nil
	}
	return replace(path, value)
}

// valueAt returns what decoded JSON has at a path, or nil.
func valueAt(value any, path ...string) any {
	for _, name := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[name]
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

func textAt(value any, path ...string) string {
	text, _ := valueAt(value, path...).(string)
	return text
}

func mapAt(value any, path ...string) map[string]any {
	fields, _ := valueAt(value, path...).(map[string]any)
	return fields
}

// mapsAt returns the items of a list of objects.
func mapsAt(value any, path ...string) []map[string]any {
	items, _ := valueAt(value, path...).([]any)
	var found []map[string]any
	for _, item := range items {
		if fields, ok := item.(map[string]any); ok {
			found = append(found, fields)
		}
	}
	return found
}
