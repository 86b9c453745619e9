package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

type render struct {
	*source
	output  *format
	labels  *string
	cluster string
	folder  string
	blame   bool
}

// rendering is one object as one cluster gets it.
type rendering struct {
	model.Key
	prism.ClusterManifest
}

func newRender(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "render [TYPE/NAME...]",
		Short: "Print the final manifests that clusters get",
		Long: `Print the final manifests that clusters get, with replicas divided and overrides
applied. A manifest with masked values, such as a Secret, is commented out.`,
		Example: `  kubectl prism render deploy/nginx --cluster member1 --blame
  kubectl prism render --offline -f manifests/ --output-dir rendered/`,
	}
	r := &render{source: addQuerySource(s, command), output: addFormat(command), labels: addSelector(command)}
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	command.Flags().StringVar(&r.cluster, "cluster", "", "The member cluster. The default is all.")
	command.Flags().StringVar(&r.folder, "output-dir", "", "Write a folder per cluster into this new or empty folder.")
	command.Flags().BoolVar(&r.blame, "blame", false, "Say in comments which override rule wrote each line.")
	command.MarkFlagsMutuallyExclusive("output", "output-dir")
	completeFlag(command, "cluster", r.completeClusters)
	command.ValidArgsFunction = r.completeTargets
	command.RunE = func(command *cobra.Command, args []string) error { return r.run(command.Context(), args) }
	return command
}

func (r *render) run(ctx context.Context, args []string) error {
	if len(args) > 0 && *r.labels != "" {
		return errors.New("give either names or --selector")
	}
	answers, namespace, err := r.open(ctx)
	if err != nil {
		return err
	}
	if r.cluster != "" && !answers.HasCluster(ctx, r.cluster) {
		return fmt.Errorf("there is no cluster named %q", r.cluster)
	}
	views, err := r.views(ctx, answers, namespace, args)
	if err != nil {
		return err
	}
	// What does render is still written; the failures then decide the exit code.
	renderings, failures := r.fetch(ctx, answers, views)
	if len(renderings) == 0 && failures == nil {
		r.errOut.Warn("nothing in view goes to " + cmp.Or(r.cluster, "any cluster"))
	}
	r.warnOfMasks(renderings)
	if r.folder != "" {
		return errors.Join(r.writeFolder(renderings), failures)
	}
	r.print(renderings)
	return failures
}

// views returns those of the objects in question that go to the cluster.
func (r *render) views(ctx context.Context, answers connect.Backend, namespace string, args []string) ([]prism.EffectiveBinding, error) {
	elsewhere := func(view prism.EffectiveBinding) bool {
		return !slices.ContainsFunc(view.Status.Clusters, func(c prism.TargetCluster) bool { return r.cluster == "" || c.Name == r.cluster })
	}
	if len(args) == 0 {
		views, err := answers.Bindings(ctx, connect.Filter{Namespace: namespace, Labels: *r.labels})
		views = slices.DeleteFunc(views, elsewhere)
		placed := len(views)
		if views = slices.DeleteFunc(views, awaitsAssist); len(views) < placed {
			r.errOut.Warn("left out " + display.Count(placed-len(views), "object") + " that only a wildcard selects: no cluster gets those until Prism binds them, with --reconcile=assist")
		}
		return views, err
	}
	targets, err := parseTargets(answers, namespace, args)
	if err != nil {
		return nil, err
	}
	var views []prism.EffectiveBinding
	for _, t := range targets {
		if t.isPolicy() {
			return nil, fmt.Errorf("%s is a policy, and only the objects that it selects have manifests", t.Key)
		}
		found, err := t.bindings(ctx, answers)
		if err != nil {
			return nil, err
		}
		placed := slices.DeleteFunc(slices.Clone(found), elsewhere)
		if len(placed) == 0 {
			return nil, t.unplaced(found, "does not go to "+cmp.Or(r.cluster, "any cluster"))
		}
		views = append(views, placed...)
	}
	return views, nil
}

func awaitsAssist(view prism.EffectiveBinding) bool {
	return view.Status.Binding == nil && view.Status.Policy != nil && view.Status.Policy.By == prism.HeldByWildcard
}

func (r *render) fetch(ctx context.Context, answers connect.Backend, views []prism.EffectiveBinding) ([]rendering, error) {
	const inFlight = 8
	manifests, errs := make([][]prism.ClusterManifest, len(views)), make([]error, len(views))
	var group errgroup.Group
	group.SetLimit(inFlight)
	for i := range views {
		group.Go(func() error {
			manifests[i], errs[i] = answers.Manifests(ctx, &views[i], r.cluster)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var renderings []rendering
	var failures []error
	for i := range views {
		key := keyOf(views[i].Spec.Resource)
		// An object that was deleted since it was listed has nothing to render.
		if errs[i] != nil && !apierrors.IsNotFound(errs[i]) {
			failures = append(failures, fmt.Errorf("%s: %w", key, errs[i]))
		}
		for _, m := range manifests[i] {
			if m.Manifest != nil {
				renderings = append(renderings, rendering{key, m})
			} else if m.Error != "" && m.Work != prism.WorkRemoving {
				failures = append(failures, fmt.Errorf("%s for %s: %s", key, m.Cluster, m.Error))
			}
		}
	}
	slices.SortStableFunc(renderings, func(a, b rendering) int { return cmp.Compare(a.Cluster, b.Cluster) })
	return renderings, files.Join(failures)
}

func (r rendering) isMasked() bool {
	label := "metadata.labels." + gjson.Escape(prism.MaskedLabel)
	return redact.HoldsSecret(r.Key, r.Manifest.Raw) || gjson.GetBytes(r.Manifest.Raw, label).Exists()
}

func (r *render) warnOfMasks(renderings []rendering) {
	hidden := "Secret values, and what an override that you may not read wrote,"
	if r.offline {
		hidden = "Secret values, and those that a snapshot hides,"
	}
	masked := slices.DeleteFunc(slices.Clone(renderings), func(item rendering) bool { return !item.isMasked() })
	if len(masked) > 0 {
		r.errOut.Warn(hidden + " are masked, so " + display.Count(len(masked), "manifest") + " cannot be applied")
	}
}

func (r *render) print(renderings []rendering) {
	if r.output.value == formatJSON {
		items := make([]any, len(renderings))
		for i, item := range renderings {
			items[i] = item.Manifest
			if r.blame {
				items[i] = item.ClusterManifest
			}
		}
		r.out.JSON(list(items))
		return
	}
	for _, item := range renderings {
		if heading := "Cluster: " + item.Cluster; item.isMasked() {
			r.out.CommentedDocument(heading+" (masked)", r.document(item))
		} else {
			r.out.Document(heading, r.document(item))
		}
	}
}

// document returns what to write as YAML.
func (r *render) document(item rendering) any {
	if !r.blame {
		return item.Manifest
	}
	return display.Blamed{Manifest: item.Manifest, Rules: item.Blame, Source: func(rule prism.RuleBlame) string {
		at, _ := r.files.Position(model.PolicyKey(rule.Policy), fmt.Sprintf("spec.overrideRules[%d]", rule.Rule))
		return at.String()
	}}
}

func (r *render) writeFolder(renderings []rendering) error {
	out, err := newFolder(r.folder)
	if err != nil {
		return err
	}
	for _, item := range renderings {
		name, extension := fileName(item.Namespace, item.GroupKind().String(), item.Name), ".yaml"
		if item.isMasked() {
			// kubectl passes over files with other extensions.
			extension += ".masked"
		}
		fill := func(p *display.Printer) { p.YAML(r.document(item)) }
		if err := out.write(path.Join(fileName(item.Cluster), name), extension, fill); err != nil {
			return err
		}
	}
	r.errOut.Say("Wrote " + display.Count(len(renderings), "manifest") + " to " + r.folder)
	return nil
}
