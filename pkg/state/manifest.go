package state

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"
)

// stamps are the labels and annotations that set the Works of one rendering apart.
var stamps = [...]struct{ field, key string }{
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
	text string
	// cuts says where in text each value belongs, 0 if the manifest lacks it.
	cuts [len(stamps)]int
}

// NewManifest keeps any text as it is, valid or not.
func NewManifest(text string) Manifest {
	var m Manifest
	var body manifestBody
	metadata := gjson.Get(text, "metadata")
	for i, stamp := range stamps {
		value := metadata.Get(stamp.field).Get(gjson.Escape(stamp.key))
		if value.Type == gjson.String && strings.HasPrefix(text[value.Index:], `"`+value.Str+`"`) {
			body.cuts[i], m.values[i] = value.Index+1, strings.Clone(value.Str)
		}
	}
	var rest strings.Builder
	rest.Grow(len(text))
	from := 0
	for _, i := range body.order() {
		rest.WriteString(text[from:body.cuts[i]])
		from, body.cuts[i] = body.cuts[i]+len(m.values[i]), rest.Len()
	}
	rest.WriteString(text[from:])
	body.text = rest.String()
	m.body = unique.Make(body)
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
	body, from := m.body.Value(), 0
	text := make([]byte, 0, len(body.text)+roomForStamps)
	for _, i := range body.order() {
		text = append(append(text, body.text[from:body.cuts[i]]...), m.values[i]...)
		from = body.cuts[i]
	}
	return append(text, body.text[from:]...)
}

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
