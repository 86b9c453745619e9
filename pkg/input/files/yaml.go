package files

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	kubectlyaml "go.yaml.in/yaml/v2"
	yaml "go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"
)

var (
	tooDeep       = fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)
	tooLarge      = fmt.Sprintf("larger than the limit of %d MiB for one file", MaxBytes>>20)
	lineInMessage = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	// The parser quotes values, which may be a Secret's.
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	quotedValue   = regexp.MustCompile("(?s)`.*`|(map\\[|\\[\\]|yaml\\.MapSlice)\\S*\\s?\\{.*")
	tabIndent     = regexp.MustCompile(`^ *\t\s*[^\s#]`)
)

// yamlToJSON converts a document as kubectl does, so that `on` is true and 010
// is 8. It takes the document's expanded size from budget.
func yamlToJSON(s *source, budget *int) ([]byte, error) {
	if err := checkTree(s, budget); err != nil {
		return nil, err
	}
	converted, err := kubeyaml.YAMLToJSON(s.text)
	if err != nil {
		return nil, s.syntaxError(err)
	}
	return converted, nil
}

// checkTree finds the line at which a document is too deep, grows too large or repeats a key.
func checkTree(s *source, budget *int) error {
	var tree yaml.Node
	if err := yaml.Unmarshal(s.text, &tree); err != nil {
		// This parser names the line on which the enclosing map began, and kubectl's the line at fault.
		var unexpanded struct{}
		return s.syntaxError(cmp.Or(kubectlyaml.Unmarshal(s.text, &unexpanded), err))
	}
	if len(tree.Content) == 0 {
		return nil
	}
	root := tree.Content[0]
	// Charts often repeat a label and kubectl lets them, but in a policy a
	// repeated key silently drops a rule.
	_, version := child(root, "apiVersion")
	return treeCheck{s, budget, version != nil && strings.Contains(version.Value, "karmada.io/")}.visit(root, 1)
}

type treeCheck struct {
	source     *source
	budget     *int
	uniqueKeys bool
}

func (c treeCheck) visit(node *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return c.source.errorAt(node.Line, tooDeep)
	}
	*c.budget -= len(node.Value) + 1
	if *c.budget < 0 {
		return c.source.errorAt(node.Line, "once its aliases are expanded, this is "+tooLarge)
	}
	if node.Kind == yaml.AliasNode {
		return c.visit(node.Alias, depth+1)
	}
	if node.Kind == yaml.MappingNode && (depth == 1 || c.uniqueKeys) {
		seen := map[string]bool{"<<": false}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if seen[key.Value] {
				cause := fmt.Sprintf("the key %q is given twice", key.Value)
				if depth == 1 {
					cause += "; is a line with --- missing between two objects?"
				}
				return c.source.errorAt(key.Line, cause)
			}
			seen[key.Value] = key.Kind == yaml.ScalarNode && key.Value != "<<"
		}
	}
	for _, next := range node.Content {
		if err := c.visit(next, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) errorAt(line int, cause string) *Error {
	at := s.position(line)
	return &Error{File: at.File, Line: at.Line, Cause: cause, Subject: s.subject()}
}

// syntaxError names the usual causes, where the parser names only its own state.
func (s *source) syntaxError(err error) error {
	cause, line := err.Error(), 1
	if found := lineInMessage.FindStringSubmatch(cause); found != nil {
		cause = cause[len(found[0]):]
		if number, err := strconv.Atoi(found[1]); err == nil {
			line = number
		}
	}
	if strings.Contains(cause, "max depth") {
		return s.errorAt(line, tooDeep)
	}
	if err := s.templateError(line); err != nil {
		return err
	}
	number := 0
	for text := range bytes.Lines(s.text) {
		number++
		// The parser may name the line on which the enclosing value began.
		switch {
		case number >= line && tabIndent.Match(text) && (number <= line+1 || strings.Contains(cause, "tab")):
			return s.errorAt(number, "a tab is used to indent; YAML needs spaces")
		case bytes.HasPrefix(text, []byte("```")):
			return s.errorAt(number, "this is a Markdown code fence; remove it")
		case bytes.HasPrefix(text, []byte("//")):
			return s.errorAt(number, "neither JSON nor YAML has // comments")
		case number >= line-1 && number <= line+1 && bytes.ContainsRune(text, '\u00a0'):
			return s.errorAt(number,
				"this line has a no-break space (U+00A0), as text copied from a web page may; use a plain one")
		}
	}
	if found := unknownAnchor.FindStringSubmatch(cause); found != nil {
		before, _, _ := bytes.Cut(s.text, []byte("*"+found[1]))
		return s.errorAt(1+bytes.Count(before, newline), "invalid YAML: an alias has no anchor; quote a value that starts with *")
	}
	return s.errorAt(line, "invalid YAML: "+quotedValue.ReplaceAllString(cause, "a value"))
}
