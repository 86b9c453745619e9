package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// document is a JSON object split into its fields.
type document []field

type field struct{ name, raw string }

func split(object string) document {
	d := make(document, 0, 8)
	for key, value := range gjson.Parse(object).ForEach {
		if key.Type == gjson.String {
			d = append(d, field{key.Str, value.Raw})
		}
	}
	return d
}

// get returns the JSON of a field, empty if there is none.
func (d document) get(name string) string {
	for _, f := range slices.Backward(d) {
		if f.name == name {
			return f.raw
		}
	}
	return ""
}

func (d document) into(name string, target any) error {
	return unmarshal(name, []byte(cmp.Or(d.get(name), "null")), target)
}

func (d document) text(name string) string { return strings.Clone(gjson.Parse(d.get(name)).Str) }

// without returns the document less a field. That is worth a copy where the field is large, as decoding scans it twice.
func (d document) without(name string) document {
	return slices.DeleteFunc(slices.Clone(d), func(f field) bool { return f.name == name })
}

// with sets a field in a document whose fields are sorted, and uses that document up.
func (d document) with(name, raw string) document {
	i, found := slices.BinarySearchFunc(d, name, func(f field, name string) int { return strings.Compare(f.name, name) })
	if found {
		d[i].raw = raw
		return d
	}
	return slices.Insert(d, i, field{name, raw})
}

// JSON joins the fields again.
func (d document) JSON() []byte {
	size := len("{}")
	for _, f := range d {
		size += len(`"":,`) + len(f.name) + len(f.raw)
	}
	text := append(make([]byte, 0, size), '{')
	for i, f := range d {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(gjson.AppendJSONString(text, f.name), ':'), f.raw...)
	}
	return append(text, '}')
}
