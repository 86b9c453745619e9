// Package drill shows what would happen if clusters were lost.
package drill

import (
	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/whatif/drill"
)

// NewCommand returns `kubectl prism drill`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "drill (CLUSTER... | -l SELECTOR | --each[=LABEL])",
		Short: "Show what would happen if clusters were lost",
		Long: `Show what would move, stay stranded, run nowhere or not fit if clusters were lost:
as Karmada is set up, and with eviction switched on. Nothing is changed.
Exits 1 if something would run nowhere, not fit, lose its data or break a rule, or Prism
could not tell, and 2 on an error.`,
		Example: `  kubectl prism drill member1
  kubectl prism drill -l region=eu
  kubectl prism drill --each=region --offline -f manifests/`,
	}
	from, output := session.AddSource(s, command, "With --offline, the objects"), session.AddFormat(command)
	gate := session.AddGate(command)
	var spec prism.DrillSpec
	flags := command.Flags()
	flags.StringVarP(&spec.Selector, "selector", "l", "", "Lose the clusters with these labels. region and provider count as labels.")
	flags.StringVar(&spec.Each, "each", "", "Lose each cluster in turn, or with a label's key, each group that shares its value.")
	flags.Lookup("each").NoOptDefVal = drill.EachCluster
	withEviction := flags.Bool("with-eviction", false, "Let the outcome with eviction switched on decide the exit code.")
	brief := flags.Bool("brief", false, "Leave out the objects.")
	command.ValidArgsFunction = from.CompleteClusters
	command.RunE = func(command *cobra.Command, args []string) error {
		spec.Clusters = args
		if !from.Offline && from.Repo == "" && command.Flags().Changed("namespace") {
			s.Note("a drill covers every namespace, as all share the clusters' capacity")
		}
		answers, _, err := from.Open(command.Context())
		if err == nil {
			err = from.Files.Uncheckable()
		}
		if err != nil {
			return err
		}
		status, err := answers.Drill(command.Context(), spec)
		if err != nil {
			return err
		}
		verdict.OnDrill(&status, *withEviction)
		for _, warning := range verdict.OtherWarnings(status.Warnings, status.Gaps) {
			s.Err.Warn(warning)
		}
		if !output.PrintData(s.Out, status) {
			Print(s.Out, &status, !*brief)
		}
		return gate.Exit(status.Verdict)
	}
	return command
}
