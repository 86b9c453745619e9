// Package files reads Kubernetes objects from files and repositories as people
// save them, and reports each error with its file, line and cause.
package files

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-openapi/jsonpointer"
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
	// InFolder is true if the user named only a folder that holds the object's file.
	InFolder bool
	// DefaultNamespace is the one that its deployer gives it, if it names none.
	DefaultNamespace string
	// Deployer is the tool that applies it, if that is known.
	Deployer Deployer
	// Owner is the Flux Kustomization that applies it, and Unpruned is set if that deletes nothing.
	Owner    string
	Unpruned bool

	source *source
	// path leads from the top of the source to the object, through any Lists.
	path []string
}

// Deployer is a tool that applies objects, and deletes them once the files lack them.
type Deployer string

// Values of Deployer.
const (
	Helm   Deployer = "Helm"
	ArgoCD Deployer = "Argo CD"
	Flux   Deployer = "Flux"
)

// Clone returns a copy whose object can be changed.
func (d *Document) Clone() *Document {
	clone := *d
	clone.Unstructured = d.DeepCopy()
	return &clone
}

// source is the text of one YAML or JSON document.
type source struct {
	file      string
	firstLine int
	text      []byte
	// tree is parsed only when a line is asked for.
	tree *yaml.Node
	// lines has, for a rendered template, the line in file of each line of the output.
	lines []int
	// origin, for the output of Kustomize, finds where a field was written.
	origin *origin
}

// position returns the place of a line of the text.
func (s *source) position(line int) Position {
	line += s.firstLine - 1
	if s.lines != nil {
		line = s.lines[min(max(line, 1), len(s.lines))-1]
	}
	return Position{s.file, line}
}

// root returns nil for JSON that is not YAML.
func (s *source) root() *yaml.Node {
	if s.tree == nil {
		s.tree = &yaml.Node{}
		_ = yaml.Unmarshal(s.text, s.tree)
	}
	if len(s.tree.Content) == 0 {
		return nil
	}
	return s.tree.Content[0]
}

// Position is a place in a file.
type Position struct {
	File string
	// Line counts from 1. It is 0 for the whole file.
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// File returns the file that the object came from, or the template that made it.
func (d *Document) File() string { return d.source.file }

// Position returns the object's file and line.
func (d *Document) Position() string { return d.PositionOf("").String() }

// placing guards the trees that are parsed only when a line is asked for, and that documents share.
var placing sync.Mutex

// PositionOf returns the place of a field, or of the nearest field above it that
// the file has. The field is written as spec.rules[0].name or as /spec/rules/0/name.
func (d *Document) PositionOf(field string) Position {
	placing.Lock()
	defer placing.Unlock()
	if d.source.origin != nil {
		return d.source.origin.positionOf(stepsOf(field))
	}
	line, _ := lineOf(d.source.root(), slices.Concat(d.path, stepsOf(field)))
	return d.source.position(line)
}

// lineOf returns the line of the last of the steps that lead somewhere, and whether all do.
func lineOf(node *yaml.Node, steps []string) (line int, found bool) {
	if node == nil {
		return 1, false
	}
	for line = node.Line; len(steps) > 0; {
		start, value, taken := descend(node, steps)
		if value == nil {
			return line, false
		}
		node, line, steps = value, start.Line, steps[taken:]
	}
	return line, true
}

// Errorf returns an error at a field.
func (d *Document) Errorf(field, format string, args ...any) error {
	return d.errorAt(field, format, args...)
}

func (d *Document) errorAt(field, format string, args ...any) *Error {
	at := d.PositionOf(field)
	return &Error{File: at.File, Line: at.Line, Cause: fmt.Sprintf(format, args...), Subject: d.Subject()}
}

var fieldInMessage = regexp.MustCompile(`\b(spec|metadata)(\.\w+|\[\d+\])+`)

// Blame places another's error about the object at the first field it names.
func (d *Document) Blame(err error) error {
	return d.Errorf(fieldInMessage.FindString(err.Error()), "%v", err)
}

func stepsOf(field string) []string {
	pointer, isPointer := strings.CutPrefix(field, "/")
	if !isPointer {
		return strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) })
	}
	steps := strings.Split(pointer, "/")
	for i := range steps {
		steps[i] = jsonpointer.Unescape(steps[i])
	}
	return steps
}

// descend takes one step, or several if a key has dots in it, as a label's may.
func descend(node *yaml.Node, steps []string) (start, value *yaml.Node, taken int) {
	for value == nil && taken < len(steps) {
		taken++
		start, value = child(node, strings.Join(steps[:taken], "."))
	}
	return start, value, taken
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
