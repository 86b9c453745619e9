package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/doctor"
)

func newDoctor(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that Prism is installed rightly, and describes this Karmada",
		Long: `Check Prism's APIService, certificates and rights, Karmada's version, Prism's
settings against the evidence, and which controllers run. With --host-kubeconfig,
the settings are also held against Karmada's Deployments.
Exits 1 if a check fails, and 2 if none fails but one could not be made.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d, output := &doctor.Doctor{}, addFormat(command)
	command.Flags().StringVar(&d.ServerUser, "server-user", "", "The user that the server acts as, if it is not its ServiceAccount.")
	command.Flags().DurationVar(&d.SettleTime, "settle-time", 10*time.Second, "How long controllers get to make a write that is due.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := s.equip(command.Context(), d); err != nil {
			return err
		}
		checks := d.Run(command.Context())
		if !output.printData(s.out, map[string]any{"checks": checks}) {
			s.out.Checks(checks)
		}
		has := func(outcome doctor.Outcome) bool {
			return slices.ContainsFunc(checks, func(c doctor.Check) bool { return c.Outcome == outcome })
		}
		switch {
		case has(doctor.Failed):
			return errFlagged
		case has(doctor.Unknown):
			return errors.New("some checks could not be made")
		}
		return nil
	}
	return command
}

// equip gives the doctor its clients.
func (s *session) equip(ctx context.Context, d *doctor.Doctor) error {
	config, err := s.restConfig()
	if err != nil {
		return err
	}
	var errKube, errDynamic, errHost error
	d.Kube, errKube = kubernetes.NewForConfig(config)
	d.Dynamic, errDynamic = dynamic.NewForConfig(config)
	d.Deployed, errHost = s.host.Read(ctx)
	if err := errors.Join(errKube, errDynamic, errHost); err != nil {
		return err
	}
	if _, err := d.Kube.Discovery().ServerVersion(); err != nil {
		return fmt.Errorf("cannot reach the Karmada API server: %w", err)
	}
	bounded := rest.CopyConfig(config)
	bounded.Timeout = cmp.Or(config.Timeout, time.Minute)
	// The checks say all that its warnings would.
	served, err := connect.Connect(bounded, func(string) {})
	if err == nil {
		d.Served = served
	}
	d.ServedErr = err
	d.Direct = func() (doctor.Answers, error) { return s.connectDirectly(config, connect.NewSettings()) }
	return nil
}
