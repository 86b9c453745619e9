// Package install puts Prism into the Karmada API server, keeps it current there, and takes it out again. The
// Helm chart runs it, because Helm itself reaches only the host cluster.
package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	genericapiserver "k8s.io/apiserver/pkg/server"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// NewCommand returns `karmada-prism registration`.
func NewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:                   "registration prepare|complete|maintain|remove",
		Short:                 "Register Prism in the Karmada API server, for the Helm chart",
		Args:                  cobra.NoArgs,
		DisableFlagsInUseLine: true,
		RunE:                  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(
		newHook("prepare", "Grant Prism's rights, and store its kubeconfigs in the host cluster", (*installation).prepare),
		newHook("complete", "Wait for Prism's pods, drop unneeded rights, and register the API", (*installation).complete),
		newHook("remove", "Delete the APIService, then Prism's rights, state and kubeconfigs", (*installation).remove),
		newMaintain(),
	)
	return command
}

func newHook(name, summary string, step func(*installation, context.Context) error) *cobra.Command {
	var (
		i                              installation
		kubeconfig, namespace, release string
	)
	command := &cobra.Command{
		Use:          name + " --kubeconfig=FILE",
		Short:        summary,
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(*cobra.Command, []string) (err error) {
			if !slices.Contains([]prism.Mode{prism.ModeObserve, prism.ModeAssist, prism.ModeFull}, prism.Mode(i.setup.mode)) {
				return fmt.Errorf("--reconcile: %q is not one of observe, assist, full", i.setup.mode)
			}
			if i.karmada, err = newKarmadaServer(kubeconfig); err != nil {
				return err
			}
			if i.host, err = newHostCluster(namespace, release); err != nil {
				return err
			}
			return step(&i, genericapiserver.SetupSignalContext())
		},
	}
	flags := command.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "An administrator's kubeconfig of the Karmada API server. Required.")
	flags.StringVar(&namespace, "host-namespace", systemNamespace, "The namespace of Prism's pods in the host cluster.")
	flags.StringVar(&release, "name", appName, "The name of Prism's Deployment, and the prefix of its Secrets.")
	flags.StringVar(&i.setup.serviceHost, "service-host", appName+"."+systemNamespace+".svc",
		"The DNS name at which the Karmada API server reaches Prism.")
	flags.StringVar(&i.setup.mode, "reconcile", string(prism.ModeObserve), "The server's flag of this name.")
	flags.StringSliceVar(&i.setup.jobs, "reconcile-jobs", nil, "The server's flag of this name.")
	flags.StringSliceVar(&i.setup.events, "events", nil, "The server's flag of this name.")
	flags.BoolVar(&i.setup.suppliedCertificate, "supplied-certificate", false, "The server has --tls-cert-file.")
	flags.BoolVar(&i.setup.admission, "admission", false, "Register the admission webhook.")
	flags.BoolVar(&i.setup.scraper, "scraper", false, "Store a token for scraping the metrics.")
	flags.BoolVar(&i.dashboard, "dashboard", false, "Store a kubeconfig without credentials for the dashboard gateway.")
	flags.BoolVar(&i.rolloutStatus, "rollout-status", false, "Install the customizations that carry members' rollout status.")
	flags.DurationVar(&i.answerTimeout, "answer-timeout", time.Minute,
		"How long a new APIService may take to answer before it is deleted again.")
	return command
}

func newMaintain() *cobra.Command {
	var kubeconfig, caFile, release string
	command := &cobra.Command{
		Use:          "maintain --kubeconfig=FILE",
		Short:        "Keep Prism's tokens, the API groups in its roles and a supplied authority current",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(*cobra.Command, []string) (err error) {
			var i installation
			if i.karmada, err = newKarmadaServer(kubeconfig); err != nil {
				return err
			}
			namespace, err := ownNamespace()
			if err != nil {
				return err
			}
			if i.host, err = newHostCluster(namespace, release); err != nil {
				return err
			}
			return i.maintain(genericapiserver.SetupSignalContext(), kubeconfig, caFile)
		},
	}
	flags := command.Flags()
	flags.StringVar(&kubeconfig, "kubeconfig", "", "An administrator's kubeconfig of the Karmada API server. Required.")
	flags.StringVar(&release, "name", appName, "The name of Prism's Deployment, and the prefix of its Secrets.")
	flags.StringVar(&caFile, "ca-file", "", "The authority of a supplied certificate. It is read again as it changes.")
	return command
}
