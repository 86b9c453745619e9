package build

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// Helm does not say which line of a template gave a line of output. So a chart is rendered once more, with the number
// of each line written into its text.

const lineMark = "\uE000%d\uE000"

var markedLine = regexp.MustCompile("\uE000(\\d+)\uE000")

// markLines changes the templates of a chart and of its subcharts.
func markLines(c *chart.Chart) {
	// Two aliases of a subchart share its files.
	c.Templates = slices.Clone(c.Templates)
	for i, file := range c.Templates {
		if !strings.HasPrefix(path.Base(file.Name), "_") {
			c.Templates[i] = &common.File{Name: file.Name, Data: withMarks(file.Data)}
		}
	}
	for _, subchart := range c.Dependencies() {
		markLines(subchart)
	}
}

// withMarks puts a mark before the first word of each line of text, where no trimming of space can notice it.
func withMarks(data []byte) []byte {
	tree := parse.New("template")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(data), "", "", map[string]*parse.Tree{}); err != nil {
		return data
	}
	var marked []byte
	copied, number := 0, 1
	for _, text := range textsIn(tree.Root) {
		offset := int(text.Pos)
		for line := range bytes.Lines(text.Text) {
			if word := bytes.TrimLeft(line, " \t\r\n"); len(word) > 0 {
				start := offset + len(line) - len(word)
				number += bytes.Count(data[copied:start], []byte("\n"))
				marked, copied = fmt.Appendf(append(marked, data[copied:start]...), lineMark, number), start
			}
			offset += len(line)
		}
	}
	return append(marked, data[copied:]...)
}

// textsIn returns the texts in their order in the file. Those of a define are not among them.
func textsIn(list *parse.ListNode) (texts []*parse.TextNode) {
	if list == nil {
		return nil
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			texts = append(texts, node)
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		texts = append(append(texts, textsIn(branch.List)...), textsIn(branch.ElseList)...)
	}
	return texts
}

// linesOf returns the template's line for each line of its output. What an action wrote is at the last line of text.
func linesOf(text, marked string) []int {
	lines := strings.Split(marked, "\n")
	if len(lines) != strings.Count(text, "\n")+1 {
		return []int{1}
	}
	numbers, number := make([]int, len(lines)), 1
	for i, line := range lines {
		if found := markedLine.FindStringSubmatch(line); found != nil {
			number, _ = strconv.Atoi(found[1]) // They are digits.
		}
		numbers[i] = number
	}
	return numbers
}
