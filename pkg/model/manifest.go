package model

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	jsonv2 "github.com/go-json-experiment/json"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type stamp struct{ field, key string }

// stamps are the labels and annotations that set the Works of one rendering apart.
var stamps = [...]stamp{
	{"annotations", workv1alpha2.WorkNamespaceAnnotation},
	{"labels", workv1alpha2.ResourceBindingPermanentIDLabel},
	{"labels", workv1alpha2.ClusterResourceBindingPermanentIDLabel},
	{"labels", workv1alpha2.WorkPermanentIDLabel},
}

// Manifest is the JSON of a Work's object. Manifests that differ only in their
// stamps share the rest, so a cluster costs no further copy. Two are == if their
// JSON is the same. The zero value is no manifest.
type Manifest struct {
	body   unique.Handle[manifestBody]
	values [len(stamps)]string
}

// manifestBody is the JSON with the stamps' values cut out.
type manifestBody struct {
	// text is compressed.
	text string
	// cuts says where in the JSON each value belongs, 0 if the manifest lacks it.
	cuts [len(stamps)]int
}

// NewManifest keeps any text as it is, valid or not.
func NewManifest(text string) Manifest {
	var m Manifest
	var body manifestBody
	for field, values := range gjson.Get(text, "metadata").ForEach {
		if field.Str != "labels" && field.Str != "annotations" {
			continue
		}
		for key, value := range values.ForEach {
			i := slices.Index(stamps[:], stamp{field.Str, key.Str})
			if i >= 0 && value.Type == gjson.String && strings.HasPrefix(text[value.Index:], `"`+value.Str+`"`) {
				body.cuts[i], m.values[i] = value.Index+1, strings.Clone(value.Str)
			}
		}
	}
	rest, from := make([]byte, 0, len(text)), 0
	for _, i := range body.order() {
		rest = append(rest, text[from:body.cuts[i]]...)
		from, body.cuts[i] = body.cuts[i]+len(m.values[i]), len(rest)
	}
	body.text = compress(append(rest, text[from:]...))
	m.body = unique.Make(body)
	return m
}

// ManifestOf encodes an object.
func ManifestOf(object *unstructured.Unstructured) (Manifest, error) {
	text, err := jsonv2.Marshal(object.Object, sortedJSON)
	return NewManifest(string(text)), err
}

// sharingStampsOf returns the manifest with its stamps in the memory of a Work's metadata, which repeats them.
func (m Manifest) sharingStampsOf(work *Meta) Manifest {
	for i, stamp := range stamps {
		ShareIfEqual(&m.values[i], cmp.Or(work.Labels.Get(stamp.key), work.Namespace))
	}
	return m
}

// order returns the stamps that are there, first to last.
func (b *manifestBody) order() []int {
	order := make([]int, 0, len(stamps))
	for i, cut := range b.cuts {
		if cut > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(b.cuts[i], b.cuts[j]) })
	return order
}

// IsZero reports whether there is no manifest.
func (m Manifest) IsZero() bool { return m == Manifest{} }

// JSON returns a new copy of the text, nil if there is no manifest.
func (m Manifest) JSON() []byte {
	if m.IsZero() {
		return nil
	}
	const roomForStamps = 128
	body := m.body.Value()
	text := decompress(body.text, roomForStamps)
	for _, i := range slices.Backward(body.order()) {
		text = slices.Insert(text, body.cuts[i], []byte(m.values[i])...)
	}
	return text
}

// Text is JSON as a string.
func (m Manifest) Text() string { return string(m.JSON()) }

// Stamped returns the manifest with another value for a stamp, if it has that
// stamp. The value must need no escaping in JSON.
func (m Manifest) Stamped(key, value string) Manifest {
	for i, stamp := range stamps {
		if stamp.key == key && !m.IsZero() && m.body.Value().cuts[i] > 0 {
			m.values[i] = value
		}
	}
	return m
}

// Unstamped returns the manifest with empty values for its stamps.
func (m Manifest) Unstamped() Manifest { return Manifest{body: m.body} }

// StampedLike reports whether two manifests' stamps have the same values.
func (m Manifest) StampedLike(other Manifest) bool { return m.values == other.values }

// ShareIfEqual has a value use the memory of another, if the two are equal.
func ShareIfEqual[T comparable](value *T, other T) {
	if *value == other {
		*value = other
	}
}
