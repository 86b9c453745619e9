package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/version"
)

var failOnRanks = map[string]int{
	"error":   prism.SeverityError.Rank(),
	"warning": prism.SeverityWarning.Rank(),
	"info":    prism.SeverityInfo.Rank(),
	"never":   prism.SeverityError.Rank() + 1,
}

func newCheck(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "List all findings, worst first",
		Long: `List what is wrong or surprising about objects and policies, worst first.

Exits 1 if a finding is at least as bad as --fail-on, or Prism could not tell,
and 2 on an error.`,
		Example: `  kubectl prism check -A
  kubectl prism check --offline -f manifests/ --fail-on warning
  kubectl prism check -A --karmada-version=v1.19`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from, output := addQuerySource(s, command), addFormat(command, formatSARIF, formatJUnit, formatGitHub)
	from.keepGoing, from.findingsOnly = true, true
	command.Flags().Lookup(karmada.VersionFlag).Usage = "Also list what this version of Karmada, such as v1.19, " +
		"would refuse or do differently."
	labels, gate := addSelector(command), addGate(command)
	failOn := command.Flags().String("fail-on", "error", "The least severity that fails the check: error, warning, info or never.")
	completeFlag(command, "fail-on", cobra.FixedCompletions([]string{"error", "warning", "info", "never"}, cobra.ShellCompDirectiveNoFileComp))
	command.RunE = func(command *cobra.Command, _ []string) error {
		threshold, ok := failOnRanks[strings.ToLower(*failOn)]
		if !ok {
			return fmt.Errorf("--fail-on: %q is not one of error, warning, info, never", *failOn)
		}
		if command.Flags().Changed(karmada.VersionFlag) {
			if err := from.settings.LookAhead(); err != nil {
				return err
			}
			// A server answers only for the version that runs.
			s.direct = true
		}
		report, err := from.report(command.Context(), *labels, threshold)
		if err != nil {
			return err
		}
		s.printReport(report, output, threshold, gate)
		if report.Mistakes != nil {
			return report.Mistakes
		}
		return gate.exit(report.Verdict)
	}
	return command
}

// report makes the check. What is wrong with files is in the report, so that CI can show it at its line.
func (from *source) report(ctx context.Context, labels string, failOn int) (*display.Report, error) {
	answers, namespace, err := from.open(ctx)
	if errors.As(err, new(*files.Error)) {
		return &display.Report{Mistakes: err}, nil
	}
	if err != nil {
		return nil, err
	}
	report, err := from.check(ctx, answers, connect.Filter{Namespace: namespace, Labels: labels}, failOn)
	if err != nil {
		return nil, err
	}
	report.Mistakes = from.files.Uncheckable()
	switch empty := report.Mistakes == nil && report.Objects+report.Policies == 0; {
	case empty && labels != "":
		from.errOut.Warn("there is nothing to check with the labels " + labels)
	case empty && namespace != "":
		from.errOut.Warn("there is nothing to check in the namespace " + namespace + "; -A checks all")
	}
	if from.files.FromSnapshot {
		from.note("health is judged only on a live control plane, so this does not say whether objects run")
	}
	return report, nil
}

func (s *session) printReport(report *display.Report, output *format, failOn int, gate *gate) {
	switch {
	case output.value == formatSARIF:
		s.out.SARIF(report, version.Get())
	case output.value == formatJUnit:
		s.out.JUnit(report, failOn, !gate.passes(report.Verdict))
	case output.value == formatGitHub:
		s.out.GitHub(report)
	case report.Mistakes == nil && output.value == "":
		s.out.Report(report)
	case report.Mistakes == nil:
		output.printData(s.out, report)
	// Beside mistakes, a report with no findings would read as a pass.
	case output.value == "" && len(report.Findings) > 0:
		s.out.Report(report)
		s.note("the findings leave out what these mistakes are in, and may change once they are fixed")
	}
}

func addSelector(command *cobra.Command) *string {
	return command.Flags().StringP("selector", "l", "", "Cover only objects with these labels, such as app=web.")
}

// check fails for a finding whose severity has at least the rank failOn.
func (from *source) check(ctx context.Context, answers connect.Backend, filter connect.Filter, failOn int) (*display.Report, error) {
	asking, ofLists := connect.CollectGaps(ctx)
	bindings, err := answers.Bindings(asking, filter)
	if err != nil {
		return nil, err
	}
	matches, err := answers.Matches(asking, filter)
	if err != nil {
		return nil, err
	}
	report := &display.Report{Objects: len(bindings), Policies: len(matches), Findings: []display.ReportedFinding{}}
	assumed := sets.New[string]()
	for i := range bindings {
		assumed.Insert(bindings[i].Status.Assumptions...)
	}
	report.Assumptions = sets.List(assumed)
	findings, err := withOutages(ctx, answers, foldFindings(bindings, matches), filter == connect.Filter{})
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		if f.Ignored {
			report.Ignored++
			continue
		}
		f.Source = from.files.Source(keyOf(f.Resource))
		f.Position = from.positionOf(f)
		report.Findings = append(report.Findings, f)
	}
	report.Findings = append(report.Findings, unreadPolicies(from.files.Omitted)...)
	slices.SortStableFunc(report.Findings, func(a, b display.ReportedFinding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	failed := len(report.Findings) > 0 && report.Findings[0].Severity.Rank() >= failOn
	report.Gaps = gapsInCheck(ofLists(), bindings, matches, failOn)
	report.Verdict = verdict.Of(failed, report.Gaps)
	return report, nil
}

// gapsInCheck returns the gaps that could hide a finding with at least the rank failOn.
func gapsInCheck(gaps []prism.Gap, bindings []prism.EffectiveBinding, matches []prism.PolicyMatch, failOn int) []prism.Gap {
	if failOn > prism.SeverityError.Rank() {
		return nil
	}
	for i := range bindings {
		if status := &bindings[i].Status; failOn == prism.SeverityError.Rank() {
			gaps = append(gaps, verdict.OnOutcome(status)...)
		} else {
			gaps = append(gaps, status.Gaps...)
		}
	}
	for i := range matches {
		gaps = append(gaps, matches[i].Status.Gaps...)
	}
	return verdict.Merge(gaps)
}

// positionOf returns the place of the field at fault, or else of the object that has the finding.
func (from *source) positionOf(f display.ReportedFinding) files.Position {
	if f.Details != nil {
		if at, inFile := from.files.Position(keyOf(f.Details.Object), f.Details.Field); inFile {
			return at
		}
	}
	at, _ := from.files.Position(keyOf(f.Resource), "")
	return at
}
