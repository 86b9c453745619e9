package check

import (
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Print writes each finding, and then the totals.
func Print(p *display.Printer, report *Report) {
	for _, f := range report.Findings {
		label := append(display.FindingLabel(f.Finding), display.Bold("  "+f.subject()))
		if at := f.Source.String(); at != "" {
			label = append(label, display.Dim("  "+at))
		}
		p.Line(label...)
		p.Wrapped("  ", "  ", display.Plain(f.Message))
		if where := report.where(&f); where != "" {
			p.Wrapped("  ", "  ", display.Dim(where))
		}
		p.Line()
	}
	p.Gaps(report.Gaps)
	p.Assumptions(report.Assumptions)
	for _, e := range report.Environments {
		p.Line(display.Mark(e.Verdict), display.Plain(e.Name),
			display.Dim("  "+display.Count(e.Objects, "object")+", "+display.Count(e.Policies, "policy")))
	}
	printTotals(p, report)
}

func (f *Finding) subject() string {
	if f.Resource.Kind == "" {
		return "input"
	}
	return strings.TrimSpace(display.ObjectName(f.Resource))
}

// where names the environments that have a finding, if the repository has several.
func (r *Report) where(f *Finding) string {
	if len(r.Environments) < 2 {
		return ""
	}
	return "In " + words.Few(f.Environments) + "."
}

func printTotals(p *display.Printer, report *Report) {
	counts := map[prism.Severity]int{}
	for _, f := range report.Findings {
		counts[f.Severity]++
	}
	verdict := display.Clean("No findings", report.Gaps)
	if len(report.Findings) > 0 {
		verdict = display.Bold(strings.Join([]string{
			display.Count(counts[prism.SeverityError], "error"),
			display.Count(counts[prism.SeverityWarning], "warning"),
			fmt.Sprintf("%d info", counts[prism.SeverityInfo]),
		}, ", "))
	}
	ignored := ""
	if report.Ignored > 0 {
		ignored = fmt.Sprintf("; %d ignored", report.Ignored)
	}
	p.Line(verdict, display.Plain(" in "+display.Count(report.Objects, "object")+" and "+
		display.Count(report.Policies, "policy")+ignored+"."))
}
