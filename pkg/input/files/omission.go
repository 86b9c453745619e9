package files

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// Omission is text that was skipped, and that some tool turns into objects or into changes of them.
type Omission struct {
	At Position
	// Kind is empty if the text makes no object of its own. Name is empty if it is not known.
	Kind, Name string
	// Text tells whether two revisions of a repository omit the same.
	Text string
	// Warning is set for a Karmada policy.
	Warning string
}

// MayBecome reports whether any of the omitted texts may become an object. An empty name stands for any.
func MayBecome(omitted []Omission, kind, name string) bool {
	return slices.ContainsFunc(omitted, func(o Omission) bool {
		return o.Kind == kind && (o.Name == "" || name == "" || o.Name == name)
	})
}

// OfPolicy marks the text as a Karmada policy, which is left out for a cause.
func (o Omission) OfPolicy(cause string) Omission {
	o.Warning = fmt.Sprintf("%s: the answer leaves out this Karmada policy: %s", o.At, cause)
	return o
}

// Omission returns the document as one that is skipped for a field.
func (d *Document) Omission(field string) Omission {
	return Omission{At: d.PositionOf(field), Kind: d.GetKind(), Name: knownName(d.GetName()), Text: string(d.source.text)}
}

var (
	kindLine = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
	nameLine = regexp.MustCompile(`(?m)^metadata:(?: *\{|\s*\n +)name: *["']?([^\s,"']+?)(?:[,"'}\s]|$)`)
)

// omission reads what it can out of text that could not be parsed.
func (s *source) omission(at Position) Omission {
	o := Omission{At: at, Text: string(bytes.TrimSpace(s.text))}
	if found := kindLine.FindSubmatch(s.text); found != nil {
		o.Kind = string(found[1])
	}
	if found := nameLine.FindSubmatch(s.text); found != nil {
		o.Name = knownName(string(found[1]))
	}
	return o
}

func knownName(name string) string {
	if words.IsPlaceholder(name) || strings.ContainsAny(name, "%@_") {
		return ""
	}
	return name
}
