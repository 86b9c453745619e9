package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/repo"
)

// notable returns the environments of which there is more to say than that nothing changes.
func (r *repoDiff) notable() []environmentDiff {
	return slices.DeleteFunc(slices.Clone(r.Environments), func(e environmentDiff) bool {
		return !verdict.HasChanges(&e.PropagationPreviewStatus) && len(e.Gaps)+len(e.Errors) == 0
	})
}

// merged returns the notable environments, with those that change alike as one.
func (r *repoDiff) merged() (merged []environmentDiff) {
	for _, e := range r.notable() {
		i := slices.IndexFunc(merged, func(other environmentDiff) bool {
			return slices.Equal(other.Errors, e.Errors) && slices.Equal(other.Warnings, e.Warnings) && reflect.DeepEqual(other.Objects, e.Objects) &&
				reflect.DeepEqual(other.Summary, e.Summary)
		})
		if e.Name = repo.Label(e.Name); i < 0 {
			merged = append(merged, e)
		} else {
			merged[i].Name += ", " + e.Name
		}
	}
	return merged
}

// unchanged is the one line for a change with no notable environment.
func (r *repoDiff) unchanged() string {
	var all prism.PropagationPreviewStatus
	for i := range r.Environments {
		all.Objects = append(all.Objects, r.Environments[i].Objects...)
		all.Summary.Bookkeeping += r.Environments[i].Summary.Bookkeeping
	}
	return verdict.Headline(&all)
}

func (r *repoDiff) headline() string {
	word := map[prism.Verdict]string{prism.VerdictPass: "Pass", prism.VerdictFail: "Fail", prism.VerdictUnknown: display.CouldNotTell}
	return fmt.Sprintf("%s: the change reaches %d of %s.",
		word[r.Verdict], len(r.notable()), display.Count(len(r.Environments)+len(r.Unchanged), "environment"))
}

// summary says in one line what moves, what is deleted and what restarts.
func (e *environmentDiff) summary() string {
	if len(e.Errors) > 0 {
		return display.Count(len(e.Errors), "error") + " in its files"
	}
	counts, errors := map[string]int{}, 0
	for i := range e.Objects {
		change := &e.Objects[i]
		gains := slices.ContainsFunc(change.Manifests, func(m prism.ManifestChange) bool { return m.Before == nil })
		loses := slices.ContainsFunc(change.Manifests, func(m prism.ManifestChange) bool { return m.After == nil })
		for _, f := range change.FindingsIntroduced {
			if f.Severity == prism.SeverityError && !f.Ignored {
				errors++
			}
		}
		switch {
		case change.Bookkeeping:
		case change.After == nil:
			counts["deleted"]++
		case change.Before == nil:
			counts["new"]++
		case gains && loses:
			counts["moved"]++
		case gains:
			counts["sent to a further cluster"]++
		default:
			counts["changed"]++
		}
	}
	var parts []string
	for _, what := range []string{"deleted", "moved", "sent to a further cluster", "new", "changed"} {
		if counts[what] > 0 {
			parts = append(parts, display.Count(counts[what], "object")+" "+what)
		}
	}
	for _, risk := range e.Summary.Risks {
		parts = append(parts, fmt.Sprint(risk.Objects, " ", verdict.RiskPhrase(risk.Type)))
	}
	if errors > 0 {
		parts = append(parts, display.Count(errors, "error")+" introduced")
	}
	if len(e.Gaps) > 0 {
		parts = append(parts, "may do more than is shown")
	}
	return strings.Join(parts, ", ")
}

func printRepo(p *display.Printer, r *repoDiff, withDiffs bool) {
	notable := r.merged()
	if len(notable) == 0 {
		p.Wrapped("", "", display.Green(r.unchanged()))
		return
	}
	p.Line(display.Bold(r.headline()))
	for _, e := range notable {
		p.Wrapped("", "  ", display.Mark(e.Verdict), display.Plain(e.Name+": "+e.summary()))
	}
	for _, e := range notable {
		p.Line()
		p.Line(display.Cyan("In " + e.Name))
		for _, fault := range e.Errors {
			p.Line(display.Red("error: "), display.Plain(fault))
		}
		for _, warning := range verdict.OtherWarnings(e.Warnings, e.Gaps) {
			p.Warn(warning)
		}
		if len(e.Errors) == 0 {
			Print(p, &e.PropagationPreviewStatus, withDiffs)
		}
	}
}

// printRepoMarkdown gives each environment an equal share of the comment.
func printRepoMarkdown(p *display.Printer, r *repoDiff, withDiffs bool) {
	notable := r.merged()
	if len(notable) == 0 {
		p.Write(markdownTitle + prose(r.unchanged()) + "\n")
		return
	}
	const mostListed = 100
	out := markdownTitle + "**" + prose(r.headline()) + "**\n\n"
	for _, e := range notable[:min(len(notable), mostListed)] {
		out += "- " + display.Mark(e.Verdict).Text + "**" + prose(display.Shorten(e.Name, mostListed)) + "**: " + prose(e.summary()) + "\n"
	}
	for i, e := range notable {
		section := "\n### In " + prose(e.Name) + "\n\n"
		for _, fault := range e.Errors {
			section += "- " + prose(fault) + "\n"
		}
		if len(e.Errors) == 0 {
			section += markdown(p, &e.PropagationPreviewStatus, withDiffs, (commentBudget-len(out))/(len(notable)-i))
		}
		if len(out)+len(section) > commentBudget+commentBudget/20 {
			out += "\nThe details of " + display.Count(len(notable)-i, "environment") + " do not fit in this comment.\n"
			break
		}
		out += section
	}
	p.Write(out)
}
