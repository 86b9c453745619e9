package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

const (
	forwardScript = "forward.sh"
	backScript    = "back.sh"
)

// shell writes a plan's commands for a POSIX shell.
type shell struct {
	// flags lead kubectl to the control plane that the plan was made for.
	flags []string
}

func shellFor(command *cobra.Command) (s shell) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"kubeconfig", "context", "cluster", "user", "server", "as"}, flag.Name) {
			s.flags = append(s.flags, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return s
}

// lines returns one command, with a suffix on its first line.
func (s shell) lines(command prism.PlanCommand, suffix string) []string {
	line := "kubectl " + shellescape.QuoteCommand(slices.Concat(command.Args, s.flags))
	if command.Input == "" {
		return []string{line + suffix}
	}
	// YAML of a mapping has no line that is a bare word, so none ends the document early.
	return slices.Concat([]string{line + " <<'END'" + suffix}, strings.Split(strings.TrimSpace(command.Input), "\n"), []string{"END"})
}

// script takes a step to its end, so that one object which has changed since holds up no other, and then stops.
func (s shell) script(steps []prism.PlanStep) string {
	lines := []string{"#!/bin/sh", "failed="}
	for i, step := range steps {
		lines = append(lines, "", "echo "+shellescape.Quote(fmt.Sprintf("%d. %s", i+1, step.Title)))
		for _, command := range step.Commands {
			lines = append(lines, s.lines(command, " || failed=1")...)
		}
		lines = append(lines, fmt.Sprintf(`[ -z "$failed" ] || { echo "Step %d failed. Plan again to go on from here." >&2; exit 1; }`, i+1))
	}
	return strings.Join(lines, "\n") + "\n"
}

// save overwrites nothing: once a drain has run, an earlier way back is the only record of where things were.
func (s shell) save(folder string, status *prism.PlacementPlanStatus) error {
	for _, name := range []string{forwardScript, backScript} {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s has a plan already, whose way back you may still need; give another folder", folder)
		}
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, forwardScript), []byte(s.script(status.Forward.Steps)), 0o600),
		os.WriteFile(filepath.Join(folder, backScript), []byte(s.script(status.Back.Steps)), 0o600))
}
