package karmada

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
)

// UnknownField is a part of a spec that Linked has no field for, or a choice that its field does not offer.
type UnknownField struct {
	// Path leads to it from the spec. A number is an index in a list.
	Path []string
	// Value is its JSON.
	Value string
}

// String returns the path as it reads in a finding, such as spec.clusters[0].stage.
func (f UnknownField) String() string {
	text := "spec"
	for _, step := range f.Path {
		if isIndex(step) {
			text += "[" + step + "]"
		} else {
			text += "." + step
		}
	}
	return text
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}

// UnknownFields returns those in the JSON of a spec whose Go type is T. They keep no part of it alive.
func UnknownFields[T any](spec string) (unknown []UnknownField) {
	var visit func(value gjson.Result, field typedField, path []string)
	visit = func(value gjson.Result, field typedField, path []string) {
		switch t := field.Type; {
		case t == nil, value.Str != "" && len(field.choices) > 0 && !slices.Contains(field.choices, apiextensions.JSON(value.Str)):
			found := UnknownField{Value: strings.Clone(value.Raw)}
			for _, step := range path {
				found.Path = append(found.Path, strings.Clone(step))
			}
			unknown = append(unknown, found)
		case t.Kind() == reflect.Pointer:
			visit(value, typedField{t.Elem(), field.choices}, path)
		case t.Kind() == reflect.Slice && value.IsArray():
			for i, item := range value.Array() {
				visit(item, typedField{Type: t.Elem()}, append(path, strconv.Itoa(i)))
			}
		case t.Kind() == reflect.Struct && value.IsObject() && !reflect.PointerTo(t).Implements(unmarshaler):
			fields := fieldsOf(t)
			for name, child := range value.ForEach {
				visit(child, fields[name.Str], append(path, name.Str))
			}
		}
	}
	visit(gjson.Parse(spec), typedField{Type: reflect.TypeFor[T]()}, make([]string, 0, 8))
	return unknown
}

// A type with a decoder of its own, such as a manifest, takes any content.
var unmarshaler = reflect.TypeFor[json.Unmarshaler]()

// typedField is a field of a struct, with the values that any version allows if it limits them.
type typedField struct {
	reflect.Type
	choices []apiextensions.JSON
}

var fieldsByType sync.Map

// fieldsOf returns a struct's fields by their JSON names.
func fieldsOf(t reflect.Type) map[string]typedField {
	if fields, found := fieldsByType.Load(t); found {
		return fields.(map[string]typedField)
	}
	fields := map[string]typedField{}
	for f := range t.Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			fields[name] = typedField{f.Type, Oldest.Behavior().markersOf(t.Name() + "." + f.Name).Enum}
			continue
		}
		maps.Copy(fields, fieldsOf(f.Type))
	}
	fieldsByType.Store(t, fields)
	return fields
}

// InUse reports whether the field asks for anything, given the JSON of its object's CRD, which may be
// nil. The API server writes a new field's default into every object, and Karmada its empty value.
func (f UnknownField) InUse(crd []byte) bool {
	schema := specSchema(crd)
	for _, step := range f.Path {
		if isIndex(step) {
			schema = schema.Get("items")
		} else {
			schema = propertyOf(schema, step)
		}
	}
	return inUse(gjson.Parse(f.Value), schema)
}

func propertyOf(schema gjson.Result, name string) gjson.Result {
	return schema.Get("properties." + gjson.Escape(name))
}

func inUse(value, schema gjson.Result) bool {
	fallback := schema.Get("default")
	switch {
	case fallback.Exists() && reflect.DeepEqual(value.Value(), fallback.Value()):
		return false
	case value.IsObject():
		for name, child := range value.ForEach {
			if inUse(child, propertyOf(schema, name.Str)) {
				return true
			}
		}
		return false
	case fallback.Exists():
		return true
	case value.IsArray():
		return len(value.Array()) > 0
	}
	return value.Type == gjson.True || value.Str != "" || value.Num != 0
}
