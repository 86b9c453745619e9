// Command browser runs the page's tests, which are in web/tests, against a local control plane.
//
// It starts Karmada and Prism, then runs its arguments as a command with KUBECONFIG set and bin/ on PATH.
// SIGUSR1, sent to the process in RUNNER_PID, restarts Prism.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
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
	restart := make(chan os.Signal, 1)
	signal.Notify(restart, syscall.SIGUSR1)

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
	prism, err := plane.Switch(ctx, controlplane.Setup{Prism: controlplane.PrismOptions{Flags: []string{"--events=actions,findings"}}})
	if err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+plane.Karmada.Kubeconfig,
		"RUNNER_PID="+strconv.Itoa(os.Getpid()),
		"PATH="+filepath.Join(plane.Root, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"),
	)
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	for {
		select {
		case err := <-done:
			return err
		case <-restart:
			if err := prism.Restart(ctx); err != nil {
				return err
			}
		}
	}
}
