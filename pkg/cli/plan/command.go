// Package plan shows how to drain a cluster or to rebalance objects, and what that would move.
package plan

import (
	"errors"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/whatif/plans"
)

const exitCodes = `
Nothing is changed. Exits 1 if something cannot move or does not fit, or Prism could
not tell, and 2 on an error.`

// NewCommand returns `kubectl prism plan`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "plan (drain | rebalance)",
		Short: "Plan a drain or a rebalance: what moves, the risks, the steps, and the way back",
		Args:  cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to plan: drain CLUSTER, or rebalance [TYPE/NAME...]")
		},
	}
	command.AddCommand(newDrain(s), newRebalance(s))
	return command
}

func newDrain(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "drain CLUSTER",
		Short: "Plan how to take the workloads out of a cluster, and to bring them back",
		Long: `Plan how to take the workloads out of a cluster, and to bring them back. Each old
copy runs until its replacements are healthy.` + exitCodes,
		Example: `  kubectl prism plan drain member2
  kubectl prism plan drain member2 --output-dir maintenance/`,
	}
	p := newPlan(command, session.AddSource(s, command, "With --offline, the objects"))
	command.ValidArgsFunction = p.CompleteClusters
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return errors.New("name one cluster to drain")
		}
		if !p.Offline && p.Repo == "" && command.Flags().Changed("namespace") {
			s.Note("a drain covers every namespace")
		}
		return p.run(command, "Draining "+args[0], func(*connect.Client, string) (prism.PlacementPlanSpec, error) {
			return prism.PlacementPlanSpec{Drain: args[0]}, nil
		})
	}
	return command
}

func newRebalance(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "rebalance [TYPE/NAME...]",
		Short: "Plan a fresh schedule of objects, as after a cluster has come back",
		Long: `List the objects that are not where a fresh schedule would put them, and plan that
schedule. With no names, it covers the namespace.` + exitCodes,
		Example: `  kubectl prism plan rebalance -A
  kubectl prism plan rebalance deploy/nginx`,
	}
	p := newPlan(command, session.AddQuerySource(s, command))
	command.ValidArgsFunction = p.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error {
		return p.run(command, "Rebalancing", func(answers *connect.Client, namespace string) (prism.PlacementPlanSpec, error) {
			views, err := session.ObjectViews(command.Context(), answers, namespace, args,
				func(prism.EffectiveBinding) bool { return true }, "", "are scheduled")
			scope := &prism.RebalanceScope{}
			for i := range views {
				scope.Objects = append(scope.Objects, views[i].Spec.Resource)
			}
			if len(args) == 0 {
				scope.Namespace = namespace
			}
			return prism.PlacementPlanSpec{Rebalance: scope}, err
		})
	}
	return command
}

type plan struct {
	*session.Source
	output *session.Format
	gate   *session.Gate
	folder string
}

func newPlan(command *cobra.Command, from *session.Source) *plan {
	p := &plan{Source: from, output: session.AddFormat(command), gate: session.AddGate(command)}
	command.Flags().StringVar(
		&p.folder,
		"output-dir",
		"",
		"Write the steps to "+forwardScript+" and "+backScript+" in this folder.",
	)
	return p
}

func (p *plan) run(
	command *cobra.Command,
	title string,
	ask func(*connect.Client, string) (prism.PlacementPlanSpec, error),
) error {
	answers, namespace, err := p.Open(command.Context())
	if err == nil {
		err = p.Files.Uncheckable()
	}
	if err != nil {
		return err
	}
	spec, err := ask(answers, namespace)
	if err != nil {
		return err
	}
	status, err := answers.Plan(command.Context(), spec)
	if err != nil {
		return err
	}
	shell := shellFor(command, p.Source)
	plans.Describe(&status, shell.flags)
	if p.folder != "" {
		if err := shell.save(p.folder, &status); err != nil {
			return err
		}
	}
	if !p.output.PrintData(p.Out, status) {
		printPlan(p.Out, title, &status, shell, p.folder)
	}
	return p.gate.Exit(status.Verdict)
}
