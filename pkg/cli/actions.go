package cli

import (
	"slices"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

// deferredChanges are the findings about changes that wait for a restart of
// Karmada's controller manager, or for full mode.
var deferredChanges = []finding.Reason{
	finding.LazyChangeWaiting, finding.PreemptionWaiting, finding.HandoverRefused, finding.WildcardOverrideIgnored,
}

func newActions(s *session) *cobra.Command {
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
	from, output := addQuerySource(s, command), addFormat(command)
	gate := addGate(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		from.allNamespaces = from.allNamespaces || *s.config.Namespace == ""
		answers, namespace, err := from.open(command.Context())
		if err != nil {
			return err
		}
		asking, ofLists := connect.CollectGaps(command.Context())
		views, err := answers.Bindings(asking, connect.Filter{Namespace: namespace})
		if err != nil {
			return err
		}
		due := dueIn(views, ofLists())
		if !output.printData(s.out, due) {
			s.out.Actions(due)
			from.offerEmptyLift(command.Context(), due)
		}
		return gate.exit(due.Verdict)
	}
	addLift(from, command)
	return command
}

func dueIn(views []prism.EffectiveBinding, gaps []prism.Gap) *display.Due {
	due := &display.Due{Checked: len(views), Objects: []display.DueObject{}}
	for i := range views {
		status := &views[i].Status
		object := display.DueObject{Resource: views[i].Spec.Resource, Actions: status.Actions}
		for _, f := range status.Findings {
			deferred := slices.ContainsFunc(deferredChanges, func(r finding.Reason) bool { return r.Code == f.Reason })
			switch {
			case f.Reason == finding.HeldByBrake.Code:
				object.HeldByBrake = true
				due.HeldByBrake++
			case deferred, f.Reason == finding.WriteStopped.Code:
				object.Findings = append(object.Findings, f)
			}
		}
		for _, cluster := range status.Clusters {
			if cluster.Work == prism.WorkHeld && len(cluster.DriftedPaths) > 0 {
				object.FrozenIn = append(object.FrozenIn, cluster.Name)
			}
		}
		if len(object.Actions)+len(object.Findings)+len(object.FrozenIn) > 0 {
			due.Objects = append(due.Objects, object)
		}
	}
	due.Gaps = verdict.OnOutcomes(gaps, views)
	due.Verdict = verdict.Of(len(due.Objects) > 0, due.Gaps)
	return due
}
