package display

import (
	"encoding/json"
	"fmt"
	"strings"

	yamlnode "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"
)

// JSON writes a value as indented JSON.
func (p *Printer) JSON(value any) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "    ")
	encoder.SetEscapeHTML(false)
	p.Remember(encoder.Encode(value))
	p.Write(escapeInStrings(out.String()))
}

// YAML writes a value as a YAML document.
func (p *Printer) YAML(value any) {
	text, err := ToYAML(value)
	p.Remember(err)
	p.Write(text)
}

// Document writes a value as one of several YAML documents, under a comment.
func (p *Printer) Document(comment string, value any) {
	p.Line(Plain("---"))
	if comment != "" {
		p.Line(Plain("# " + comment))
	}
	p.YAML(value)
}

// CommentedDocument writes a document that people can read and programs skip.
func (p *Printer) CommentedDocument(comment string, value any) {
	text, err := ToYAML(value)
	p.Remember(err)
	p.Line(Plain("---"))
	for line := range strings.Lines(comment + "\n" + text) {
		p.Line(Plain("# " + strings.TrimSuffix(line, "\n")))
	}
}

// Remember keeps the first error for Err.
func (p *Printer) Remember(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Commented is a value that makes its own YAML, so as to have comments in it.
type Commented interface{ YAML() (string, error) }

// ToYAML returns a value as kubectl would print it.
func ToYAML(value any) (string, error) {
	if commented, is := value.(Commented); is {
		return commented.YAML()
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	// JSON is read as YAML on the way, and YAML allows fewer raw characters.
	text, err := yaml.JSONToYAML([]byte(escapeInStrings(string(encoded))))
	if err != nil || !strings.ContainsFunc(string(text), isActiveInData) {
		return string(text), err
	}
	var tree yamlnode.Node
	if err := yamlnode.Unmarshal(text, &tree); err != nil {
		return "", err
	}
	return EncodeYAML(&tree)
}

// EncodeYAML returns the text of a tree, with its comments.
func EncodeYAML(tree *yamlnode.Node) (string, error) {
	quoteActive(tree)
	var out strings.Builder
	encoder := yamlnode.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	if err := encoder.Encode(tree); err != nil {
		return "", err
	}
	return escapeInStrings(out.String()), nil
}

// quoteActive picks the one style of scalar in which escapes are allowed.
func quoteActive(node *yamlnode.Node) {
	if strings.ContainsFunc(node.Value, isActiveInData) {
		node.Style = yamlnode.DoubleQuotedStyle
	}
	for _, next := range node.Content {
		quoteActive(next)
	}
}

func isActiveInData(r rune) bool { return r != '\n' && r != '\t' && isActive(r) }

// escapeInStrings escapes the control characters that encoders let through.
func escapeInStrings(text string) string {
	text = strings.NewReplacer("\uFFFE", `\ufffe`, "\uFFFF", `\uffff`).Replace(text)
	return escape(text, func(r rune) string {
		if !isActiveInData(r) {
			return string(r)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}
