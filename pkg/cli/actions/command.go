// Package actions lists the writes that are due, and lifts the brake.
package actions

import (
	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/report"
)

// NewCommand returns `kubectl prism actions`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "actions",
		Short: "List the writes that are due, and what waits behind the brake",
		Long: `List the writes that are due, with the mode that makes each and why, and the
changes that wait for a restart of Karmada's controller manager or for full mode.
Run it before you change Prism's mode. It covers every namespace unless -n is given.

Exits 1 if anything is listed or Prism could not tell, and 2 on an error.`,
		Example: `  kubectl prism actions
  kubectl prism actions --lift-brake=220-9f3ac1d2e4b5`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	from, output := session.AddQuerySource(s, command), session.AddFormat(command)
	gate := session.AddGate(command)
	token := command.Flags().String(liftFlag, "",
		"Let the objects that were listed through the brake. The value is printed under the list, and fits no other list.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		from.AllNamespaces = from.AllNamespaces || s.GivenNamespace() == ""
		if command.Flags().Changed(liftFlag) {
			return liftBrake(command.Context(), from, *token)
		}
		answers, namespace, err := from.Open(command.Context())
		if err != nil {
			return err
		}
		asking, ofLists := connect.CollectGaps(command.Context())
		views, err := answers.Bindings(asking, connect.Filter{Namespace: namespace})
		if err != nil {
			return err
		}
		due := dueIn(views, ofLists())
		if !output.PrintData(s.Out, due) {
			printDue(s.Out, due)
			offerEmptyLift(command.Context(), from, due)
		}
		return gate.Exit(due.Verdict)
	}
	return command
}

func dueIn(views []prism.EffectiveBinding, gaps []prism.Gap) *dueList {
	objects, sum := (&report.Views{Bindings: views, Gaps: gaps}).Due()
	return &dueList{
		Verdict: sum.Verdict, Gaps: sum.Gaps, Checked: len(views), HeldByBrake: int(sum.Actions.HeldByBrake),
		Objects: append([]prism.DueObject{}, objects...),
	}
}
