// Package release lists what a checkout of Prism offers. The recorder saves
// those lists for a release, and the tests hold today's code to them.
package release

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Scene holds the objects that a release is shown, under scene/.
//
//go:embed scene
var Scene embed.FS

// Lists holds what is offered, one fact a line, by the name of each list.
type Lists map[string][]string

func (l Lists) add(list, format string, args ...any) {
	l[list] = append(l[list], fmt.Sprintf(format, args...))
}

// Checkout is the top folder of a checkout whose programs are built.
type Checkout string

// Lists returns the lists that need no control plane.
func (c Checkout) Lists(ctx context.Context) (Lists, error) {
	l := Lists{}
	err := errors.Join(
		c.listFlags(ctx, l, "karmada-prism"), c.listFlags(ctx, l, "karmada-prism", "dashboard"),
		c.listFlags(ctx, l, "kubectl-prism"), c.listManifests(l), c.listGoAPI(ctx, l))
	return l, err
}

// Outcome is what came of one command line.
type Outcome struct {
	// Command is a program in bin/ and its arguments, separated by spaces.
	Command  string `json:"command"`
	ExitCode int    `json:"exitCode"`
	// Output is the standard output, if that is JSON.
	Output any `json:"output,omitempty"`

	Stdout string `json:"-"`
	Stderr string `json:"-"`
}

// Run runs a command line in dir. An exit code is no error.
func (c Checkout) Run(ctx context.Context, dir, command string) (Outcome, error) {
	words := strings.Fields(command)
	cmd := exec.CommandContext(ctx, filepath.Join(string(c), "bin", words[0]), words[1:]...)
	var stdout, stderr strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	err := cmd.Run()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		return Outcome{}, fmt.Errorf("%w; run `make build`", err)
	}
	outcome := Outcome{
		Command: command, ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(),
	}
	_ = json.Unmarshal([]byte(outcome.Stdout), &outcome.Output) // Text for people is no part of the contract.
	return outcome, nil
}
