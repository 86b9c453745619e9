// Package check lists all findings, for people and for CI.
package check

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/version"
)

// FailOnRanks has the least rank of severity that fails a check, for each value of --fail-on.
var FailOnRanks = map[string]int{
	"error":   prism.SeverityError.Rank(),
	"warning": prism.SeverityWarning.Rank(),
	"info":    prism.SeverityInfo.Rank(),
	"never":   prism.SeverityError.Rank() + 1,
}

const (
	formatSARIF  = "sarif"
	formatJUnit  = "junit"
	formatGitHub = "github"
)

// NewCommand returns `kubectl prism check`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "List all findings, worst first",
		Long: `List what is wrong or surprising about objects and policies, worst first.

Exits 1 if a finding is at least as bad as --fail-on, or Prism could not tell,
and 2 on an error.`,
		Example: `  kubectl prism check -A
  kubectl prism check --repo . --fail-on warning
  kubectl prism check --offline -f manifests/
  kubectl prism check -A --karmada-version=v1.19`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from, output := session.AddQuerySource(s, command), session.AddFormat(command, formatSARIF, formatJUnit, formatGitHub)
	from.ForCheck = true
	command.Flags().Lookup(karmada.VersionFlag).Usage = "Also list what this version of Karmada, such as v1.19, " +
		"would refuse or do differently."
	labels, gate := session.AddSelector(command), session.AddGate(command)
	failOn := command.Flags().String("fail-on", "error", "The least severity that fails the check: error, warning, info or never.")
	session.CompleteFlag(command, "fail-on", session.Choices("error", "warning", "info", "never"))
	command.RunE = func(command *cobra.Command, _ []string) error {
		threshold, ok := FailOnRanks[strings.ToLower(*failOn)]
		if !ok {
			return fmt.Errorf("--fail-on: %q is not one of error, warning, info, never", *failOn)
		}
		if command.Flags().Changed(karmada.VersionFlag) {
			if err := from.Flags.LookAhead(); err != nil {
				return err
			}
			// A server answers only for the version that runs.
			s.Direct = true
		}
		report, err := run(command.Context(), from, *labels, threshold)
		if err != nil {
			return err
		}
		printReport(s, report, output, threshold, gate)
		if report.Err != nil {
			return report.Err
		}
		return gate.Exit(report.Verdict)
	}
	return command
}

// run makes the check from its flags. What is wrong with files is in the report, so that CI can show it at its line.
func run(ctx context.Context, from *session.Source, labels string, failOn int) (*Report, error) {
	if from.Repo != "" {
		return checkRepo(ctx, from, labels, failOn)
	}
	answers, namespace, err := from.Open(ctx)
	if errors.As(err, new(*files.Error)) {
		return &Report{Err: err}, nil
	}
	if err != nil {
		return nil, err
	}
	report, err := Check(ctx, answers, &from.Files, connect.Filter{Namespace: namespace, Labels: labels}, failOn)
	if err != nil {
		return nil, err
	}
	report.Err = from.Files.Uncheckable()
	switch empty := report.Err == nil && report.Objects+report.Policies == 0; {
	case empty && labels != "":
		from.Err.Warn("there is nothing to check with the labels " + labels)
	case empty && namespace != "":
		from.Err.Warn("there is nothing to check in the namespace " + namespace + "; -A checks all")
	}
	if from.Files.FromSnapshot {
		from.Note("health is judged only on a live control plane, so this does not say whether objects run")
	}
	return report, nil
}

func printReport(s *session.Session, report *Report, output *session.Format, failOn int, gate *session.Gate) {
	switch {
	case output.Value == formatSARIF:
		PrintSARIF(s.Out, report, version.Get())
	case output.Value == formatJUnit:
		PrintJUnit(s.Out, report, failOn, !gate.Passes(report.Verdict))
	case output.Value == formatGitHub:
		PrintGitHub(s.Out, report)
	case report.Err == nil && output.Value == "":
		Print(s.Out, report)
	case report.Err == nil:
		output.PrintData(s.Out, report)
	// Beside errors, a report with no findings would read as a pass.
	case output.Value == "" && len(report.Findings) > 0:
		Print(s.Out, report)
		s.Note("the findings leave out what these mistakes are in, and may change once they are fixed")
	}
}
