package diff

import (
	"fmt"
	"regexp"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// commentBudget keeps the text within GitHub's 65,536 characters for a comment.
const commentBudget = 60000

const markdownTitle = "### Karmada propagation preview\n\n"

// PrintMarkdown writes a preview as a comment for a pull request.
func PrintMarkdown(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool) {
	p.Write(markdownTitle + markdown(p, status, withDiffs, commentBudget))
}

// markdown returns a preview's summary, and as many of its objects as fit in budget.
func markdown(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool, budget int) string {
	var out strings.Builder
	if verdict.HasChanges(status) {
		out.WriteString("**" + prose(verdict.Headline(status)) + "**\n\n")
	} else if len(status.Gaps) == 0 {
		out.WriteString(prose(verdict.Headline(status)) + "\n\n")
	}
	if len(status.Gaps) > 0 {
		out.WriteString("**" + verdict.Incomplete + "**\n\n")
	}
	for _, risk := range status.Summary.Risks {
		out.WriteString("- ⚠️ **" + prose(verdict.RiskTotal(risk)) + "**\n")
	}
	for _, gap := range status.Gaps {
		out.WriteString("- **" + display.CouldNotTell + ":** " + prose(verdict.Describe(gap)+" "+gap.Remedy) + "\n")
	}
	for _, warning := range verdict.OtherWarnings(status.Warnings, status.Gaps) {
		out.WriteString("- Note: " + prose(warning) + "\n")
	}
	if !verdict.HasChanges(status) {
		return out.String()
	}
	for _, assumption := range status.Assumptions {
		out.WriteString("- Assumed: " + prose(assumption) + "\n")
	}
	shown, truncated := 0, status.Truncated
	for _, g := range groupAlike(status.Objects) {
		section := markdownFacts(g.tree())
		if out.Len()+len(section) > budget {
			truncated = true
			break
		}
		out.WriteString(section)
		shown += len(g)
		if !withDiffs {
			continue
		}
		if diffs := markdownDiffs(g.diffs(p)); out.Len()+len(diffs) <= budget {
			out.WriteString(diffs)
		} else {
			out.WriteString("\nIts diff is too long for this comment.\n")
		}
	}
	if truncated {
		out.WriteString("\n" + truncation(shown, &status.Summary) + "\n")
	}
	return out.String()
}

func markdownFacts(root *display.Node) string {
	text := func(label []display.Span) string {
		var joined strings.Builder
		for _, s := range label {
			if s == code(s.Text) {
				joined.WriteString(codeSpan(s.Text))
				continue
			}
			if s == display.Red("! ") {
				s.Text = "⚠️ "
			} else if word, ok := strings.CutPrefix(s.Text, "  "); ok {
				s.Text = " (" + word + ")"
			}
			joined.WriteString(prose(s.Text))
		}
		return joined.String()
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n#### %s\n\n", text(root.Label))
	if root.Detail != "" {
		out.WriteString(prose(root.Detail) + "\n\n")
	}
	for _, fact := range root.Children {
		out.WriteString("- " + text(fact.Label))
		if fact.Detail != "" {
			out.WriteString(": " + prose(fact.Detail))
		}
		out.WriteString("\n")
	}
	return out.String()
}

func markdownDiffs(lines []display.Span) string {
	if len(lines) == 0 {
		return ""
	}
	var body strings.Builder
	for _, line := range lines {
		body.WriteString(display.Neutralize(line.Text) + "\n")
	}
	fence := fenceFor(body.String(), "```")
	return "\n<details><summary>Manifests</summary>\n\n" + fence + "diff\n" + body.String() + fence + "\n\n</details>\n"
}

// code is text from a manifest.
var code = display.Cyan

func codeSpan(text string) string {
	fence := fenceFor(text, "`")
	return fence + " " + display.Neutralize(text) + " " + fence
}

// fenceFor returns a run of backticks that is longer than any in a text.
func fenceFor(text, shortest string) string {
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(shortest) {
			shortest = run + "`"
		}
	}
	return shortest
}

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#$]")
)

// prose keeps text from acting as Markdown or HTML, or mentioning anyone.
func prose(text string) string {
	return strings.ReplaceAll(markup.ReplaceAllString(display.Neutralize(text), `\$0`), "@", "@&#8203;")
}
