// Package render prints the manifests that clusters get.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

type render struct {
	*session.Source
	output  *session.Format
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

// NewCommand returns `kubectl prism render`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "render [TYPE/NAME...]",
		Short: "Print the final manifests that clusters get",
		Long: `Print the final manifests that clusters get, with replicas divided and overrides
applied. A manifest with masked values, such as a Secret, is commented out.`,
		Example: `  kubectl prism render deploy/nginx --cluster member1 --blame
  kubectl prism render --offline -f manifests/ --output-dir rendered/`,
	}
	r := &render{
		Source: session.AddQuerySource(s, command),
		output: session.AddFormat(command), labels: session.AddSelector(command),
	}
	// This hides kubectl's flag of the same name, which picks a kubeconfig entry.
	command.Flags().StringVar(&r.cluster, "cluster", "", "The member cluster. The default is all.")
	command.Flags().StringVar(&r.folder, "output-dir", "", "Write a folder per cluster into this new or empty folder.")
	command.Flags().BoolVar(&r.blame, "blame", false, "Say in comments which override rule wrote each line.")
	command.MarkFlagsMutuallyExclusive("output", "output-dir")
	session.CompleteFlag(command, "cluster", r.CompleteClusters)
	command.ValidArgsFunction = r.CompleteTargets
	command.RunE = func(command *cobra.Command, args []string) error { return r.run(command.Context(), args) }
	return command
}

func (r *render) run(ctx context.Context, args []string) error {
	if len(args) > 0 && *r.labels != "" {
		return errors.New("give either names or --selector")
	}
	answers, namespace, err := r.Open(ctx)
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
		r.Err.Warn("nothing in view goes to " + cmp.Or(r.cluster, "any cluster"))
	}
	r.warnOfMasks(renderings)
	if r.folder != "" {
		return errors.Join(r.writeFolder(renderings), failures)
	}
	r.print(renderings)
	return failures
}

// views returns those of the objects in question that go to the cluster.
func (r *render) views(
	ctx context.Context, answers *connect.Client, namespace string, args []string,
) ([]prism.EffectiveBinding, error) {
	placed := func(view prism.EffectiveBinding) bool {
		return slices.ContainsFunc(view.Status.Clusters, func(c prism.TargetCluster) bool {
			return r.cluster == "" || c.Name == r.cluster
		})
	}
	elsewhere := func(view prism.EffectiveBinding) bool { return !placed(view) }
	if len(args) > 0 {
		lack := "does not go to " + cmp.Or(r.cluster, "any cluster")
		views, err := session.ObjectViews(ctx, answers, namespace, args, placed, lack, "have manifests")
		return slices.DeleteFunc(views, elsewhere), err
	}
	views, err := answers.Bindings(ctx, connect.Filter{Namespace: namespace, Labels: *r.labels})
	views = slices.DeleteFunc(views, elsewhere)
	all := len(views)
	if views = slices.DeleteFunc(views, session.AwaitsAssist); len(views) < all {
		r.Err.Warn("left out " + display.Count(all-len(views), "object") + " that only a wildcard selects: " +
			"no cluster gets those until Prism binds them, with --reconcile=assist")
	}
	return views, err
}

func (r *render) fetch(
	ctx context.Context, answers *connect.Client, views []prism.EffectiveBinding,
) ([]rendering, error) {
	manifests, errs := make([][]prism.ClusterManifest, len(views)), make([]error, len(views))
	connect.Each(views, func(i int, view prism.EffectiveBinding) {
		manifests[i], errs[i] = answers.Manifests(ctx, &view, r.cluster)
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var renderings []rendering
	var failures []error
	for i := range views {
		key := model.KeyFor(views[i].Spec.Resource)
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

// All returns the manifests of every cluster, as a golden file holds them.
func All(ctx context.Context, from *session.Source, answers *connect.Client) (string, error) {
	r := &render{Source: from, labels: new(string)}
	views, err := r.views(ctx, answers, "", nil)
	if err != nil {
		return "", err
	}
	renderings, err := r.fetch(ctx, answers, views)
	if err != nil {
		return "", err
	}
	for i := range renderings {
		renderings[i].Manifest = &runtime.RawExtension{Raw: redact.WithoutMaskedLabel(renderings[i].Manifest.Raw)}
	}
	var text strings.Builder
	p := &display.Printer{Out: &text}
	r.printDocuments(p, renderings)
	return text.String(), p.Err()
}
