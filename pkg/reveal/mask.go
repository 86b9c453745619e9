package reveal

import (
	"bytes"
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/compare"
)

// What stands in for a masked value. As in `kubectl diff`, one that changed says so.
const (
	Masked       = "***"
	MaskedBefore = "*** (before)"
	MaskedAfter  = "*** (after)"
)

// hidden is a masked leaf. It keeps its value only to tell whether that changed.
type hidden struct {
	value any
	shown string
}

// MarshalJSON implements json.Marshaler.
func (h *hidden) MarshalJSON() ([]byte, error) { return json.Marshal(h.shown) }

// Document is a manifest in which some leaves are masked. It may be nil.
type Document struct{ root map[string]any }

func parse(data []byte) *Document {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var d Document
	if err := decoder.Decode(&d.root); err != nil || d.root == nil {
		return nil
	}
	return &d
}

// JSON returns the manifest as the caller may see it.
func (d *Document) JSON() []byte {
	if d == nil {
		return nil
	}
	data, _ := json.Marshal(d.root) // It holds nothing but decoded JSON.
	return data
}

// DropMetadata deletes the labels and annotations whose key drop accepts.
func (d *Document) DropMetadata(drop func(key string) bool) {
	if d == nil {
		return
	}
	for _, name := range []string{"labels", "annotations"} {
		maps.DeleteFunc(child(child(d.root, "metadata"), name), func(key string, _ any) bool { return drop(key) })
	}
}

// MaskSecret masks a Secret's values, and their copy in kubectl's last-applied
// annotation. It takes data for a Secret whatever its kind says, and returns nil
// if data is not a JSON object.
func MaskSecret(data []byte) []byte {
	d := parse(data)
	if d != nil {
		d.maskSecret()
	}
	return d.JSON()
}

// copyAnnotations are those in which deployment tools keep the whole object.
var copyAnnotations = []string{corev1.LastAppliedConfigAnnotation, "kapp.k14s.io/original", "objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied"}

func (d *Document) maskSecret() {
	maskField(d.root, "data")
	maskField(d.root, "stringData")
	for _, key := range copyAnnotations {
		maskField(child(child(d.root, "metadata"), "annotations"), key)
	}
}

func maskField(fields map[string]any, name string) {
	if value, found := fields[name]; found {
		fields[name] = maskUnlike(value, nil)
	}
}

// maskUnlike masks every leaf of value that known does not have in that place.
func maskUnlike(value, known any) any {
	switch value := value.(type) {
	case map[string]any:
		fields, _ := known.(map[string]any)
		for name, item := range value {
			value[name] = maskUnlike(item, fields[name])
		}
		return value
	case []any:
		items, _ := known.([]any)
		for i, item := range value {
			var other any
			if i < len(items) {
				other = items[i]
			}
			value[i] = maskUnlike(item, other)
		}
		return value
	case *hidden, nil:
		return value
	}
	if value == known {
		return value
	}
	return &hidden{value, Masked}
}

// Compare returns the differences between two documents. It marks the masked
// values that changed, so their JSON differs there too.
func Compare(before, after *Document) []prism.Difference {
	if before == nil || after == nil {
		return nil
	}
	align(before.root, after.root)
	return compare.Diff(before.JSON(), after.JSON())
}

// align makes two values look the same exactly where they are the same.
func align(before, after any) (alignedBefore, alignedAfter any) {
	switch left := before.(type) {
	case map[string]any:
		if right, ok := after.(map[string]any); ok {
			for name := range left {
				if _, found := right[name]; found {
					left[name], right[name] = align(left[name], right[name])
				}
			}
		}
		return before, after
	case []any:
		right, _ := after.([]any)
		for i := range min(len(left), len(right)) {
			left[i], right[i] = align(left[i], right[i])
		}
		return before, after
	}
	leftValue, leftHidden := unmask(before)
	rightValue, rightHidden := unmask(after)
	if leftValue == rightValue {
		if leftHidden || rightHidden {
			return &hidden{leftValue, Masked}, &hidden{rightValue, Masked}
		}
		return before, after
	}
	if leftHidden {
		before = &hidden{leftValue, MaskedBefore}
	}
	if rightHidden {
		after = &hidden{rightValue, MaskedAfter}
	}
	return before, after
}

func unmask(value any) (plain any, masked bool) {
	if h, ok := value.(*hidden); ok {
		return h.value, true
	}
	return value, false
}

func child(fields map[string]any, name string) map[string]any {
	found, _ := fields[name].(map[string]any)
	return found
}
