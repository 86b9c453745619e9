package session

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

type directive = cobra.ShellCompDirective

// CompleteFlag says how a flag's value is completed.
func CompleteFlag(command *cobra.Command, name string, complete cobra.CompletionFunc) {
	utilruntime.Must(command.RegisterFlagCompletionFunc(name, complete))
}

// Choices completes a flag that has a few fixed values.
func Choices(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// offer returns the choices that start with typed, each once and in order.
func offer(choices []string, typed string) ([]string, directive) {
	choices = slices.DeleteFunc(choices, func(choice string) bool {
		return choice == "" || !strings.HasPrefix(choice, typed) || strings.ContainsFunc(choice, unicode.IsControl)
	})
	slices.Sort(choices)
	return slices.Compact(choices), cobra.ShellCompDirectiveNoFileComp
}

// Completion is best effort: where a question fails, it offers nothing.

func (s *Session) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, directive) {
	config, _ := s.config.ToRawKubeConfigLoader().RawConfig()
	return offer(slices.Collect(maps.Keys(config.Contexts)), typed)
}

func (s *Session) completeNamespaces(command *cobra.Command, _ []string, typed string) ([]string, directive) {
	var names []string
	if offline, _ := command.Flags().GetBool("offline"); offline {
		return offer(nil, typed)
	}
	if answers, err := s.Connect(); err == nil {
		views, _ := answers.Bindings(command.Context(), connect.Filter{})
		for i := range views {
			names = append(names, views[i].Namespace)
		}
	}
	return offer(names, typed)
}

// inView returns the views that a command could be asked about.
func (from *Source) inView(command *cobra.Command) (*connect.Client, []prism.EffectiveBinding, []prism.PolicyMatch) {
	if slices.Contains(from.Paths, files.Stdin) {
		return nil, nil, nil
	}
	answers, namespace, err := from.Open(command.Context())
	if err != nil {
		return nil, nil, nil
	}
	bindings, _ := answers.Bindings(command.Context(), connect.Filter{Namespace: namespace})
	matches, _ := answers.Matches(command.Context(), connect.Filter{Namespace: namespace})
	return answers, bindings, matches
}

// CompleteClusters offers the clusters that the objects in view go to.
func (from *Source) CompleteClusters(command *cobra.Command, _ []string, typed string) ([]string, directive) {
	var names []string
	_, bindings, _ := from.inView(command)
	for i := range bindings {
		for _, cluster := range bindings[i].Status.Clusters {
			names = append(names, cluster.Name)
		}
	}
	return offer(names, typed)
}

// CompleteTargets offers the objects and policies in view.
func (from *Source) CompleteTargets(command *cobra.Command, _ []string, typed string) ([]string, directive) {
	answers, bindings, matches := from.inView(command)
	if answers == nil {
		return offer(nil, typed)
	}
	var keys []model.Key
	for i := range bindings {
		keys = append(keys, model.KeyFor(bindings[i].Spec.Resource))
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
