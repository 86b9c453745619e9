package settings

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/clientcmd"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
)

// Host says how to reach the cluster that Karmada runs in.
type Host struct{ Kubeconfig, Context, Namespace string }

// AddFlags registers the flags and sets h to their defaults.
func (h *Host) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&h.Kubeconfig, "host-kubeconfig", "",
		"The kubeconfig of the cluster that Karmada runs in. With it, the settings are read from Karmada's Deployments.")
	flags.StringVar(&h.Context, "host-context", "", "The context in --host-kubeconfig.")
	flags.StringVar(&h.Namespace, "host-namespace", names.NamespaceKarmadaSystem, "The namespace of Karmada's Deployments there.")
}

// Deployed is how Karmada's controller manager is started.
type Deployed struct {
	// Name is that of its Deployment, with the namespace.
	Name string
	// Values are those of its flags that are Karmada's settings, by name.
	Values      map[string]string
	Controllers []string
}

// Read finds the controller manager's Deployment. It returns nil if no host kubeconfig is given.
func (h Host) Read(ctx context.Context) (*Deployed, error) {
	if h.Kubeconfig == "" {
		return nil, nil
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
		&clientcmd.ClientConfigLoadingRules{ExplicitPath: h.Kubeconfig}, &clientcmd.ConfigOverrides{CurrentContext: h.Context},
	).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("--host-kubeconfig: %w", err)
	}
	config.Timeout = 10 * time.Second
	client, err := appsv1client.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("--host-kubeconfig: %w", err)
	}
	list, err := client.Deployments(h.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading Karmada's Deployments in the host cluster: %w", err)
	}
	return deployedAmong(list.Items, h.Namespace)
}

// deployedAmong goes by the program, as each installer names the Deployment differently.
func deployedAmong(deployments []appsv1.Deployment, namespace string) (*Deployed, error) {
	var found []*Deployed
	for i := range deployments {
		for _, container := range deployments[i].Spec.Template.Spec.Containers {
			words := slices.Concat(container.Command, container.Args)
			if len(words) == 0 || path.Base(words[0]) != names.KarmadaControllerManagerComponentName {
				continue
			}
			deployed, err := parseCommand(namespace+"/"+deployments[i].Name, words[1:])
			if err != nil {
				return nil, err
			}
			found = append(found, deployed)
		}
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%d Deployments in the host's namespace %s run %s, and there must be one; see --host-namespace",
			len(found), namespace, names.KarmadaControllerManagerComponentName)
	}
	return found[0], nil
}

func parseCommand(name string, words []string) (*Deployed, error) {
	deployed := &Deployed{Name: name}
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	new(karmada.Flags).AddFlags(flags)
	flags.StringSliceVar(&deployed.Controllers, "controllers", []string{"*"}, "")
	if err := flags.Parse(words); err != nil {
		return nil, fmt.Errorf("the command of Deployment %s: %w", name, err)
	}
	deployed.Values = karmada.GivenValues(flags)
	return deployed, nil
}

// RunsBinding reports whether Karmada's binding controller is on.
func (d *Deployed) RunsBinding() bool {
	return slices.Contains(d.Controllers, "binding") ||
		slices.Contains(d.Controllers, "*") && !slices.Contains(d.Controllers, "-binding")
}

// flags returns the controller manager's settings. A flag that it lacks is known to have its default.
func (d *Deployed) flags() map[string]string {
	flags := map[string]string{
		karmada.EvictionFlag: "false", karmada.SkippedAPIsFlag: "",
		karmada.SkippedNamespacesFlag: strings.Join(karmada.DefaultFlags().SkippedNamespaces, ","),
	}
	maps.Copy(flags, d.Values)
	gates := karmada.NamedGates(flags[karmada.GatesFlag])
	for _, gate := range karmada.RelevantGates {
		gates[gate] = gates.Enabled(gate)
	}
	// What was switched off to make room for full mode says nothing of what Prism should do.
	if !d.RunsBinding() {
		delete(gates, karmada.PropagateDeps)
		if flags[karmada.SkippedNamespacesFlag] == ".*" {
			delete(flags, karmada.SkippedNamespacesFlag)
		}
	}
	var entries []string
	for gate, enabled := range gates {
		entries = append(entries, fmt.Sprintf("%s=%t", gate, enabled))
	}
	flags[karmada.GatesFlag] = strings.Join(entries, ",")
	return flags
}

// Value returns what the Deployment says of one setting, if it says anything.
func (d *Deployed) Value(name string) (value string, stated bool) {
	setting := (&Finder{Deployed: d}).stated()[name]
	if setting == nil || setting.Source != prism.SourceDeployment {
		return "", false
	}
	return setting.Value, true
}
