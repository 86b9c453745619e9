// Package cli is the `kubectl prism` command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/gateway"
	"github.com/karmada-prism/prism/pkg/text/words"
	"github.com/karmada-prism/prism/pkg/version"
)

// Exit codes, as those of `kubectl diff`.
const (
	exitOK      = 0
	exitFlagged = 1
	exitFailed  = 2
)

// errFlagged ends a command that worked, and found changes or findings.
var errFlagged = errors.New("flagged")

// Run carries out one command line and returns its exit code.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	// Karmada's libraries log as a controller would. What matters is in the answer.
	klog.SetLogger(logr.Discard())
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &session{
		lifetime: ctx,
		config:   genericclioptions.NewConfigFlags(true),
		stdin:    streams.In,
		out:      display.NewPrinter(streams.Out),
		errOut:   display.NewPrinter(streams.ErrOut),
	}
	command := newCommand(s)
	command.SetArgs(append([]string{}, args...))
	command.SetIn(streams.In)
	command.SetOut(streams.Out)
	command.SetErr(streams.ErrOut)
	err := command.ExecuteContext(ctx)
	if s.out.Err() != nil {
		err = s.out.Err()
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFlagged):
		return exitFlagged
	}
	s.errOut.Fail(err)
	return exitFailed
}

func newCommand(s *session) *cobra.Command {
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
	s.config.AddFlags(root.PersistentFlags())
	// Like kubectl, keep the rarely used ones out of every command's help.
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "as"}, flag.Name)
	})
	root.PersistentFlags().BoolVar(&s.direct, "direct", false,
		"Compute the answer here from the control plane, with your own rights, and ask no Prism server.")
	s.host.AddFlags(root.PersistentFlags())
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	root.AddCommand(
		newExplain(s),
		newRender(s),
		newDiff(s),
		newCheck(s),
		newTest(s),
		newDrill(s),
		newWait(s),
		newDrift(s),
		newActions(s),
		newLeftBehind(s),
		newSnapshot(s),
		newDoctor(s),
		gateway.NewUICommand(s.pageConfig),
	)
	completeFlag(root, "context", s.completeContexts)
	completeFlag(root, "namespace", s.completeNamespaces)
	return root
}

// format is the value of --output.
type format struct {
	value   string
	choices []string
}

const (
	formatJSON     = "json"
	formatYAML     = "yaml"
	formatMarkdown = "markdown"
	formatSARIF    = "sarif"
	formatJUnit    = "junit"
	formatGitHub   = "github"
)

func addFormat(command *cobra.Command, extra ...string) *format {
	f := &format{choices: append([]string{formatJSON, formatYAML}, extra...)}
	command.Flags().VarP(f, "output", "o", "Output format: "+strings.Join(f.choices, ", ")+".")
	completeFlag(command, "output", cobra.FixedCompletions(f.choices, cobra.ShellCompDirectiveNoFileComp))
	return f
}

func (f *format) String() string { return f.value }

func (*format) Type() string { return "format" }

func (f *format) Set(value string) error {
	if !slices.Contains(f.choices, value) {
		return fmt.Errorf("use one of %s", strings.Join(f.choices, ", "))
	}
	f.value = value
	return nil
}

// printData writes value if a format for programs was asked for, and says so.
func (f *format) printData(out *display.Printer, value any) bool {
	switch f.value {
	case formatJSON:
		out.JSON(value)
	case formatYAML:
		out.YAML(value)
	default:
		return false
	}
	return true
}

// list wraps objects as kubectl does.
func list[T any](items []T) map[string]any {
	return map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]T{}, items...)}
}
