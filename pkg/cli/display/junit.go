package display

import (
	"encoding/xml"
	"fmt"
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

// JUnit writes a test case for each finding. It fails if its severity has at least the rank failOn.
// A gap is an error, if gapsFail is set.
func (p *Printer) JUnit(report *Report, failOn int, gapsFail bool) {
	suite := junitSuite{Name: "kubectl prism check"}
	seen := map[junitCase]int{}
	for _, a := range report.annotations() {
		c := junitCase{Name: neutralize(a.rule), Class: neutralize(a.subject)}
		// GitLab keeps only one case of each class and name.
		if seen[c]++; seen[c] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, seen[c])
		}
		problem := &junitProblem{Message: neutralize(a.message), Type: neutralize(string(a.severity)), Text: neutralize(a.at.String())}
		switch {
		case a.rule == mistakeRule, a.rule == gapRule && gapsFail:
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
		suite.Cases = []junitCase{{Name: "No findings", Class: Count(report.Objects, "object") + " and " + Count(report.Policies, "policy")}}
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	p.remember(err)
	p.write(xml.Header + string(text) + "\n")
}
