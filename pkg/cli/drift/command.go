// Package drift compares the live objects in member clusters with their manifests.
package drift

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/model"
)

type options struct {
	*session.Source
	gate          *session.Gate
	output        *session.Format
	labels        *string
	cluster       string
	memberTimeout time.Duration
}

// NewCommand returns `kubectl prism drift`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "drift [TYPE/NAME...]",
		Short: "Compare the live objects in member clusters with their manifests",
		Long: `Compare the live objects in member clusters with their manifests. Members are
read through Karmada's clusters/proxy, with your own rights. Defaults, status and
the fields that Karmada retains are not drift.

Exits 0 if all is in sync, 1 if something differs or could not be compared, and
2 on an error.`,
		Example: `  kubectl prism drift deploy/nginx
  kubectl prism drift -A --cluster member1`,
	}
	d := &options{
		Source: session.AddMemberSource(s, command),
		gate:   session.AddGate(command), output: session.AddFormat(command), labels: session.AddSelector(command),
	}
	for _, name := range []string{"filename", "kustomize", "exclude", "recursive"} {
		command.Flags().Lookup(name).Hidden = true
	}
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	command.Flags().StringVar(&d.cluster, "cluster", "", "The member cluster. The default is all.")
	command.Flags().DurationVar(&d.memberTimeout, "member-timeout", 10*time.Second, "How long a member may take to answer.")
	session.CompleteFlag(command, "cluster", d.CompleteClusters)
	command.ValidArgsFunction = d.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error { return d.run(command.Context(), args) }
	return command
}

func (d *options) run(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && *d.labels != "":
		return errors.New("give either names or --selector")
	case d.HasFiles():
		return errors.New("drift takes no files; to see what files would change, use diff")
	case d.memberTimeout <= 0:
		return errors.New("--member-timeout must be more than zero")
	}
	answers, objects, namespace, err := d.ConnectToObjects()
	if err != nil {
		return err
	}
	if d.cluster != "" && !answers.HasCluster(ctx, d.cluster) {
		return fmt.Errorf("there is no cluster named %q", d.cluster)
	}
	ctx, collected := connect.CollectGaps(ctx)
	views, gaps, err := d.views(ctx, answers, objects, namespace, args)
	if err != nil {
		return err
	}
	checker := NewChecker(answers, objects, d.memberTimeout)
	perView := make([][]Result, len(views))
	inView := func(c prism.TargetCluster) bool { return d.cluster == "" || c.Name == d.cluster }
	connect.Each(views, func(i int, view prism.EffectiveBinding) { perView[i] = checker.Check(ctx, &view, inView) })
	results := slices.Concat(perView...)
	for i := range views {
		// An object whose clusters are unknown may be in any.
		if len(perView[i]) > 0 || views[i].Status.State == prism.StateUnknown {
			gaps = append(gaps, verdict.OnOutcome(&views[i].Status)...)
		}
	}
	gaps = verdict.Merge(verdict.ButRules(collected()), gaps, gapsOf(results))
	if len(results)+len(gaps) == 0 {
		return errors.New("there is nothing to compare: no object in view goes to a cluster in view")
	}
	counts := countOutcomes(results)
	answer := verdict.Of(counts[Drifted]+counts[Missing] > 0, gaps)
	data := map[string]any{"verdict": answer, "results": append([]Result{}, results...),
		"gaps": append([]prism.Gap{}, gaps...)}
	if !d.output.PrintData(d.Out, data) {
		printResults(d.Out, results, gaps)
	}
	return d.gate.Exit(answer)
}

// views also returns the gaps of a selector.
func (d *options) views(
	ctx context.Context, answers *connect.Client, objects *connect.Objects, namespace string, args []string,
) ([]prism.EffectiveBinding, []prism.Gap, error) {
	if len(args) > 0 {
		placed := func(view prism.EffectiveBinding) bool {
			return len(view.Status.Clusters) > 0 || view.Status.State == prism.StateUnknown
		}
		views, err := session.ObjectViews(ctx, answers, namespace, args, placed, "goes to no cluster", "are in members")
		return views, nil, err
	}
	views, err := answers.Bindings(ctx, connect.Filter{Namespace: namespace})
	views = slices.DeleteFunc(views, func(view prism.EffectiveBinding) bool {
		// A Namespace that Karmada copies by itself has no manifest.
		return session.AwaitsAssist(view) || model.KeyFor(view.Spec.Resource).IsNamespace() && view.Status.Binding == nil
	})
	if err != nil || *d.labels == "" {
		return views, nil, err
	}
	selected, gaps, err := Select(ctx, answers, objects, connect.Filter{Namespace: namespace, Labels: *d.labels})
	return slices.DeleteFunc(views, func(view prism.EffectiveBinding) bool {
		return selected.Found[model.KeyFor(view.Spec.Resource)] == nil
	}), gaps, err
}
