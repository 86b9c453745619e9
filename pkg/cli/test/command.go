// Package test runs prism-test.yaml files.
package test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
)

// NewCommand returns `kubectl prism test`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Check that files still do what prism-test.yaml expects",
		Long: `Run every prism-test.yaml in the given folders, by default the current one.
It needs no server.
Exits 1 if an expectation is not met or Prism could not tell, and 2 if a test cannot be run.`,
		Example: `  kubectl prism test
  kubectl prism test overlays/prod --update`,
	}
	gate := session.AddGate(command)
	update := command.Flags().Bool("update", false, "Write the golden files, and do not compare them.")
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		return runSuites(command.Context(), s, args, *update, gate)
	}
	return command
}

func runSuites(ctx context.Context, s *session.Session, paths []string, update bool, gate *session.Gate) error {
	suites, err := findSuites(paths)
	if err != nil {
		return err
	}
	var broken []error
	counts := map[prism.Verdict]int{}
	var gaps []prism.Gap
	for _, path := range suites {
		tests, err := readSuite(path)
		if err != nil {
			broken = append(broken, err)
			continue
		}
		for i := range tests {
			run := &testRun{Source: &session.Source{Session: s}, test: &tests[i], folder: filepath.Dir(path), update: update}
			if err := run.run(ctx); err != nil {
				broken = append(broken, fmt.Errorf("%s: %s: %w", path, run.test.Name, err))
				continue
			}
			printResult(s.Out, path+": "+run.test.Name, run.failures, verdict.Merge(run.gaps))
			counts[verdict.Of(len(run.failures) > 0, run.gaps)]++
			gaps = append(gaps, run.gaps...)
		}
	}
	if len(broken) > 0 {
		return errors.Join(broken...)
	}
	totals := fmt.Sprintf("%d passed, %d failed", counts[prism.VerdictPass], counts[prism.VerdictFail])
	if unknown := counts[prism.VerdictUnknown]; unknown > 0 {
		totals += fmt.Sprintf(", %d could not be told", unknown)
	}
	s.Out.Say(totals + ".")
	return gate.Exit(verdict.Of(counts[prism.VerdictFail] > 0, gaps))
}

// printResult writes whether a test passed, and each of its failures and gaps.
func printResult(p *display.Printer, name string, failures []string, gaps []prism.Gap) {
	p.Line(display.VerdictMark(len(failures) > 0, gaps), display.Plain(name))
	defer p.Gaps(gaps)
	for _, failure := range failures {
		for line := range strings.Lines(failure) {
			p.Line(display.Plain("    " + strings.TrimSuffix(line, "\n")))
		}
	}
}
