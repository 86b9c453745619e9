// Package files reads Kubernetes objects from files as people save them, and
// reports each mistake with its file, line and cause.
package files

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Limits on one file.
const (
	// MaxBytes bounds its size, before and after aliases are expanded.
	MaxBytes = 64 << 20
	// MaxDepth bounds the nesting of its maps and lists.
	MaxDepth = 200
	// MaxEntries bounds the lines, commas and brackets in one of its documents.
	// Parsing takes memory by the entry, however short.
	MaxEntries = 2_000_000
)

// Document is one object, and where it was written.
type Document struct {
	*unstructured.Unstructured
	source *source
	// path leads from the top of the source to the object, through any Lists.
	path []string
}

// source is the text of one YAML or JSON document.
type source struct {
	file      string
	firstLine int
	text      []byte
	// tree is parsed only when a line is asked for.
	tree *yaml.Node
}

// Error is a mistake in a file.
type Error struct {
	File string
	// Line counts from 1. It is 0 when the whole file is at fault.
	Line  int
	Cause string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Cause
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Cause)
}

// Join reports the first few of many mistakes, or nil if there are none.
func Join(mistakes []error) error {
	const shown = 20
	if len(mistakes) > shown {
		mistakes = append(mistakes[:shown:shown], fmt.Errorf("and %d more mistakes", len(mistakes)-shown))
	}
	return errors.Join(mistakes...)
}

// Errorf returns a mistake at a field such as spec.rules[0].name, or at the
// nearest field above it that the file has.
func (d *Document) Errorf(field, format string, args ...any) error {
	return &Error{d.source.file, d.line(field), fmt.Sprintf(format, args...)}
}

var fieldInMessage = regexp.MustCompile(`\b(spec|metadata)(\.\w+|\[\d+\])+`)

// Blame places another's error about the object at the first field it names.
func (d *Document) Blame(err error) error {
	return d.Errorf(fieldInMessage.FindString(err.Error()), "%v", err)
}

// Position returns the object's file and line.
func (d *Document) Position() string { return fmt.Sprintf("%s:%d", d.source.file, d.line("")) }

func (d *Document) line(field string) int {
	s := d.source
	if s.tree == nil {
		s.tree = &yaml.Node{}
		// JSON that is not YAML leaves the tree empty, and the line the first.
		_ = yaml.Unmarshal(s.text, s.tree)
	}
	if len(s.tree.Content) == 0 {
		return s.firstLine
	}
	node := s.tree.Content[0]
	line := node.Line
	steps := strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune(".[]", r) })
	for _, step := range append(d.path[:len(d.path):len(d.path)], steps...) {
		start, value := child(node, step)
		if value == nil {
			break
		}
		node, line = value, start.Line
	}
	return s.firstLine + line - 1
}

// child returns the node at which an entry starts, and the entry's value.
func child(node *yaml.Node, step string) (start, value *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
		return nil, nil
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
