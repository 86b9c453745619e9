package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
)

// annotation is a finding or an error in a file, as CI systems take it.
type annotation struct {
	rule, subject, message string
	severity               prism.Severity
	at                     files.Position
}

// gapRule stands in for a reason where Prism could not see.
const gapRule = "CouldNotTell"

// annotations returns the errors, the findings and the gaps.
func (r *Report) annotations() (all []annotation) {
	for _, err := range files.Errors(r.Err) {
		a := annotation{rule: finding.InvalidInput.Code, severity: prism.SeverityError, subject: "input", message: err.Error()}
		if located := (*files.Error)(nil); errors.As(err, &located) {
			a.at, a.message = files.Position{File: located.File, Line: located.Line}, located.Cause
			a.subject = a.at.String()
		}
		all = append(all, a)
	}
	for _, f := range r.Findings {
		all = append(all, annotation{f.Reason, f.subject(), strings.TrimSpace(f.Message + " " + r.where(&f)), f.Severity, f.Source.Position})
	}
	for _, gap := range r.Gaps {
		all = append(all, annotation{rule: gapRule, subject: string(gap.Reason), message: verdict.Describe(gap) + " " + gap.Remedy, severity: prism.SeverityWarning})
	}
	return all
}

// path returns the file as seen from the working folder, which in CI is the repository's top. It is
// empty if the text did not come from a file, as that of a pipe or a Kustomize build.
func (a annotation) path() string {
	info, err := os.Stat(a.at.File)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, a.at.File); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Clean(a.at.File))
}

// PrintGitHub writes workflow commands, which GitHub Actions shows at the lines of a pull request.
func PrintGitHub(p *display.Printer, report *Report) {
	commands := map[prism.Severity]string{prism.SeverityError: "error", prism.SeverityWarning: "warning"}
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, a := range report.annotations() {
		properties := "title=" + property.Replace(a.rule+" in "+a.subject)
		if path := a.path(); path != "" {
			properties += fmt.Sprintf(",file=%s,line=%d", property.Replace(path), max(a.at.Line, 1))
		}
		// Say spells out line ends, so that no text starts a command of its own.
		p.Say(fmt.Sprintf("::%s %s::%s", cmp.Or(commands[a.severity], "notice"), properties, message.Replace(a.message)))
	}
	if report.Err == nil {
		printTotals(p, report)
	}
}
