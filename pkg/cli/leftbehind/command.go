// Package leftbehind lists the objects that a cleanup left in member clusters.
package leftbehind

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
)

// NewCommand returns `kubectl prism left-behind`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "left-behind",
		Short: "List the objects that a cleanup left in member clusters",
		Long: `List the objects that a cleanup preserved in member clusters, where Karmada no
longer manages them. An object leaves the list when Karmada manages it there again.
Prism cannot see members, so one that you deleted there stays listed.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := session.AddFormat(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		all, err := read(command.Context(), s)
		if err != nil || output.PrintData(s.Out, session.List(all)) {
			return err
		}
		for _, left := range all {
			s.Out.Say(display.ObjectName(left.Resource) + "  in " + strings.Join(left.Clusters, ", "))
		}
		if len(all) == 0 {
			s.Out.Say("Prism has no record of an object that a cleanup left behind.")
		}
		return nil
	}
	return command
}

func read(ctx context.Context, s *session.Session) ([]plan.LeftBehind, error) {
	configMaps, err := s.Records(ctx)
	if err != nil {
		return nil, err
	}
	object, err := configMaps.Get(ctx, prism.LeftBehindConfigMap, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	data, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	all := slices.SortedFunc(maps.Values(plan.AllLeftBehind(&model.Template{JSON: data})),
		func(a, b plan.LeftBehind) int { return a.Key().Compare(b.Key()) })
	namespace := s.GivenNamespace()
	return slices.DeleteFunc(all, func(l plan.LeftBehind) bool { return namespace != "" && l.Resource.Namespace != namespace }), nil
}
