package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	yamlnode "go.yaml.in/yaml/v3"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// Blamed is a manifest that is written as YAML with comments, which say what
// each override rule did.
type Blamed struct {
	Manifest any
	Rules    []prism.RuleBlame
	// Source returns a rule's file and line, or nothing.
	Source func(prism.RuleBlame) string
}

// YAML implements display.Commented.
func (b Blamed) YAML() (string, error) {
	text, err := display.ToYAML(b.Manifest)
	if err != nil {
		return "", err
	}
	var tree yamlnode.Node
	if err := yamlnode.Unmarshal([]byte(text), &tree); err != nil {
		return "", err
	}
	var heading strings.Builder
	writers := map[string]string{}
	for _, rule := range b.Rules {
		name := fmt.Sprintf("%s, rule %d", display.PolicyName(rule.Policy), rule.Rule)
		if source := b.Source(rule); source != "" {
			name += " (" + source + ")"
		}
		for _, pointer := range rule.Written {
			writers[pointer] = "# " + display.Neutralize(name)
		}
		for _, remark := range unmarked(rule) {
			heading.WriteString("# " + display.Neutralize(name+": "+remark) + "\n")
		}
	}
	addComments(tree.Content[0], "", writers)
	text, err = display.EncodeYAML(&tree)
	return heading.String() + text, err
}

// unmarked returns what no line of the manifest can say of a rule.
func unmarked(rule prism.RuleBlame) (remarks []string) {
	switch {
	case rule.Withheld:
		return []string{"you may not read it, so its lines are not marked"}
	case len(rule.Written)+len(rule.Removed) == 0:
		return []string{"it applies, and no line is its own"}
	}
	for _, pointer := range rule.Removed {
		remarks = append(remarks, "removed "+pointer)
	}
	return remarks
}

func addComments(node *yamlnode.Node, pointer string, comments map[string]string) {
	node.LineComment = comments[pointer]
	for i, child := range node.Content {
		if node.Kind == yamlnode.SequenceNode {
			addComments(child, pointer+"/"+strconv.Itoa(i), comments)
		} else if i%2 == 1 {
			addComments(child, pointer+"/"+jsonpointer.Escape(node.Content[i-1].Value), comments)
		}
	}
}
