package files

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/text/words"
)

// AnyKind is the kind of an omission that may become any objects.
const AnyKind = "*"

// Subject is what some text was to become.
type Subject struct {
	// Kind is empty if the text makes no object of its own. Namespace and Name are empty if they are not known.
	Kind, Namespace, Name string
	// Steers is set if it may be one of Karmada's objects, which decide what becomes of others.
	Steers bool
}

// Omission is text that was skipped, and that some tool turns into objects or into changes of them.
type Omission struct {
	At Position
	Subject
	// Text tells whether two revisions of a repository omit the same.
	Text string
	// Warning is set for a Karmada policy.
	Warning string
	// Message and Remedy are those of its gap.
	Message, Remedy string
}

// MayBecome reports whether any of the omitted texts may become an object. An empty name stands for any.
func MayBecome(omitted []Omission, kind, name string) bool {
	return slices.ContainsFunc(omitted, func(o Omission) bool {
		return (o.Kind == kind || o.Kind == AnyKind) && (o.Name == "" || name == "" || o.Name == name)
	})
}

// OfPolicy marks the text as a Karmada policy, which is left out for a cause.
func (o Omission) OfPolicy(cause string) Omission {
	o.Steers, o.Warning = true, fmt.Sprintf("%s: the answer leaves out this Karmada policy: %s", o.At, cause)
	return o
}

func unfilled(at Position, subject Subject, text []byte) Omission {
	return Omission{
		At: at, Subject: subject, Text: string(bytes.TrimSpace(text)),
		Message: at.File + " was passed over, as another tool has yet to turn it into objects.",
		Remedy:  "Render it and pipe it into -f -, or leave it out with --exclude.",
	}
}

// Omission returns the document as one that is skipped for a field.
func (d *Document) Omission(field string) Omission {
	return unfilled(d.PositionOf(field), d.Subject(), d.source.text)
}

func (s *source) omission(at Position) Omission { return unfilled(at, s.subject(), s.text) }

// Subject returns what the object is.
func (d *Document) Subject() Subject {
	if d.Unstructured == nil {
		return d.source.subject()
	}
	return Subject{
		Kind: d.GetKind(), Namespace: knownName(d.GetNamespace()), Name: knownName(d.GetName()),
		Steers: strings.Contains(d.GetAPIVersion(), "karmada") || strings.HasSuffix(d.GetKind(), "PropagationPolicy"),
	}
}

var (
	kindLine    = regexp.MustCompile(`(?m)^kind: *["']?(\w+)`)
	nameLine    = regexp.MustCompile(`(?m)^metadata:(?: *\{|\s*\n +)name: *["']?([^\s,"']+?)(?:[,"'}\s]|$)`)
	karmadaLine = regexp.MustCompile(`(?m)^apiVersion: *\S*karmada(-prism)?\.io/`)
)

// subject reads what it can out of text that could not be parsed.
func (s *source) subject() Subject {
	subject := Subject{Steers: karmadaLine.Match(s.text) || holdsPolicy(s.text, notManifest)}
	if found := kindLine.FindSubmatch(s.text); found != nil {
		subject.Kind = string(found[1])
	}
	if found := nameLine.FindSubmatch(s.text); found != nil {
		subject.Name = knownName(string(found[1]))
	}
	return subject
}

// SubjectsIn returns what the documents of a file say that they are, for one that could not be built.
func SubjectsIn(path string) (subjects []Subject) {
	data, _ := readFile(path) // The build has reported a file that cannot be read.
	text, _ := decodeText(path, data)
	for _, s := range splitYAML(path, text) {
		subjects = append(subjects, s.subject())
	}
	return subjects
}

func knownName(name string) string {
	if words.IsPlaceholder(name) || strings.ContainsAny(name, "%@_") {
		return ""
	}
	return name
}
