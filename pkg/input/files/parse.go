package files

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// Parse returns the objects in one file's content.
func Parse(file string, data []byte) ([]*Document, error) {
	c := parse(file, data)
	var errs []error
	for _, r := range c.refusals {
		errs = append(errs, r.err)
	}
	if err := Join(errs); err != nil {
		return nil, err
	}
	generateNames(c.documents)
	return c.documents, nil
}

// content is what one file holds.
type content struct {
	documents []*Document
	refusals  []refusal
	// size is that of the text, or of its values once aliases are expanded.
	size int
}

// refusal is text that gave no object.
type refusal struct {
	err    error
	source *source
}

// excuse returns why a folder's walk may skip the text, or nothing.
func (r refusal) excuse() excuse {
	if why := Located(r.err).excuse; why != "" {
		return why
	}
	if r.source != nil && !manifestKey.Match(r.source.text) {
		return notManifest
	}
	return ""
}

func parse(file string, data []byte) *content {
	return parseOutput(Output{File: file, Text: data}, nil)
}

func parseOutput(out Output, from *origin) *content {
	file, data := out.File, out.Text
	c := &content{size: len(data)}
	if len(data) > MaxBytes {
		c.refuse(nil, &Error{File: file, Cause: tooLarge})
		return c
	}
	text, err := decodeText(file, data)
	if err != nil {
		c.refuse(nil, err)
		return c
	}
	sources, isJSON, err := split(file, text)
	if err != nil {
		c.refuse(&source{file: file, firstLine: 1, text: text}, err)
		return c
	}
	budget := MaxBytes
	for _, s := range sources {
		s.lines, s.origin = out.Lines, from
		if value, err := s.decode(isJSON, &budget); err != nil {
			c.refuse(s, err)
		} else {
			c.add(&Document{source: s}, value)
		}
		if budget < 0 {
			break
		}
	}
	c.size = max(c.size, MaxBytes-budget)
	return c
}

func (c *content) refuse(s *source, err error) { c.refusals = append(c.refusals, refusal{err, s}) }

// decode returns the document's value, and takes its expanded size from budget.
func (s *source) decode(isJSON bool, budget *int) (value any, err error) {
	entries := 0
	for _, mark := range []byte("\n,[{") {
		entries += bytes.Count(s.text, []byte{mark})
	}
	if entries > MaxEntries {
		const format = "this document is over the limit of %d lines and entries; split it into several"
		return nil, s.errorAt(1, fmt.Sprintf(format, MaxEntries))
	}
	encoded := s.text
	if !isJSON {
		encoded, err = yamlToJSON(s, budget)
		if err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(encoded, &value); err != nil {
		return nil, s.errorAt(1, err.Error())
	}
	if isJSON && deeperThan(value, MaxDepth) {
		return nil, s.errorAt(1, tooDeep)
	}
	return value, nil
}

// add takes the object or objects in value, which is found at d.
func (c *content) add(d *Document, value any) {
	if items, ok := value.([]any); ok {
		for i, item := range items {
			c.add(d.at(strconv.Itoa(i)), item)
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
	case d.GetKind() == "List", hasItems && strings.HasSuffix(d.GetKind(), "List"):
		c.addList(d, items)
	case hasItems && d.GetName() == "" && d.GetAPIVersion() != "":
		c.refuse(d.source, d.Errorf("kind", "this has items, so its kind should be List, not %q", d.GetKind()))
	default:
		if err := check(d); err != nil {
			c.refuse(d.source, err)
		} else {
			c.documents = append(c.documents, d)
		}
	}
}

func check(d *Document) error {
	if err := checkIsObject(d); err != nil {
		return err
	}
	// What came from a server is no template, whatever it holds.
	if d.GetUID() == "" {
		if err := checkFilled(d); err != nil {
			return err
		}
	}
	if err := checkIdentity(d); err != nil {
		return err
	}
	return d.CheckFields(strictTypes)
}

func (c *content) addList(d *Document, value any) {
	items, ok := value.([]any)
	if !ok && value != nil {
		c.refuse(d.source, d.Errorf("items", "items must be a list"))
	}
	for _, item := range items {
		// The API server leaves the kind out of a typed list's items.
		if fields, ok := item.(map[string]any); ok && d.GetKind() != "List" && fields["kind"] == nil {
			fields["apiVersion"], fields["kind"] = d.GetAPIVersion(), strings.TrimSuffix(d.GetKind(), "List")
		}
	}
	c.add(d.at("items"), items)
}

func (d *Document) at(step string) *Document {
	return &Document{source: d.source, path: append(slices.Clip(d.path), step)}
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
