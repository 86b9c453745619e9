package cli

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
)

func completeFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	utilruntime.Must(command.RegisterFlagCompletionFunc(name, complete))
}

// offer returns the choices that start with typed, each once and in order.
func offer(choices []string, typed string) ([]string, cobra.ShellCompDirective) {
	choices = slices.DeleteFunc(choices, func(choice string) bool {
		return choice == "" || !strings.HasPrefix(choice, typed) || strings.ContainsFunc(choice, unicode.IsControl)
	})
	slices.Sort(choices)
	return slices.Compact(choices), cobra.ShellCompDirectiveNoFileComp
}

// Completion is best effort: where a question fails, it offers nothing.

func (s *session) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := s.config.ToRawKubeConfigLoader().RawConfig()
	return offer(slices.Collect(maps.Keys(config.Contexts)), typed)
}

func (s *session) completeNamespaces(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if offline, _ := command.Flags().GetBool("offline"); offline {
		return offer(nil, typed)
	}
	if live, err := s.live(); err == nil {
		views, _ := live.Bindings(command.Context(), connect.Filter{})
		for i := range views {
			names = append(names, views[i].Namespace)
		}
	}
	return offer(names, typed)
}

// inView returns the views that a command could be asked about.
func (from *source) inView(command *cobra.Command) (connect.Backend, []prism.EffectiveBinding, []prism.PolicyMatch) {
	if slices.Contains(from.paths, files.Stdin) {
		return nil, nil, nil
	}
	answers, namespace, err := from.open(command.Context())
	if err != nil {
		return nil, nil, nil
	}
	bindings, _ := answers.Bindings(command.Context(), connect.Filter{Namespace: namespace})
	matches, _ := answers.Matches(command.Context(), connect.Filter{Namespace: namespace})
	return answers, bindings, matches
}

func (from *source) completeClusters(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	_, bindings, _ := from.inView(command)
	for i := range bindings {
		for _, cluster := range bindings[i].Status.Clusters {
			names = append(names, cluster.Name)
		}
	}
	return offer(names, typed)
}

func (from *source) completeTargets(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	answers, bindings, matches := from.inView(command)
	if answers == nil {
		return offer(nil, typed)
	}
	var keys []model.Key
	for i := range bindings {
		keys = append(keys, keyOf(bindings[i].Spec.Resource))
	}
	for i := range matches {
		keys = append(keys, model.PolicyKey(matches[i].Spec.Policy))
	}
	// Keep the user's own spelling of the type, such as deploy.
	spelling, _, hasType := strings.Cut(typed, "/")
	var spelt kinds.Kind
	if catalog, err := answers.Kinds(); err == nil && hasType {
		spelt, _ = catalog.Find(spelling)
	}
	var choices []string
	for _, key := range keys {
		if key.GroupKind() == spelt.GroupKind() {
			choices = append(choices, spelling+"/"+key.Name)
		} else {
			choices = append(choices, strings.Replace(key.ViewName(), ":", "/", 1))
		}
	}
	return offer(choices, typed)
}
