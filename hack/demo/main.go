// Demo runs Karmada, two member clusters and Prism with the examples, until it is interrupted.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/test/controlplane"
)

const suggestions = `
The demo is up. In another terminal:

  export KUBECONFIG=%s PATH=%s:"$PATH"

  kubectl -n shop get eb deployment.apps:storefront -o yaml   # who won, who lost, and why
  kubectl -n shop get eb deployment.apps:storefront --subresource manifests -o yaml
  kubectl -n shop get eb deployment.apps:checkout             # a broken policy
  kubectl get eb,ceb -A -l bundle=monitoring                  # a bundle selected by one label
  kubectl --context member2 -n shop get deployments -o wide   # what arrived
  kubectl prism wait -n shop deploy/storefront                # a healthy application
  kubectl prism explain -n warehouse deploy/invoices          # one that crashes
  kubectl prism wait -n warehouse deploy/stock                # a rollout, which takes a minute
  kubectl -n warehouse rollout restart deploy/stock           # and another
  kubectl prism drift -n shop                                 # the members against their manifests
  kubectl prism drill --each                                  # what if a cluster is lost?
  kubectl -n shop delete pp storefront --dry-run=server       # a warning from kubectl itself
  kubectl prism --help

The web page is at %s
Logs are in %s
Ctrl-C stops everything.
`

//go:embed health.yaml
var healthExamples string

func main() {
	mode := flag.String("mode", controlplane.Assist, "Prism's reconcile mode: observe, assist or full")
	flag.Parse()
	rest.SetDefaultWarningHandler(rest.NoWarnings{})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *mode)
	interrupted := ctx.Err() != nil
	stop()
	if !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nStopped.")
}

// run returns only when something fails or the context ends.
func run(ctx context.Context, mode string) error {
	fmt.Println("Starting Karmada and two member clusters on loopback")
	plane, err := controlplane.Start(ctx, controlplane.Options{Members: 2, NoFsync: true})
	if err != nil {
		return err
	}
	defer func() { plane.Stop(ctx.Err() == nil) }()

	if err := plane.StartPods(ctx); err != nil {
		return err
	}
	if err := plane.OpenProxy(ctx); err != nil {
		return err
	}

	if err := plane.InstallInterpreters(ctx); err != nil {
		return err
	}
	fmt.Printf("Starting Prism with --reconcile=%s\n", mode)
	options := controlplane.PrismOptions{Mode: mode, Flags: []string{"--admission=warn"}}
	prism, err := plane.Switch(ctx, controlplane.Setup{Prism: options})
	if err != nil {
		return err
	}
	if err := showExamples(ctx, plane, mode); err != nil {
		return err
	}
	webhook, err := controlplane.AdmissionManifest()
	if err != nil {
		return err
	}
	if err := plane.Karmada.Apply(ctx, "", webhook); err != nil {
		return err
	}
	page, err := startPage(ctx, plane)
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(plane.Dir, "kubeconfig")
	if err := plane.WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	fmt.Printf(suggestions, shellQuote(kubeconfig), shellQuote(filepath.Join(plane.Root, "bin")), page, plane.Dir)

	if err := wait.PollUntilContextCancel(ctx, time.Second, false, func(context.Context) (bool, error) { return !prism.Running(), nil }); err != nil {
		return err
	}
	return fmt.Errorf("%s ended; see %s", prism.Name, prism.LogPath())
}

func showExamples(ctx context.Context, plane *controlplane.ControlPlane, mode string) error {
	fmt.Println("Applying artifacts/examples")
	examples, err := plane.Examples()
	if err != nil {
		return err
	}
	if err := plane.ApplyPoliciesFirst(ctx, "default", examples+"\n---\n"+healthExamples); err != nil {
		return err
	}
	awaited := []string{"eb/deployment.apps:storefront", "eb/configmap:storefront-settings"}
	if mode != controlplane.Observe {
		awaited = append(awaited, "eb/serviceaccount:metrics-agent")
	}
	for _, view := range awaited {
		// kubectl heeds only the last --for, and a condition fails on a view that is not there yet.
		for _, event := range []string{"create", "condition=Applied"} {
			if _, err := plane.Karmada.Kubectl(ctx, "wait", "--namespace=shop", "--timeout=2m", "--for="+event, view); err != nil {
				return err
			}
		}
	}
	if err := beginRollout(ctx, plane); err != nil {
		return err
	}
	args := []string{"get", "effectivebindings,policymatches", "-A"}
	tables, err := plane.Karmada.Kubectl(ctx, args...)
	if err == nil {
		fmt.Printf("\n$ kubectl %s\n%s", strings.Join(args, " "), tables)
	}
	return err
}

// beginRollout lets a Deployment get healthy, and then gives it an image that is slow to start.
func beginRollout(ctx context.Context, plane *controlplane.ControlPlane) error {
	const namespace = "--namespace=warehouse"
	if out, err := plane.Karmada.Kubectl(ctx, "prism", "wait", namespace, "deploy/stock", "--timeout=2m"); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	_, err := plane.Karmada.Kubectl(ctx, "set", "image", namespace, "deploy/stock", "api="+controlplane.SlowImage)
	return err
}

var pageAddress = regexp.MustCompile(`(http://\S+)\s`)

// startPage runs `kubectl prism ui`, and returns the address that it prints.
func startPage(ctx context.Context, plane *controlplane.ControlPlane) (string, error) {
	ui, err := plane.Run(ctx, "kubectl-prism-ui", plane.Program("kubectl-prism"), "ui", "--port=0", "--kubeconfig="+plane.Karmada.Kubeconfig)
	if err != nil {
		return "", err
	}
	var match []string
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		match = pageAddress.FindStringSubmatch(ui.Log())
		return match != nil || !ui.Running(), nil
	})
	if err != nil || !ui.Running() {
		return "", fmt.Errorf("kubectl prism ui gave no address: %s", ui.Log())
	}
	return match[1], nil
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
