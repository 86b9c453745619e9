// Package server assembles karmada-prism: the control plane's state, the views, the API
// that serves them and the loop that reconciles them.
package server

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	genericapiserver "k8s.io/apiserver/pkg/server"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/component-base/term"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/version"
)

// gcPercent is half of Go's default. The heap is mostly a long-lived cache, so
// letting it double between collections would waste much memory.
const gcPercent = 50

// NewCommand returns the karmada-prism command.
func NewCommand() *cobra.Command {
	o := newOptions()
	command := &cobra.Command{
		Use:   "karmada-prism --kubeconfig=FILE",
		Short: "Serve what Karmada does with every object, and why",
		Long: `karmada-prism is an aggregated API server for Karmada. It serves the group
karmada-prism.io from the control plane's current state.
With --reconcile it also makes the writes that its answers call for.`,
		Version:      version.Get(),
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := o.complete(command.Flags()); err != nil {
				return err
			}
			gates, err := o.karmada.Gates.Activate()
			if err != nil {
				return err
			}
			streams := &logsapi.LoggingOptions{ErrorStream: redact.Log(os.Stderr), InfoStream: redact.Log(os.Stdout)}
			if err := logsapi.ValidateAndApplyWithOptions(o.logs, streams, gates); err != nil {
				return err
			}
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			klog.InfoS("Starting Prism", "version", command.Version, "mode", o.reconcile.Mode.Name)
			return run(genericapiserver.SetupSignalContext(), o)
		},
	}
	command.CompletionOptions.DisableDefaultCmd = true
	sections := o.flags()
	sections.FlagSet("other").Bool("version", false, "Print the version and exit.")
	for _, name := range sections.Order {
		command.Flags().AddFlagSet(sections.FlagSets[name])
	}

	// Subcommands keep Cobra's own help.
	plainHelp := command.HelpFunc()
	command.SetHelpFunc(func(asked *cobra.Command, args []string) {
		if asked != command {
			plainHelp(asked, args)
			return
		}
		asked.SetOut(asked.OutOrStdout())
		asked.Printf("%s\n\nUsage:\n  %s\n", asked.Long, asked.UseLine())
		for _, sub := range asked.Commands() {
			if sub.IsAvailableCommand() {
				asked.Printf("  %s\n", sub.UseLine())
			}
		}
		width, _, _ := term.TerminalSize(asked.OutOrStdout())
		cliflag.PrintSections(asked.OutOrStdout(), sections, width)
	})
	return command
}
