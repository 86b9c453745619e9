package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/display"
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

Exits 1 if a finding is at least as bad as --fail-on, and 2 on an error.`,
		Example: `  kubectl prism check -A
  kubectl prism check --offline -f manifests/ --fail-on warning`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from, output := addQuerySource(s, command), addFormat(command)
	from.keepGoing = true
	labels := addSelector(command)
	failOn := command.Flags().String("fail-on", "error", "The least severity that fails the check: error, warning, info or never.")
	completeFlag(command, "fail-on", cobra.FixedCompletions([]string{"error", "warning", "info", "never"}, cobra.ShellCompDirectiveNoFileComp))
	command.RunE = func(command *cobra.Command, _ []string) error {
		threshold, ok := failOnRanks[strings.ToLower(*failOn)]
		if !ok {
			return fmt.Errorf("--fail-on: %q is not one of error, warning, info, never", *failOn)
		}
		answers, namespace, err := from.open(command.Context())
		if err != nil {
			return err
		}
		report, err := check(command.Context(), answers, backend.Filter{Namespace: namespace, Labels: *labels})
		if err != nil {
			return err
		}
		if err := checkable(answers); err != nil {
			// A report with no findings would read as a pass.
			if len(report.Findings) > 0 && output.value == "" {
				s.out.Report(report)
				s.note("the findings leave out what these mistakes are in, and may change once they are fixed")
			}
			return err
		}
		if report.Objects+report.Policies == 0 && namespace != "" {
			s.errOut.Warn("there is nothing to check in the namespace " + namespace + "; -A checks all")
		}
		if !output.printData(s.out, report) {
			s.out.Report(report)
		}
		if len(report.Findings) > 0 && report.Findings[0].Severity.Rank() >= threshold {
			return errFlagged
		}
		return nil
	}
	return command
}

func addSelector(command *cobra.Command) *string {
	return command.Flags().StringP("selector", "l", "", "Cover only objects with these labels, such as app=web.")
}

func check(ctx context.Context, answers backend.Backend, filter backend.Filter) (*display.Report, error) {
	bindings, err := answers.Bindings(ctx, filter)
	if err != nil {
		return nil, err
	}
	matches, err := answers.Matches(ctx, filter)
	if err != nil {
		return nil, err
	}
	report := &display.Report{Objects: len(bindings), Policies: len(matches), Findings: []display.ReportedFinding{}}
	findings, err := withOutages(ctx, answers, foldFindings(bindings, matches), filter == backend.Filter{})
	if err != nil {
		return nil, err
	}
	for _, f := range findings {
		if f.Ignored {
			report.Ignored++
			continue
		}
		f.Source = answers.Source(keyOf(f.Resource))
		report.Findings = append(report.Findings, f)
	}
	slices.SortStableFunc(report.Findings, func(a, b display.ReportedFinding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	return report, nil
}
