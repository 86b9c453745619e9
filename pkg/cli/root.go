// Package cli is the `kubectl prism` command. Each of its commands has a package below this one, with a NewCommand
// that is listed here. The others are shared: session, connect and display.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/cli/actions"
	"github.com/karmada-prism/prism/pkg/cli/check"
	"github.com/karmada-prism/prism/pkg/cli/diff"
	"github.com/karmada-prism/prism/pkg/cli/doctor"
	"github.com/karmada-prism/prism/pkg/cli/drift"
	"github.com/karmada-prism/prism/pkg/cli/drill"
	"github.com/karmada-prism/prism/pkg/cli/explain"
	"github.com/karmada-prism/prism/pkg/cli/history"
	"github.com/karmada-prism/prism/pkg/cli/leftbehind"
	"github.com/karmada-prism/prism/pkg/cli/plan"
	"github.com/karmada-prism/prism/pkg/cli/render"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/cli/snapshot"
	"github.com/karmada-prism/prism/pkg/cli/test"
	"github.com/karmada-prism/prism/pkg/cli/ui"
	"github.com/karmada-prism/prism/pkg/cli/wait"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/version"
)

// Exit codes, as those of `kubectl diff`.
const (
	exitOK      = 0
	exitFlagged = 1
	exitFailed  = 2
)

// Karmada's libraries log as a controller would. What matters is in the answer. The logger may be set only while
// nothing logs, and an earlier command's watches may still be ending.
var silenceLibraries = sync.OnceFunc(func() { klog.SetLogger(logr.Discard()) })

// Run carries out one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	silenceLibraries()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := session.New(ctx, streams)
	command := newCommand(s)
	command.SetArgs(append([]string{}, args...))
	command.SetIn(streams.In)
	command.SetOut(streams.Out)
	command.SetErr(streams.ErrOut)
	err := command.ExecuteContext(ctx)
	if s.Out.Err() != nil {
		err = s.Out.Err()
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, session.ErrFlagged):
		return exitFlagged
	}
	s.Err.Fail(err)
	return exitFailed
}

func newCommand(s *session.Session) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-prism",
		Short: "See what Karmada does with your objects, and why",
		Long: `See what Karmada does with your objects, why, and what a change would do.

Commands ask the Prism server on the Karmada control plane that your kubeconfig
names. Where there is none, or with --direct, they compute the same answers from
what you may read there. With --offline they need only files.`,
		Annotations: map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl prism"},
		// Cobra's own suggestions span several lines.
		Args: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var names []string
			for _, child := range command.Commands() {
				names = append(names, child.Name())
			}
			return fmt.Errorf("unknown command %q%s", args[0], words.Suggest(args[0], slices.Values(names)))
		},
		RunE:          func(command *cobra.Command, _ []string) error { return command.Help() },
		SilenceErrors: true,
		SilenceUsage:  true,
		Version:       version.Get(),
	}
	s.AddFlags(root)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		explain.NewCommand(s),
		history.NewCommand(s),
		render.NewCommand(s),
		diff.NewCommand(s),
		check.NewCommand(s),
		test.NewCommand(s),
		drill.NewCommand(s),
		plan.NewCommand(s),
		wait.NewCommand(s),
		drift.NewCommand(s),
		actions.NewCommand(s),
		leftbehind.NewCommand(s),
		snapshot.NewCommand(s),
		doctor.NewCommand(s),
		ui.NewCommand(s),
	)
	return root
}
