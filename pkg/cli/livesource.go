package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/karmada-prism/prism/pkg/cli/connect"
)

// addLiveSource is addSource for the commands that are about member clusters, and so cannot work offline.
func addLiveSource(s *session, command *cobra.Command) *source {
	from, flags := addSource(s, command, "The objects"), command.Flags()
	flags.BoolVarP(&from.allNamespaces, "all-namespaces", "A", false,
		"Cover every namespace, and cluster-scoped objects.")
	flags.Lookup("recursive").Usage = "Read subfolders too."
	flags.Lookup("offline").Hidden = true
	from.settings.Flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	return from
}

// connectToObjects returns Prism's answers, the objects that they are about, and the namespace in view, which is
// empty for all.
func (from *source) connectToObjects() (connect.Backend, *connect.Objects, string, error) {
	if from.offline {
		return nil, nil, "", errors.New("this command needs a live control plane, and cannot work --offline")
	}
	answers, namespace, err := from.connect()
	if err != nil {
		return nil, nil, "", err
	}
	if from.allNamespaces {
		namespace = metav1.NamespaceAll
	}
	catalog, err := answers.Kinds()
	if err != nil {
		return nil, nil, "", err
	}
	config, err := from.restConfig()
	if err != nil {
		return nil, nil, "", err
	}
	objects, err := connect.NewObjects(config, catalog)
	return answers, objects, namespace, err
}
