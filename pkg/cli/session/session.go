// Package session has what commands share: their common flags, the way to their answers, and the objects that a
// command line names.
package session

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/settings"
)

// Session is one run of the plugin.
type Session struct {
	Out, Err *display.Printer
	// Direct is --direct.
	Direct bool
	Host   settings.Host

	// lifetime ends with the command.
	lifetime context.Context
	config   *genericclioptions.ConfigFlags
	stdin    io.Reader
}

// New returns a session whose connections last until ctx ends.
func New(ctx context.Context, streams genericiooptions.IOStreams) *Session {
	return &Session{
		Out: display.NewPrinter(streams.Out), Err: display.NewPrinter(streams.ErrOut),
		lifetime: ctx, config: genericclioptions.NewConfigFlags(true), stdin: streams.In,
	}
}

// AddFlags registers those that every command has.
func (s *Session) AddFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	s.config.AddFlags(flags)
	// Like kubectl, keep the rarely used ones out of every command's help.
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace", "as"}, flag.Name)
	})
	flags.BoolVar(&s.Direct, "direct", false,
		"Compute the answer here from the control plane, with your own rights, and ask no Prism server.")
	s.Host.AddFlags(flags)
	CompleteFlag(root, "context", s.completeContexts)
	CompleteFlag(root, "namespace", s.completeNamespaces)
}

// GivenNamespace returns the value of -n, which may be empty.
func (s *Session) GivenNamespace() string { return *s.config.Namespace }

// UserNamespace returns the value of -n, or else the kubeconfig's namespace.
func (s *Session) UserNamespace() (string, error) {
	namespace, _, err := s.config.ToRawKubeConfigLoader().Namespace()
	return namespace, err
}

// Note tells of something that was assumed or skipped, and is no fault.
func (s *Session) Note(message string) { s.Err.Say("Note: " + message) }
