package plugin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/display"
	"github.com/karmada-prism/prism/pkg/plugin/drift"
)

type driftCommand struct {
	*source
	output        *format
	labels        *string
	cluster       string
	memberTimeout time.Duration
}

func newDrift(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "drift [TYPE/NAME...]",
		Short: "Compare the live objects in member clusters with their manifests",
		Long: `Compare the live objects in member clusters with their manifests. Members are
read through Karmada's clusters/proxy, with your own rights. Defaults, status and
the fields that Karmada retains are not drift.

Exits 0 if all is in sync, 1 if something differs, and 2 if something could not
be compared.`,
		Example: `  kubectl prism drift deploy/nginx
  kubectl prism drift -A --cluster member1`,
	}
	d := &driftCommand{source: addLiveSource(s, command), output: addFormat(command), labels: addSelector(command)}
	for _, name := range []string{"filename", "kustomize", "exclude", "recursive"} {
		command.Flags().Lookup(name).Hidden = true
	}
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	command.Flags().StringVar(&d.cluster, "cluster", "", "The member cluster. The default is all.")
	command.Flags().DurationVar(&d.memberTimeout, "member-timeout", 10*time.Second, "How long a member may take to answer.")
	completeFlag(command, "cluster", d.completeClusters)
	command.ValidArgsFunction = d.completeTargets
	command.RunE = func(command *cobra.Command, args []string) error { return d.run(command.Context(), args) }
	return command
}

func (d *driftCommand) run(ctx context.Context, args []string) error {
	switch {
	case len(args) > 0 && *d.labels != "":
		return errors.New("give either names or --selector")
	case len(d.paths)+len(d.kustomizations) > 0:
		return errors.New("drift takes no files; to see what files would change, use diff")
	case d.memberTimeout <= 0:
		return errors.New("--member-timeout must be more than zero")
	}
	answers, objects, namespace, err := d.connectToObjects()
	if err != nil {
		return err
	}
	if d.cluster != "" && !answers.HasCluster(ctx, d.cluster) {
		return fmt.Errorf("there is no cluster named %q", d.cluster)
	}
	ctx, gaps := backend.CollectGaps(ctx)
	views, err := d.views(ctx, answers, objects, namespace, args)
	if err != nil {
		return err
	}
	checker := drift.NewChecker(answers, objects, d.memberTimeout)
	perView := make([][]drift.Result, len(views))
	inView := func(c prism.TargetCluster) bool { return d.cluster == "" || c.Name == d.cluster }
	backend.Each(views, func(i int, view prism.EffectiveBinding) { perView[i] = checker.Check(ctx, &view, inView) })
	results := slices.Concat(perView...)
	switch {
	case backend.CutOff(gaps()):
		return errors.New("the Prism server is cut off from Karmada, so its manifests may be old")
	case len(results) == 0:
		return errors.New("there is nothing to compare: no object in view goes to a cluster in view")
	case checker.ScriptsErr() != nil:
		d.note(fmt.Sprintf("fields that a custom interpreter retains may show as drift: %v", checker.ScriptsErr()))
	}
	if !d.output.printData(d.out, map[string]any{"results": results}) {
		d.out.Drift(results)
	}
	return driftError(results)
}

func driftError(results []drift.Result) error {
	counts := drift.Count(results)
	switch {
	case counts[drift.Unknown] > 0:
		return fmt.Errorf("%s could not be compared", display.Count(counts[drift.Unknown], "copy"))
	case counts[drift.InSync] < len(results):
		return errFlagged
	}
	return nil
}

func (d *driftCommand) views(
	ctx context.Context, answers backend.Backend, objects *backend.Objects, namespace string, args []string,
) ([]prism.EffectiveBinding, error) {
	if len(args) > 0 {
		return d.named(ctx, answers, namespace, args)
	}
	views, err := answers.Bindings(ctx, backend.Filter{Namespace: namespace})
	views = slices.DeleteFunc(views, func(view prism.EffectiveBinding) bool {
		// A Namespace that Karmada copies by itself has no manifest.
		return awaitsAssist(view) || keyOf(view.Spec.Resource).IsNamespace() && view.Status.Binding == nil
	})
	if err != nil || *d.labels == "" {
		return views, err
	}
	selected, err := objects.Select(ctx, answers, backend.Filter{Namespace: namespace, Labels: *d.labels})
	return slices.DeleteFunc(views, func(view prism.EffectiveBinding) bool {
		return selected.Found[keyOf(view.Spec.Resource)] == nil
	}), err
}

func (*driftCommand) named(
	ctx context.Context, answers backend.Backend, namespace string, args []string,
) ([]prism.EffectiveBinding, error) {
	targets, err := parseTargets(answers, namespace, args)
	if err != nil {
		return nil, err
	}
	var views []prism.EffectiveBinding
	for _, t := range targets {
		if t.isPolicy() {
			return nil, fmt.Errorf("%s is a policy, and only the objects that it selects are in members", t.Key)
		}
		found, err := t.bindings(ctx, answers)
		if err != nil {
			return nil, err
		}
		placed := func(view prism.EffectiveBinding) bool { return len(view.Status.Clusters) > 0 }
		if !slices.ContainsFunc(found, placed) {
			return nil, t.unplaced(found, "goes to no cluster")
		}
		views = append(views, found...)
	}
	return views, nil
}
