// Conformance runs specs of Karmada's own e2e suite on the local control plane, with or without Prism.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/karmada-prism/prism/test/controlplane"
)

const stock = "stock"

// preemption is the one gate beyond the defaults that these specs need.
const preemption = "--feature-gates=PropagationPolicyPreemption=true"

type options struct {
	mode           string
	files          []string
	focus          string
	procs          int
	starveDetector bool
	prismFlags     []string
	ginkgoFlags    []string
}

func main() {
	var o options
	pflag.StringVar(&o.mode, "mode", stock, "stock for Karmada alone, or Prism's mode: observe, assist or full")
	pflag.StringSliceVar(&o.files, "files",
		[]string{"propagationpolicy", "clusterpropagationpolicy", "overridepolicy", "dependenciesdistributor", "lazy_activation_policy"},
		"files of Karmada's test/e2e/suites/base to run, without _test.go")
	pflag.StringVar(&o.focus, "focus", "", "run only the specs that match this regular expression")
	pflag.IntVar(&o.procs, "procs", 6, "specs to run at once")
	pflag.BoolVar(&o.starveDetector, "starve-detector", false, "in mode full, keep stock's detector from seeing templates")
	pflag.StringArrayVar(&o.prismFlags, "prism-flag", nil, "an extra flag for karmada-prism; repeatable")
	pflag.StringArrayVar(&o.ginkgoFlags, "ginkgo-flag", nil, "an extra flag for ginkgo; repeatable")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) (err error) {
	modes := []string{stock, controlplane.Observe, controlplane.Assist, controlplane.Full}
	if !slices.Contains(modes, o.mode) {
		return fmt.Errorf("the mode %q is not one of %s", o.mode, strings.Join(modes, ", "))
	}
	if o.starveDetector && o.mode != controlplane.Full {
		return errors.New("--starve-detector needs the mode full")
	}
	fmt.Printf("Starting Karmada and three member clusters (%s)\n", o.mode)
	plane, err := controlplane.Start(ctx, controlplane.Options{
		Members: 3, NoFsync: true, Flags: map[string][]string{controlplane.ControllerManager: {preemption}},
		// Some specs wait for a member to report a workload's status.
		MemberControllers: []string{"deployment", "job"},
	})
	if err != nil {
		return err
	}
	defer func() {
		keepLogs := err != nil && ctx.Err() == nil
		plane.Stop(keepLogs)
		if keepLogs {
			err = fmt.Errorf("%w (logs are in %s)", err, plane.Dir)
		}
	}()
	if o.mode == stock {
		return o.runSpecs(ctx, plane)
	}

	flags := append([]string{preemption}, o.prismFlags...)
	if o.mode == controlplane.Full {
		flags = append([]string{"--events=actions,karmada"}, flags...) // many specs wait for stock's Events
	}
	prism, err := plane.Switch(ctx, controlplane.Setup{
		Prism: controlplane.PrismOptions{Mode: o.mode, Flags: flags}, StarveDetector: o.starveDetector,
	})
	if err != nil {
		return err
	}
	err = o.runSpecs(ctx, plane)
	if !prism.Running() {
		err = errors.Join(err, fmt.Errorf("%s ended during the run", prism.Name))
	}
	return err
}

func (o options) runSpecs(ctx context.Context, plane *controlplane.ControlPlane) error {
	kubeconfig := filepath.Join(plane.Dir, "kubeconfig")
	if err := plane.WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	args := []string{fmt.Sprintf("--procs=%d", o.procs), "--fail-on-empty", "--timeout=2h"}
	for _, name := range o.files {
		file := name + "_test.go"
		if _, err := os.Stat(filepath.Join(plane.KarmadaModule, "test", "e2e", "suites", "base", file)); err != nil {
			return fmt.Errorf("--files: %w", err)
		}
		args = append(args, "--focus-file=/"+file)
	}
	if o.focus != "" {
		args = append(args, "--focus="+o.focus)
	}
	cmd := exec.CommandContext(ctx, plane.Program("ginkgo"), slices.Concat(args, o.ginkgoFlags, []string{
		plane.Program("karmada-e2e.test"), "--",
		"--host-context=" + controlplane.KarmadaAPIServer, "--karmada-context=" + controlplane.KarmadaAPIServer, "--poll-interval=1s",
	})...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+kubeconfig)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// Ginkgo has to end its workers itself.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Minute
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("ginkgo: %w", err)
	}
	return nil
}
