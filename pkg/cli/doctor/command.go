// Package doctor checks that Prism is installed rightly, and that it describes the Karmada that it runs on.
package doctor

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
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/cli/session"
)

// NewCommand returns `kubectl prism doctor`.
func NewCommand(s *session.Session) *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check that Prism is installed rightly, and describes this Karmada",
		Long: `Check Prism's APIService, certificates and rights, Karmada's version, Prism's
settings against the evidence, which controllers run, the customizations for
rollout status, and that Argo CD leaves Prism's API alone. With --host-kubeconfig,
Karmada's Deployments and Argo CD's settings are read there too.
Exits 1 if a check fails, and 2 if none fails but one could not be made.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	d, output := &doctor{}, session.AddFormat(command)
	command.Flags().StringVar(&d.ServerUser, "server-user", "", "The user that the server acts as, if it is not its ServiceAccount.")
	command.Flags().DurationVar(&d.SettleTime, "settle-time", 10*time.Second, "How long controllers get to make a write that is due.")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := d.equip(command.Context(), s); err != nil {
			return err
		}
		checks := d.run(command.Context())
		if !output.PrintData(s.Out, map[string]any{"checks": checks}) {
			Print(s.Out, checks)
		}
		has := func(outcome Outcome) bool {
			return slices.ContainsFunc(checks, func(c Check) bool { return c.Outcome == outcome })
		}
		switch {
		case has(Failed):
			return session.ErrFlagged
		case has(Unknown):
			return errors.New("some checks could not be made")
		}
		return nil
	}
	return command
}

// equip gives the doctor its clients.
func (d *doctor) equip(ctx context.Context, s *session.Session) error {
	config, err := s.RESTConfig()
	if err != nil {
		return err
	}
	var errKube, errDynamic, errMetadata, errHost error
	d.Kube, errKube = kubernetes.NewForConfig(config)
	d.Dynamic, errDynamic = dynamic.NewForConfig(config)
	d.Metadata, errMetadata = metadata.NewForConfig(config)
	d.Deployed, errHost = s.Host.Read(ctx)
	if err := errors.Join(errKube, errDynamic, errMetadata, errHost); err != nil {
		return err
	}
	if host, _ := s.Host.Config(); host != nil { // Read has checked it.
		if d.Host, err = kubernetes.NewForConfig(host); err != nil {
			return err
		}
	}
	if _, err := d.Kube.Discovery().ServerVersion(); err != nil {
		return fmt.Errorf("cannot reach the Karmada API server: %w", err)
	}
	bounded := rest.CopyConfig(config)
	bounded.Timeout = cmp.Or(config.Timeout, time.Minute)
	// The checks say all that its warnings would.
	d.Served, d.ServedErr = connect.Connect(bounded, func(string) {})
	d.Direct = func() (*connect.Client, error) { return s.ConnectDirectly(config, connect.NewFlags()) }
	return nil
}

// Print writes each of the doctor's checks, with the fix of each failure and hint.
func Print(p *display.Printer, checks []Check) {
	marks := map[Outcome]display.Span{
		Passed: display.Green("✓ "), Failed: display.Red("✗ "), Unknown: display.Yellow("? "), Hint: display.Dim("· "),
	}
	for _, c := range checks {
		p.Wrapped("", "  ", marks[c.Outcome], display.Bold(c.Name+": "), display.Plain(c.Message))
		if c.Fix != "" {
			p.Wrapped("  ", "  ", display.Bold("Fix: "), display.Plain(c.Fix))
		}
	}
}
