package files

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
)

const kustomizeGroup = "kustomize.config.k8s.io"

// Parse returns the objects in one file's content.
func Parse(file string, data []byte) ([]*Document, error) {
	var p parser
	p.parse(file, data)
	if err := Join(append(p.mistakes, p.foreign...)); err != nil {
		return nil, err
	}
	return p.documents, nil
}

type parser struct {
	documents []*Document
	mistakes  []error
	// foreign are well-formed documents that do not try to be objects, such as
	// a chart's values. They are mistakes only in a file that was named.
	foreign []error
}

func (p *parser) parse(file string, data []byte) {
	if len(data) > MaxBytes {
		p.fail(&Error{file, 0, tooLarge})
		return
	}
	text, err := normalize(file, data)
	if p.fail(err) {
		return
	}
	sources, isJSON, err := split(file, text)
	if p.fail(err) {
		return
	}
	budget := MaxBytes
	for _, s := range sources {
		if p.fail(s.checkEntries()) {
			continue
		}
		encoded := s.text
		if !isJSON {
			if encoded, err = yamlToJSON(s, &budget); p.fail(err) {
				if budget < 0 {
					return
				}
				continue
			}
		}
		var value any
		if err := json.Unmarshal(encoded, &value); err != nil {
			p.fail(s.errorAt(1, err.Error()))
		} else if deeperThan(value, MaxDepth) {
			p.fail(s.errorAt(1, tooDeep))
		} else {
			p.add(&Document{source: s}, value)
		}
	}
}

func (s *source) checkEntries() error {
	entries := 0
	for _, mark := range []byte("\n,[{") {
		entries += bytes.Count(s.text, []byte{mark})
	}
	if entries > MaxEntries {
		return s.errorAt(1, fmt.Sprintf("this document is over the limit of %d lines and entries; split it into several", MaxEntries))
	}
	return nil
}

func (p *parser) fail(err error) bool {
	if err != nil {
		p.mistakes = append(p.mistakes, err)
	}
	return err != nil
}

// add takes the object or objects in value, which is found at d.
func (p *parser) add(d *Document, value any) {
	if items, ok := value.([]any); ok {
		for i, item := range items {
			p.add(d.at(strconv.Itoa(i)), item)
		}
		return
	}
	fields, isMap := value.(map[string]any)
	if value == nil || isMap && len(fields) == 0 {
		return
	}
	d.Unstructured = &unstructured.Unstructured{Object: fields}
	items, hasItems := fields["items"]
	switch {
	case fields["kind"] == nil && fields["metadata"] == nil && (fields["apiVersion"] == nil || !hasItems):
		p.foreign = append(p.foreign, d.Errorf("", "not a Kubernetes object: it has no kind"))
	case d.GroupVersionKind().Group == kustomizeGroup, d.GetKind() == "Kustomization" && d.GetAPIVersion() == "":
		p.foreign = append(p.foreign, d.Errorf("", "this is a kustomization; to build it, pass its folder with -k"))
	case d.GetKind() == "List", hasItems && strings.HasSuffix(d.GetKind(), "List"):
		p.addList(d, items)
	case hasItems && d.GetName() == "":
		p.fail(d.Errorf("kind", "this has items, so its kind should be List, not %q", d.GetKind()))
	default:
		if !p.fail(checkIdentity(d)) && !p.fail(checkFields(d)) {
			p.documents = append(p.documents, d)
		}
	}
}

func (p *parser) addList(d *Document, value any) {
	items, ok := value.([]any)
	if !ok && value != nil {
		p.fail(d.Errorf("items", "items must be a list"))
	}
	for _, item := range items {
		// The API server leaves the kind out of a typed list's items.
		if fields, ok := item.(map[string]any); ok && d.GetKind() != "List" && fields["kind"] == nil {
			fields["apiVersion"], fields["kind"] = d.GetAPIVersion(), strings.TrimSuffix(d.GetKind(), "List")
		}
	}
	p.add(d.at("items"), items)
}

func (d *Document) at(step string) *Document {
	return &Document{source: d.source, path: append(slices.Clip(d.path), step)}
}

func checkIdentity(d *Document) error {
	for _, field := range []string{"apiVersion", "kind", "metadata.name"} {
		value, _, _ := unstructured.NestedFieldNoCopy(d.Object, strings.Split(field, ".")...)
		if value == nil || value == "" {
			return d.Errorf(field, "%s is missing", field)
		}
		if _, ok := value.(string); !ok {
			return d.Errorf(field, "%s %s", field, notText(value))
		}
	}
	if version, err := schema.ParseGroupVersion(d.GetAPIVersion()); err != nil || version.Version == "" {
		return d.Errorf("apiVersion", "apiVersion %q is neither VERSION nor GROUP/VERSION", d.GetAPIVersion())
	}
	metadata, _ := d.Object["metadata"].(map[string]any)
	if namespace := metadata["namespace"]; namespace != nil && namespace != d.GetNamespace() {
		return d.Errorf("metadata.namespace", "metadata.namespace %s", notText(namespace))
	}
	return errors.Join(checkTextMap(d, "labels", metadata["labels"]), checkTextMap(d, "annotations", metadata["annotations"]))
}

func checkTextMap(d *Document, name string, value any) error {
	field := "metadata." + name
	entries, ok := value.(map[string]any)
	if !ok && value != nil {
		return d.Errorf(field, "%s must be a map", field)
	}
	var wrong []string
	for key, entry := range entries {
		if entry == nil {
			entries[key] = ""
		} else if _, ok := entry.(string); !ok {
			wrong = append(wrong, key)
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	key := slices.Min(wrong)
	return d.Errorf(field+"."+key, "%s[%q] %s", field, key, notText(entries[key]))
}

func notText(value any) string {
	switch value.(type) {
	case map[string]any, []any:
		return "must be a string"
	}
	return fmt.Sprintf("must be a string, but reads as %v; put it in quotes", value)
}

func deeperThan(value any, limit int) bool {
	if limit < 0 {
		return true
	}
	switch value := value.(type) {
	case map[string]any:
		for _, entry := range value {
			if deeperThan(entry, limit-1) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(entry any) bool { return deeperThan(entry, limit-1) })
	}
	return false
}
