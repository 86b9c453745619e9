package plan

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/cli/session"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/whatif/plans"
)

const (
	forwardScript = "forward.sh"
	backScript    = "back.sh"
	callOffScript = "call-off.sh"
)

// shell writes a plan's commands for a POSIX shell.
type shell struct {
	// flags lead kubectl to the control plane that the plan was made for.
	flags []string
}

// shellFor names the context even if no flag did, as another may be current by the time of the way back.
func shellFor(command *cobra.Command, from *session.Source) (s shell) {
	if context := from.CurrentContext(); context != "" && !command.Flags().Changed("context") && !from.Offline && from.Repo == "" {
		s.flags = []string{"--context=" + context}
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"kubeconfig", "context", "cluster", "user", "server", "as"}, flag.Name) {
			s.flags = append(s.flags, "--"+flag.Name+"="+flag.Value.String())
		}
	})
	return s
}

// script takes a step to its end, so that one object which has changed since holds up no other, and then stops.
func (s shell) script(steps []prism.PlanStep, afterFailure string) string {
	lines := []string{"#!/bin/sh", "failed="}
	for i, step := range steps {
		lines = append(lines, "", "echo "+shellescape.Quote(fmt.Sprintf("%d. %s", i+1, step.Title)))
		for _, command := range step.Commands {
			lines = append(lines, plans.ShellLines(command, s.flags, " || failed=1")...)
		}
		lines = append(lines, fmt.Sprintf(`[ -z "$failed" ] || { echo "Step %d failed. %s" >&2; exit 1; }`, i+1, afterFailure))
	}
	return strings.Join(lines, "\n") + "\n"
}

// save overwrites nothing: once a drain has run, an earlier way back is the only record of where things were.
func (s shell) save(folder string, status *prism.PlacementPlanStatus) error {
	for _, name := range []string{forwardScript, backScript, callOffScript} {
		if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
			return fmt.Errorf("%s has a plan already, whose way back you may still need; give another folder", folder)
		}
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	const planAgain = "Plan again, to go on from here or to call it off."
	back := s.script(status.Back.Steps, "Mend that, or take out the command, and run this again.")
	if status.CallsOff {
		back = s.script(status.Back.Steps, planAgain)
	}
	return errors.Join(
		os.WriteFile(filepath.Join(folder, forwardScript), []byte(s.script(status.Forward.Steps, planAgain)), 0o600),
		os.WriteFile(filepath.Join(folder, scriptOfBack(status)), []byte(back), 0o600))
}

func scriptOfBack(status *prism.PlacementPlanStatus) string {
	if status.CallsOff {
		return callOffScript
	}
	return backScript
}
