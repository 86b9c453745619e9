package display

import (
	"cmp"
	"fmt"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/files"
)

// Report is the outcome of a check.
type Report struct {
	Verdict prism.Verdict `json:"verdict"`
	Gaps    []prism.Gap   `json:"gaps,omitempty"`
	// Objects and Policies count what was checked.
	Objects  int `json:"objects"`
	Policies int `json:"policies"`
	// Findings are sorted worst first.
	Findings []ReportedFinding `json:"findings"`
	// Ignored counts the findings that an annotation silences. They are not listed.
	Ignored int `json:"ignored,omitempty"`
	// Assumptions are those of all the objects, each once.
	Assumptions []string `json:"assumptions,omitempty"`
	// Mistakes kept some or all of the files from being checked.
	Mistakes error `json:"-"`
}

// ReportedFinding is a finding and the object or policy that it is about.
type ReportedFinding struct {
	prism.Finding
	Resource prism.ObjectReference `json:"resource"`
	// Source is the file and line of the object, if it came from one.
	Source string `json:"source,omitempty"`
	// Position is that of the field at fault, or else the same as Source.
	Position files.Position `json:"-"`
}

// Report writes each finding, and then the totals.
func (p *Printer) Report(report *Report) {
	for _, f := range report.Findings {
		label := append(findingLabel(f.Finding), bold.of("  "+ObjectName(f.Resource)))
		if at := cmp.Or(f.Position.String(), f.Source); at != "" {
			label = append(label, dim.of("  "+at))
		}
		p.line(label...)
		p.wrapped("  ", "  ", plain.of(f.Message))
		p.line()
	}
	p.Gaps(report.Gaps)
	p.assumptions(report.Assumptions)
	p.totals(report)
}

func (p *Printer) totals(report *Report) {
	counts := map[prism.Severity]int{}
	for _, f := range report.Findings {
		counts[f.Severity]++
	}
	verdict := clean("No findings", report.Gaps)
	if len(report.Findings) > 0 {
		verdict = bold.of(strings.Join([]string{
			Count(counts[prism.SeverityError], "error"),
			Count(counts[prism.SeverityWarning], "warning"),
			fmt.Sprintf("%d info", counts[prism.SeverityInfo]),
		}, ", "))
	}
	ignored := ""
	if report.Ignored > 0 {
		ignored = fmt.Sprintf("; %d ignored", report.Ignored)
	}
	p.line(verdict, plain.of(" in "+Count(report.Objects, "object")+" and "+Count(report.Policies, "policy")+ignored+"."))
}

// TestResult writes whether a test passed, and each of its failures and gaps.
func (p *Printer) TestResult(name string, failures []string, gaps []prism.Gap) {
	p.line(verdictMark(len(failures) > 0, gaps), plain.of(name))
	defer p.Gaps(gaps)
	for _, failure := range failures {
		for line := range strings.Lines(failure) {
			p.line(plain.of("    " + strings.TrimSuffix(line, "\n")))
		}
	}
}
