// Command browser runs the page's tests, which are in web/tests, against a local control plane.
//
// It starts Karmada and Prism, then runs its arguments as a command with KUBECONFIG set and bin/ on PATH.
// A POST to FAULTS_URL/NAME causes or ends one of the faults in faults.go.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/karmada-prism/prism/test/controlplane"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(command []string) (err error) {
	if len(command) == 0 {
		return errors.New("usage: browser COMMAND [ARGUMENT...]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	plane, err := controlplane.Start(ctx, controlplane.Options{Members: 2, PullClusters: 1, NoFsync: true})
	if err != nil {
		return err
	}
	defer func() {
		failed := err != nil && ctx.Err() == nil
		plane.Stop(failed)
		if failed {
			err = fmt.Errorf("%w; the control plane's logs are in %s", err, plane.Dir)
		}
	}()
	faults, err := startPrismWithFaults(ctx, plane)
	if err != nil {
		return err
	}
	control := httptest.NewServer(faults)
	defer control.Close()

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+plane.Karmada.Kubeconfig,
		"FAULTS_URL="+control.URL,
		"PATH="+filepath.Join(plane.Root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
	)
	return cmd.Run()
}
