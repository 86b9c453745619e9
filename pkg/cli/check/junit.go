package check

import (
	"encoding/xml"
	"fmt"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// PrintJUnit writes a test case for each finding. It fails if its severity has at least the rank failOn.
// A gap is an error, if gapsFail is set.
func PrintJUnit(p *display.Printer, report *Report, failOn int, gapsFail bool) {
	suite := junitSuite{Name: "kubectl prism check"}
	seen := map[junitCase]int{}
	for _, a := range report.annotations() {
		c := junitCase{Name: display.Neutralize(a.rule), Class: display.Neutralize(a.subject)}
		// GitLab keeps only one case of each class and name.
		if seen[c]++; seen[c] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, seen[c])
		}
		problem := &junitProblem{Message: display.Neutralize(a.message), Type: display.Neutralize(string(a.severity)),
			Text: display.Neutralize(a.at.String())}
		switch {
		case a.rule == finding.InvalidInput.Code, a.rule == gapRule && gapsFail:
			c.Error = problem
			suite.Errors++
		case a.rule != gapRule && a.severity.Rank() >= failOn:
			c.Failure = problem
			suite.Failures++
		default:
			c.Output = problem.Type + ": " + problem.Message
		}
		suite.Cases = append(suite.Cases, c)
	}
	// Readers take a report without cases for a broken one.
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "No findings",
			Class: display.Count(report.Objects, "object") + " and " + display.Count(report.Policies, "policy")}}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	p.Remember(err)
	p.Write(xml.Header + string(text) + "\n")
}
