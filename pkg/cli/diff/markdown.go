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

// PrintMarkdown writes a preview as a comment for a pull request.
func PrintMarkdown(p *display.Printer, status *prism.PropagationPreviewStatus, withDiffs bool) {
	var out strings.Builder
	out.WriteString("### Karmada propagation preview\n\n")
	if hasChanges(status) {
		out.WriteString("**" + prose(headline(&status.Summary)) + "**\n\n")
	} else if len(status.Gaps) == 0 {
		out.WriteString(noChange + "\n\n")
	}
	if len(status.Gaps) > 0 {
		out.WriteString("**" + incomplete + "**\n\n")
	}
	for _, risk := range status.Summary.Risks {
		out.WriteString("- ⚠️ **" + prose(riskTotal(risk)) + "**\n")
	}
	for _, gap := range status.Gaps {
		out.WriteString("- **" + display.CouldNotTell + ":** " + prose(verdict.Describe(gap)+" "+gap.Remedy) + "\n")
	}
	for _, warning := range verdict.OtherWarnings(status.Warnings, status.Gaps) {
		out.WriteString("- Note: " + prose(warning) + "\n")
	}
	for _, assumption := range status.Assumptions {
		out.WriteString("- Assumed: " + prose(assumption) + "\n")
	}
	shown := *status
	for i := range status.Objects {
		section := markdownFacts(changeTree(&status.Objects[i]))
		if out.Len()+len(section) > commentBudget {
			shown.Objects, shown.Truncated = status.Objects[:i], true
			break
		}
		out.WriteString(section)
		if !withDiffs {
			continue
		}
		if diffs := markdownDiffs(manifestDiffs(p, &status.Objects[i])); out.Len()+len(diffs) <= commentBudget {
			out.WriteString(diffs)
		} else {
			out.WriteString("\nIts diff is too long for this comment.\n")
		}
	}
	if shown.Truncated {
		out.WriteString("\n" + truncation(&shown) + "\n")
	}
	p.Write(out.String())
}

func markdownFacts(root *display.Node) string {
	text := func(label []display.Span) string {
		var joined strings.Builder
		for _, s := range label {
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
	fence := "```"
	for _, run := range backticks.FindAllString(body.String(), -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return "\n<details><summary>Manifests</summary>\n\n" + fence + "diff\n" + body.String() + fence + "\n\n</details>\n"
}

var (
	backticks = regexp.MustCompile("`+")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~#$]")
)

// prose keeps text from acting as Markdown or HTML, or mentioning anyone.
func prose(text string) string {
	return strings.ReplaceAll(markup.ReplaceAllString(display.Neutralize(text), `\$0`), "@", "@&#8203;")
}
