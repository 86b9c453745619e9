package cli

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/snapshot"
)

func newSnapshot(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "snapshot",
		Short: "Save the control plane's inputs, for offline use and bug reports",
		Long: `Save every template, policy, cluster, binding and Work, in all namespaces, with
the server's settings. Content is masked: Secrets, ConfigMap data, environment
values, arguments, annotations, the settings of custom kinds, and what overrides
write there. Names, labels, images, numbers and policies are kept.`,
		Example: `  kubectl prism snapshot > snapshot.yaml
  kubectl prism check --offline -f snapshot.yaml`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	output := addFormat(command)
	root := command.Flags().String("output-dir", "", "Write a file per kind and namespace into this new or empty folder.")
	whole := command.Flags().Bool("whole", false, "Mask only Secret values. Such a snapshot is not safe to share.")
	command.Flags().BoolP("all-namespaces", "A", true, "A snapshot always covers every namespace.")
	command.MarkFlagsMutuallyExclusive("output", "output-dir")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *s.config.Namespace != "" {
			return errors.New("a snapshot covers every namespace, so it takes no -n")
		}
		taken, err := s.takeSnapshot(command.Context(), *whole)
		if err != nil {
			return err
		}
		if *root != "" {
			return s.writeSnapshot(taken, *root)
		}
		documents := []any{&taken.Marker}
		for _, object := range taken.Objects {
			documents = append(documents, object)
		}
		if output.value == formatJSON {
			s.out.JSON(list(documents))
			return nil
		}
		for _, document := range documents {
			s.out.Document("", document)
		}
		return nil
	}
	return command
}

func (s *session) takeSnapshot(ctx context.Context, whole bool) (*snapshot.Snapshot, error) {
	live, err := s.live()
	if err != nil {
		return nil, err
	}
	settings, err := live.Settings(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := live.Kinds()
	if err != nil {
		return nil, err
	}
	if len(catalog.Undiscovered) > 0 {
		s.errOut.Warn("discovery fails for " + strings.Join(catalog.Undiscovered, ", ") + "; the snapshot marks their objects as unknown")
	}
	config, err := s.restConfig()
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return snapshot.Take(ctx, client, catalog, settings, whole)
}

func (s *session) writeSnapshot(taken *snapshot.Snapshot, root string) error {
	out, err := newFolder(root)
	if err != nil {
		return err
	}
	groups := map[string][]*unstructured.Unstructured{}
	for _, object := range taken.Objects {
		place := "cluster"
		if object.GetNamespace() != "" {
			place = path.Join("namespaces", fileName(object.GetNamespace()))
		}
		name := path.Join(place, fileName(object.GroupVersionKind().GroupKind().String()))
		groups[name] = append(groups[name], object)
	}
	for name, objects := range groups {
		// Several files keep a large kind within the loader's limit for one.
		const perFile = 500
		for chunk := range slices.Chunk(objects, perFile) {
			err := out.write(name, ".yaml", func(p *display.Printer) {
				for _, object := range chunk {
					p.Document("", object)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	if err := out.write("snapshot", ".yaml", func(p *display.Printer) { p.YAML(&taken.Marker) }); err != nil {
		return err
	}
	s.errOut.Say("Wrote " + display.Count(len(taken.Objects), "object") + " to " + root)
	return nil
}
