package check

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// sarifText keeps text from acting as a link or a placeholder in a SARIF message.
var sarifText = strings.NewReplacer("[", `\[`, "]", `\]`, `\`, `\\`)

// PrintSARIF writes a report in SARIF 2.1.0, as code scanning takes it.
func PrintSARIF(p *display.Printer, report *Report, toolVersion string) {
	levels := map[prism.Severity]string{prism.SeverityError: "error", prism.SeverityWarning: "warning"}
	run := sarif.NewRunWithInformationURI("kubectl-prism", "https://github.com/karmada-prism/prism")
	run.Tool.Driver.WithVersion(toolVersion)
	run.AddInvocation(sarif.NewInvocation().WithExecutionSuccessful(report.Err == nil))
	for _, a := range report.annotations() {
		run.AddRule(a.rule).WithName(a.rule)
		location := sarif.NewLocation().AddLogicalLocation(
			sarif.NewLogicalLocation().WithFullyQualifiedName(display.Neutralize(a.subject)).WithKind("resource"))
		// GitHub rejects a whole report if one result has no file, so the object's name stands in for that.
		path := cmp.Or(a.path(), strings.ReplaceAll(display.Neutralize(a.subject), " ", "/"), "input")
		location.WithPhysicalLocation(sarif.NewPhysicalLocation().
			WithArtifactLocation(sarif.NewSimpleArtifactLocation((&url.URL{Path: path}).String())).
			WithRegion(sarif.NewRegion().WithStartLine(max(a.at.Line, 1))))
		run.CreateResultForRule(a.rule).WithLevel(cmp.Or(levels[a.severity], "note")).
			WithMessage(sarif.NewTextMessage(sarifText.Replace(display.Neutralize(a.message)))).AddLocation(location)
	}
	log := sarif.NewReport()
	log.AddRun(run)
	p.JSON(log)
}
