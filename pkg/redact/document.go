package redact

import (
	"bytes"
	"encoding/json"
	"maps"
	"strconv"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/text/jsondiff"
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
type Document struct {
	root map[string]any
	// withheld is set if root only names the object, and its content is not shown.
	withheld bool
	// masked is set once any leaf is.
	masked bool
}

// Withheld reports whether the document stands in for a manifest of uncertain origin.
func (d *Document) Withheld() bool { return d != nil && d.withheld }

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

// Final is JSON for whoever may apply it. If a value is masked, it has a label that every API server refuses.
// A Secret's masked data is refused as it is, being no base64.
func (d *Document) Final() []byte {
	data := d.JSON()
	masked := d.masked || bytes.Contains(data, []byte(MaskedOverride)) || bytes.Contains(data, []byte(MaskedValue)) // A snapshot's own masks are plain text.
	if !masked || d.root["kind"] == "Secret" && len(mapAt(d.root, "data")) > 0 {
		return data
	}
	spoilt := parse(data)
	metadata := mapAt(spoilt.root, "metadata")
	if metadata == nil {
		return data // Without a name it cannot be applied.
	}
	labels := map[string]any{}
	maps.Copy(labels, mapAt(metadata, "labels"))
	labels[prism.MaskedLabel] = Masked
	metadata["labels"] = labels
	return spoilt.JSON()
}

// WithoutMaskedLabel undoes Final, for a manifest that is only compared.
func WithoutMaskedLabel(manifest []byte) []byte {
	d := parse(manifest)
	d.DropMetadata(func(key string) bool { return key == prism.MaskedLabel })
	return d.JSON()
}

// DropMetadata deletes the labels and annotations whose key drop accepts.
func (d *Document) DropMetadata(drop func(key string) bool) {
	if d == nil {
		return
	}
	for _, name := range []string{"labels", "annotations"} {
		maps.DeleteFunc(mapAt(d.root, "metadata", name), func(key string, _ any) bool { return drop(key) })
	}
}

// maskSecret masks every leaf that is not known to be safe in a Secret.
func (d *Document) maskSecret() {
	d.maskUnless(func(path []string, _ any) bool { return isSafe(path) })
}

// maskUnlike masks every leaf that known does not have in that place.
func (d *Document) maskUnlike(known map[string]any) {
	d.maskUnless(func(path []string, leaf any) bool { return valueAt(known, path...) == leaf })
}

func (d *Document) maskUnless(shown func(path []string, leaf any) bool) {
	replaceLeaves(d.root, nil, func(path []string, leaf any) any {
		if _, masked := leaf.(*hidden); masked || shown(path, leaf) {
			return leaf
		}
		d.masked = true
		return &hidden{leaf, Masked}
	})
}

// Compare returns the differences between two documents. It marks the masked
// values that changed, so their JSON differs there too. A withheld document
// differs as a whole.
func Compare(before, after *Document) []prism.Difference {
	if before == nil || after == nil {
		return nil
	}
	if before.withheld || after.withheld {
		return []prism.Difference{{Before: strconv.Quote(MaskedBefore), After: strconv.Quote(MaskedAfter)}}
	}
	align(before.root, after.root)
	return jsondiff.Diff(before.JSON(), after.JSON())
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
