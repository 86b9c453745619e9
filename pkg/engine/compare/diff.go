// Package compare finds the fields in which two JSON documents differ.
package compare

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// Diff returns the differences in document order: keys by name, items by index.
// It descends while both sides are containers of one type. A null field equals
// an absent one, and input that is not JSON is compared as one string.
func Diff(before, after []byte) []prism.Difference {
	if bytes.Equal(before, after) {
		return nil
	}
	return walk(nil, "", parse(before), parse(after))
}

func parse(document []byte) any {
	if len(document) == 0 {
		return nil
	}
	var value any
	if err := kjson.Unmarshal(document, &value); err != nil {
		return string(document)
	}
	return value
}

func walk(found []prism.Difference, path string, before, after any) []prism.Difference {
	switch b := before.(type) {
	case map[string]any:
		if a, ok := after.(map[string]any); ok {
			keys := slices.AppendSeq(slices.Collect(maps.Keys(b)), maps.Keys(a))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				found = walk(found, path+"/"+pointerEscaper.Replace(key), b[key], a[key])
			}
			return found
		}
	case []any:
		if a, ok := after.([]any); ok {
			for i := range max(len(b), len(a)) {
				found = walk(found, path+"/"+strconv.Itoa(i), item(b, i), item(a, i))
			}
			return found
		}
	default:
		if before == after {
			return found
		}
	}
	// Comparing the text makes 1 equal to 1.0.
	if b, a := text(before), text(after); b != a {
		found = append(found, prism.Difference{Path: path, Before: b, After: a})
	}
	return found
}

// item keeps a null item apart from a missing one, as it adds to the length.
func item(list []any, i int) any {
	switch {
	case i >= len(list):
		return nil
	case list[i] == nil:
		return nullItem{}
	}
	return list[i]
}

type nullItem struct{}

func (nullItem) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func text(value any) string {
	if value == nil {
		return ""
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON, so it encodes.
	return strings.TrimSuffix(out.String(), "\n")
}
