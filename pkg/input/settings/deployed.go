package settings

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/rest"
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

	// values are those of its flags that are Karmada's settings, by name.
	values      map[string]string
	gates       karmada.NamedGates
	controllers karmada.Controllers
}

// Config returns nil if no host kubeconfig is given.
func (h Host) Config() (*rest.Config, error) {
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
	return config, nil
}

// Read finds the controller manager's Deployment. It returns nil if no host kubeconfig is given.
func (h Host) Read(ctx context.Context) (*Deployed, error) {
	config, err := h.Config()
	if config == nil {
		return nil, err
	}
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
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	var parsed karmada.Flags
	parsed.AddFlags(flags)
	if err := flags.Parse(words); err != nil {
		return nil, fmt.Errorf("the command of Deployment %s: %w", name, err)
	}
	gates, err := karmada.ParseGates(parsed.Gates...)
	if err != nil {
		return nil, fmt.Errorf("the command of Deployment %s: %w", name, err)
	}
	return &Deployed{Name: name, values: karmada.GivenValues(flags), gates: gates, controllers: parsed.Controllers}, nil
}

// RunsBinding reports whether Karmada's binding controller is on.
func (d *Deployed) RunsBinding() bool { return d.controllers.Runs(karmada.BindingController) }

// flags returns the controller manager's settings. A flag that it lacks is known to have its default.
func (d *Deployed) flags() map[string]string {
	flags := karmada.DefaultValues()
	delete(flags, karmada.VersionFlag)
	delete(flags, karmada.WildcardNamespacesFlag)
	maps.Copy(flags, d.values)
	return forPrism(flags, false)
}

// tells reports whether there is a Deployment, and it has the value of a gate that Prism should follow.
// PropagateDeps is switched off along with the binding controller, to make room for full mode.
func (d *Deployed) tells(gate karmada.Gate) bool {
	return d != nil && (gate != karmada.PropagateDeps || d.RunsBinding())
}

// Value returns what the Deployment says of one setting on a version, if it says anything.
func (d *Deployed) Value(version karmada.Version, name string) (value string, stated bool) {
	f := &Finder{Deployed: d}
	all := f.statedFlags()
	f.stateGates(all, version)
	if v := all[name]; v != nil && v.Source == prism.SourceDeployment {
		return v.Value, true
	}
	return "", false
}
