package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
)

func newExplain(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "explain TYPE/NAME...",
		Short: "Say where an object goes and whether it runs, what a policy does, or what a cluster has",
		Example: `  kubectl prism explain deploy/nginx
  kubectl prism explain pp/web -n shop
  kubectl prism explain cluster/member1
  kubectl prism explain deploy/nginx --offline -f manifests/`,
	}
	from, output := addQuerySource(s, command), addFormat(command)
	command.ValidArgsFunction = from.completeTargets
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name an object or a policy, such as deploy/nginx or pp/web, or cluster/NAME")
		}
		answers, namespace, err := from.open(command.Context())
		if err != nil {
			return err
		}
		targets, err := parseTargets(answers, namespace, args)
		if err != nil {
			return err
		}
		views, err := viewsOf(command.Context(), answers, targets)
		if err != nil {
			return err
		}
		var data any = list(views)
		if len(views) == 1 {
			data = views[0]
		}
		if !output.printData(s.out, data) {
			s.printTrees(views)
		}
		return nil
	}
	return command
}

// viewsOf returns the targets' *EffectiveBindings, *PolicyMatches and *EffectiveClusters.
func viewsOf(ctx context.Context, answers connect.Backend, targets []target) ([]runtime.Object, error) {
	var views []runtime.Object
	for _, t := range targets {
		var bindings []prism.EffectiveBinding
		var matches []prism.PolicyMatch
		var err error
		switch {
		case t.isCluster():
			var view *prism.EffectiveCluster
			view, err = t.cluster(ctx, answers)
			views = append(views, view)
		case t.isPolicy():
			matches, err = t.matches(ctx, answers)
		default:
			bindings, err = t.bindings(ctx, answers)
		}
		if err != nil {
			return nil, err
		}
		for i := range bindings {
			views = append(views, &bindings[i])
		}
		for i := range matches {
			views = append(views, &matches[i])
		}
	}
	return views, nil
}

func (s *session) printTrees(views []runtime.Object) {
	for i, view := range views {
		if i > 0 {
			s.out.Say("")
		}
		switch view := view.(type) {
		case *prism.EffectiveBinding:
			s.out.Binding(view)
		case *prism.PolicyMatch:
			s.out.Match(view)
		case *prism.EffectiveCluster:
			s.out.Cluster(view)
		}
	}
}
