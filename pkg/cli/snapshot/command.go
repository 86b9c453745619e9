// Package snapshot copies a control plane's inputs, with their content masked, so that they can be evaluated offline.
package snapshot

import (
	"errors"
	"path"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
)

// NewCommand returns `kubectl prism snapshot`.
func NewCommand(s *session.Session) *cobra.Command {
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
	output := session.AddFormat(command)
	root := command.Flags().String("output-dir", "", "Write a file per kind and namespace into this new or empty folder.")
	whole := command.Flags().Bool("whole", false, "Mask only Secret values. Such a snapshot is not safe to share.")
	command.Flags().BoolP("all-namespaces", "A", true, "A snapshot always covers every namespace.")
	command.MarkFlagsMutuallyExclusive("output", "output-dir")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if s.GivenNamespace() != "" {
			return errors.New("a snapshot covers every namespace, so it takes no -n")
		}
		taken, err := take(command.Context(), s, *whole)
		if err != nil {
			return err
		}
		if *root != "" {
			return writeFolder(s, taken, *root)
		}
		documents := []any{taken.marker}
		for _, object := range taken.objects {
			documents = append(documents, object)
		}
		if output.Value == session.JSON {
			s.Out.JSON(session.List(documents))
			return nil
		}
		for _, document := range documents {
			s.Out.Document("", document)
		}
		return nil
	}
	return command
}

func writeFolder(s *session.Session, taken *snapshot, root string) error {
	out, err := session.NewFolder(root)
	if err != nil {
		return err
	}
	groups := map[string][]*unstructured.Unstructured{}
	for _, object := range taken.objects {
		place := "cluster"
		if object.GetNamespace() != "" {
			place = path.Join("namespaces", session.FileName(object.GetNamespace()))
		}
		name := path.Join(place, session.FileName(object.GroupVersionKind().GroupKind().String()))
		groups[name] = append(groups[name], object)
	}
	for name, objects := range groups {
		// Several files keep a large kind within the loader's limit for one.
		const perFile = 500
		for chunk := range slices.Chunk(objects, perFile) {
			err := out.Write(name, ".yaml", func(p *display.Printer) {
				for _, object := range chunk {
					p.Document("", object)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	if err := out.Write("snapshot", ".yaml", func(p *display.Printer) { p.YAML(taken.marker) }); err != nil {
		return err
	}
	s.Err.Say("Wrote " + display.Count(len(taken.objects), "object") + " to " + root)
	return nil
}
