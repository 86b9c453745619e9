package files

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"sort"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/model"
)

// Ordinary manifests are full of the same marks, in shell scripts and alert
// texts. So a mark makes a template only where it keeps the object from being read.
const (
	// tags are those of Helm, Jinja, ERB, Terraform and envsubst.
	tags = `(?s:\{\{.*?\}\})|\{%.*?%\}|\{#.*?#\}|<%.*?%>|%\{.*?\}|\$\{[^}\n]+\}`
	// markers are what shells, sed scripts and readers replace.
	markers = `\$\(\w+\)|\$[A-Za-z_]\w+|__[A-Z]\w*__|%[A-Z]\w+%|@[A-Z]\w+@|<[A-Za-z][\w -]*>`
)

var (
	placeholder = regexp.MustCompile(tags + "|" + markers)
	// bareTag is a tag that is neither quoted nor part of a longer value.
	bareTag = regexp.MustCompile(`(^|:|-)\s*(\{\{|\{%|<%|%\{)`)
	// filledLine is a line that held only tags, which control the lines around it.
	filledLine = regexp.MustCompile(`(?m)^[ \t]*(` + filler + `[ \t]*)+$`)
)

// filler stands in for a placeholder.
const filler = "filled-in"

// templateError returns an error if placeholders are why the text is not YAML.
// The parser failed at the given line.
func (s *source) templateError(failedAt int) *Error {
	if !placeholder.Match(s.text) {
		return nil
	}
	first, bare := 0, 0
	for i, line := range bytes.Split(s.text, newline) {
		number := i + 1
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			continue
		}
		isBare := bareTag.Match(line)
		if isBare && number >= failedAt-1 && number <= failedAt+1 {
			return s.unfilledAt(number, line)
		}
		if bare == 0 && isBare {
			bare = number
		}
		if first == 0 && placeholder.Match(line) {
			first = number
		}
	}
	filled := filledLine.ReplaceAll(placeholder.ReplaceAll(s.text, []byte(filler)), nil)
	if _, err := kubeyaml.YAMLToJSON(filled); err != nil {
		return nil
	}
	number := max(cmp.Or(bare, first), 1)
	return s.unfilledAt(number, bytes.Split(s.text, newline)[number-1])
}

func (s *source) unfilledAt(number int, line []byte) *Error {
	if bytes.Contains(line, []byte("{{")) {
		const cause = "this looks like a Helm template, or another tool's; fill it in first, as --repo does for a chart"
		return s.errorAt(number, cause).excused(template)
	}
	return s.errorAt(number, "this looks like a template; fill it in first").excused(template)
}

// Placeholder is text such as ${NAME} that some tool was meant to replace.
type Placeholder struct {
	// Field holds Text, alone or as part of its value.
	Field, Text string
}

func (p Placeholder) String() string {
	return fmt.Sprintf("%s holds %s, which nothing has filled in", p.Field, p.Text)
}

// Placeholders returns what looks like one in the object's single-line values.
func (d *Document) Placeholders() []Placeholder {
	var found []Placeholder
	for f := range d.fieldsWithPlaceholders() {
		found = append(found, Placeholder{f.path, placeholderIn(f.value)})
	}
	return found
}

func (d *Document) fieldsWithPlaceholders() iter.Seq[field] {
	return func(yield func(field) bool) {
		for f := range fieldsOf(d.Object) {
			if placeholderIn(f.value) != "" && !yield(f) {
				return
			}
		}
	}
}

func placeholderIn(value any) string {
	text, _ := value.(string)
	if !strings.ContainsAny(text, "{$<%@_") || strings.Contains(text, "\n") {
		return ""
	}
	return placeholder.FindString(text)
}

// checkFilled refuses an object that has a placeholder where no server would
// take one: in its identity or labels, or in place of a number, quantity or list.
func checkFilled(d *Document) *Error {
	var candidates []field
	for f := range d.fieldsWithPlaceholders() {
		if identifies(f.path) {
			return d.unfilled(f)
		}
		candidates = append(candidates, f)
	}
	// A Secret's values are never decoded, so that it can be placed without them.
	if len(candidates) == 0 || d.GetKind() == "Secret" {
		return nil
	}
	for _, types := range []*runtime.Scheme{strictTypes, model.BuiltinTypes} {
		if !d.decodes(types) {
			return d.undecodableAmong(candidates, types)
		}
	}
	return nil
}

func identifies(path string) bool {
	switch path {
	case "apiVersion", "kind", "metadata.name", "metadata.generateName", "metadata.namespace", "metadata.labels",
		"metadata.annotations":
		return true
	}
	return strings.HasPrefix(path, "metadata.labels.")
}

func (d *Document) decodes(types *runtime.Scheme) bool {
	typed, err := types.New(d.GroupVersionKind())
	if err != nil {
		return true
	}
	_, err = decodeStrictly(d.Object, typed)
	return err == nil
}

// undecodableAmong names the first candidate that keeps the object from being
// decoded. It returns nil if the object has another fault, which is an error.
func (d *Document) undecodableAmong(candidates []field, types *runtime.Scheme) *Error {
	decodesWithout := func(left []field) bool {
		for _, f := range left {
			f.set(nil)
			defer f.set(f.value)
		}
		return d.decodes(types)
	}
	if !decodesWithout(candidates) {
		return nil
	}
	culprit := sort.Search(len(candidates), func(i int) bool { return !decodesWithout(candidates[i+1:]) })
	return d.unfilled(candidates[culprit])
}

func (d *Document) unfilled(f field) *Error {
	p := Placeholder{f.path, placeholderIn(f.value)}
	err := d.errorAt(f.path, "%s", p).excused(template)
	err.placeholder = p.Text
	return err
}
