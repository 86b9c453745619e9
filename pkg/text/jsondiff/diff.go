// Package jsondiff finds the fields in which two JSON documents differ.
package jsondiff

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"github.com/tidwall/gjson"
	kjson "k8s.io/apimachinery/pkg/util/json"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Diff returns the differences in document order: keys by name, items by index.
// It descends while both sides are containers of one type. A null field equals
// an absent one, and input that is not JSON is compared as one string.
func Diff(before, after []byte) []prism.Difference {
	if bytes.Equal(before, after) {
		return nil
	}
	return walk(nil, "", parse(before), parse(after))
}

func parse(document []byte) gjson.Result {
	if len(document) > 0 && !gjson.ValidBytes(document) {
		document = gjson.AppendJSONString(nil, string(document))
	}
	if value := gjson.ParseBytes(document); value.Type != gjson.Null {
		return value
	}
	return gjson.Result{}
}

// walk reads only the parts whose text differs, which are few.
func walk(found []prism.Difference, path string, before, after gjson.Result) []prism.Difference {
	switch {
	case before.IsObject() && after.IsObject():
		b, a := fields(before), fields(after)
		for len(b) > 0 || len(a) > 0 {
			var left, right field
			switch {
			case len(a) == 0 || len(b) > 0 && b[0].name < a[0].name:
				left, right.name, b = b[0], b[0].name, b[1:]
			case len(b) == 0 || a[0].name < b[0].name:
				right, a = a[0], a[1:]
			default:
				left, right, b, a = b[0], a[0], b[1:], a[1:]
			}
			if left.raw != right.raw {
				child := path + "/" + jsonpointer.Escape(right.name)
				found = walk(found, child, gjson.Parse(left.raw), gjson.Parse(right.raw))
			}
		}
	case before.IsArray() && after.IsArray():
		b, a := before.Array(), after.Array()
		for i := range max(len(b), len(a)) {
			if left, right := item(b, i), item(a, i); left.Raw != right.Raw {
				found = walk(found, path+"/"+strconv.Itoa(i), left, right)
			}
		}
	default:
		if b, a := text(before), text(after); b != a {
			found = append(found, prism.Difference{Path: path, Before: b, After: a})
		}
	}
	return found
}

type field struct{ name, raw string }

// fields returns those that are not null, by name.
func fields(object gjson.Result) []field {
	all := make([]field, 0, 16)
	object.ForEach(func(name, value gjson.Result) bool {
		if value.Type != gjson.Null {
			all = append(all, field{name.Str, value.Raw})
		}
		return true
	})
	slices.SortFunc(all, func(a, b field) int { return strings.Compare(a.name, b.name) })
	return all
}

// item keeps a null item apart from a missing one, as it adds to the length.
func item(list []gjson.Result, i int) gjson.Result {
	if i >= len(list) {
		return gjson.Result{}
	}
	return list[i]
}

// text spells a value in one way, which makes 1 equal to 1.0.
func text(value gjson.Result) string {
	var decoded any
	if value.Raw == "" || kjson.Unmarshal([]byte(value.Raw), &decoded) != nil {
		return value.Raw
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(decoded) // It came from JSON, so it encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
