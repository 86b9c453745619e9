// Package explain tells what happens to an object, a policy or a cluster, and why.
package explain

import (
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/model"
)

// NewCommand returns `kubectl prism explain`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain TYPE/NAME...",
		Short: "Say where an object goes and whether it runs, what a policy does, or what a cluster has",
		Example: `  kubectl prism explain deploy/nginx
  kubectl prism explain deploy/nginx --cluster member1
  kubectl prism explain pp/web -n shop
  kubectl prism explain cluster/member1
  kubectl prism explain deploy/nginx --offline -f manifests/`,
	}
	from, output := session.AddQuerySource(s, command), session.AddFormat(command)
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	cluster := command.Flags().String("cluster", "", "Say why this member does or does not get the object, and why that many replicas.")
	allClusters := command.Flags().Bool("all-clusters", false, "Like --cluster, for every member.")
	readMembers := command.Flags().Bool("read-members", true,
		"Where an object does not run, read its pods and their Events through clusters/proxy.")
	command.MarkFlagsMutuallyExclusive("cluster", "all-clusters")
	session.CompleteFlag(command, "cluster", from.CompleteClusters)
	command.ValidArgsFunction = from.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name an object or a policy, such as deploy/nginx or pp/web, or cluster/NAME")
		}
		answers, namespace, err := from.Open(command.Context())
		if err != nil {
			return err
		}
		views, err := session.ViewsOf(command.Context(), answers, namespace, args)
		if err != nil {
			return pointToHistory(command.Context(), answers, err)
		}
		if *cluster != "" || *allClusters {
			views, err = schedulesOf(command.Context(), answers, views, *cluster)
		}
		var changes map[model.Key]lastChange
		if err == nil && output.Value == "" {
			changes = lastChanges(command.Context(), answers, views)
		}
		if err == nil {
			err = addBreaches(command.Context(), answers, views)
		}
		if err == nil && *readMembers {
			err = askMembers(command.Context(), s, answers, views)
		}
		if err != nil {
			return err
		}
		var data any = session.List(views)
		if len(views) == 1 {
			data = views[0]
		}
		if !output.PrintData(s.Out, data) {
			printViews(s.Out, views, changes)
		}
		return nil
	}
	return command
}

// Print writes a tree for each view.
func Print(p *display.Printer, views ...runtime.Object) { printViews(p, views, nil) }

func printViews(p *display.Printer, views []runtime.Object, changes map[model.Key]lastChange) {
	for i, view := range views {
		if i > 0 {
			p.Say("")
		}
		switch view := view.(type) {
		case *prism.EffectiveBinding:
			printObject(p, view, nil, changes)
		case diagnosed:
			printObject(p, view.EffectiveBinding, view.InMembers, changes)
		case *prism.Schedule:
			printSchedule(p, view)
		case *prism.PolicyMatch:
			printPolicy(p, view)
		case *prism.EffectiveCluster:
			printCluster(p, view)
		}
	}
}
