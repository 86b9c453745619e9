package files

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"
)

// origin finds where the fields of an object that Kustomize built were written: in a patch, or in its own file.
type origin struct {
	*writtenFiles
	built Output
}

// writtenFiles are those of one build. They are parsed only when a line is asked for.
type writtenFiles struct {
	kustomizations []string
	parsed         map[string][]*source
	patches        []writtenPatch
}

// writtenPatch is a strategic merge patch, or a list of JSON operations.
type writtenPatch struct {
	*source
	kind, name, labels string
}

func (o *origin) positionOf(steps []string) Position {
	root := (&source{text: o.built.Text}).root()
	kind, name := textAt(root, "kind"), textAt(root, "metadata", "name")
	// The build may have added a prefix and a suffix to the name.
	at, written := Position{o.built.File, 1}, ""
	for _, s := range o.sourcesIn(o.built.File) {
		own := textAt(s.root(), "metadata", "name")
		if textAt(s.root(), "kind") == kind && strings.Contains(name, own) && len(own) > len(written) {
			line, _ := lineOf(s.root(), steps)
			at, written = s.position(line), own
		}
	}
	var has labels.Set
	_ = nodeAt(root, "metadata", "labels").Decode(&has) // It may have none.
	for _, p := range o.allPatches() {
		selector, err := labels.Parse(p.labels)
		isNamed := p.name == "" || strings.Contains(name, p.name) && strings.Contains(p.name, written)
		isTarget := (p.kind == "" || p.kind == kind) && isNamed && err == nil && selector.Matches(has)
		if line, sets := p.lineSetting(steps); sets && isTarget {
			return p.position(line)
		}
	}
	return at
}

// lineSetting returns the line at which the patch sets a field, or something within or around it.
func (p writtenPatch) lineSetting(steps []string) (line int, sets bool) {
	root := p.root()
	if root == nil || len(steps) == 0 {
		return 0, false
	}
	if root.Kind != yaml.SequenceNode {
		return lineOf(root, steps)
	}
	for _, operation := range slices.Backward(root.Content) {
		path := stepsOf(textAt(operation, "path"))
		shared := min(len(path), len(steps))
		same := func(a, b string) bool { return a == b || a == "-" }
		if shared > 0 && slices.EqualFunc(path[:shared], steps[:shared], same) {
			line, _ = lineOf(operation, slices.Concat([]string{"value"}, steps[shared:]))
			return line, true
		}
	}
	return 0, false
}

// allPatches returns those of the build, with the one that is applied last first.
func (w *writtenFiles) allPatches() []writtenPatch {
	if w.patches != nil {
		return w.patches
	}
	w.patches = []writtenPatch{}
	for _, file := range w.kustomizations {
		for _, k := range w.sourcesIn(file) {
			for _, list := range []string{"patchesJson6902", "patches", "patchesStrategicMerge"} {
				for _, item := range slices.Backward(nodeAt(k.root(), list).Content) {
					w.patches = append(w.patches, w.patchesOf(k, item)...)
				}
			}
		}
	}
	return w.patches
}

// patchesOf returns the patches that one item of a kustomization has, or names the file of.
func (w *writtenFiles) patchesOf(k *source, item *yaml.Node) (patches []writtenPatch) {
	path, inline := textAt(item, "path"), nodeAt(item, "patch")
	if item.Kind == yaml.ScalarNode && strings.Contains(item.Value, "\n") {
		inline = item
	} else if item.Kind == yaml.ScalarNode {
		path = item.Value
	}
	sources := []*source{{file: k.file, firstLine: k.position(inline.Line).Line, text: []byte(inline.Value)}}
	if inline.Style == yaml.LiteralStyle {
		sources[0].firstLine++
	}
	if path != "" {
		sources = w.sourcesIn(filepath.Join(filepath.Dir(k.file), path))
	}
	for _, s := range sources {
		p := writtenPatch{source: s, kind: textAt(s.root(), "kind"), name: textAt(s.root(), "metadata", "name")}
		if target := nodeAt(item, "target"); target.Kind == yaml.MappingNode {
			p.kind, p.name, p.labels = textAt(target, "kind"), textAt(target, "name"), textAt(target, "labelSelector")
		}
		patches = append(patches, p)
	}
	return patches
}

func (w *writtenFiles) sourcesIn(file string) []*source {
	if _, parsed := w.parsed[file]; !parsed {
		if w.parsed == nil {
			w.parsed = map[string][]*source{}
		}
		data, _ := readFile(file) // One that cannot be read has no lines.
		w.parsed[file], _, _ = split(file, bytes.TrimPrefix(data, []byte("\uFEFF")))
	}
	return w.parsed[file]
}

// nodeAt returns an empty node for a field that is not there.
func nodeAt(node *yaml.Node, steps ...string) *yaml.Node {
	for _, step := range steps {
		if node != nil {
			_, node = child(node, step)
		}
	}
	if node == nil {
		return &yaml.Node{}
	}
	return node
}

func textAt(node *yaml.Node, steps ...string) string { return nodeAt(node, steps...).Value }
