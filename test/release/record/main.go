// Command record saves what the checkout in the working directory stores and offers, as a release's fixtures.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/test/controlplane"
	"github.com/karmada-prism/prism/test/release"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: record NEW-FOLDER")
	}
	if err := record(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

type recorder struct {
	release.Server
	checkout release.Checkout
	dir      string
}

func record(ctx context.Context, dir string) error {
	scene, err := fs.Sub(release.Scene, "scene")
	if err != nil {
		return err
	}
	// This fails on a file that exists, so a release's fixtures are never written twice.
	if err := os.CopyFS(dir, scene); err != nil {
		return err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{Members: 2, NoFsync: true})
	if err != nil {
		return err
	}
	defer plane.Stop(false)
	r := &recorder{Server: release.Server{Plane: plane}, checkout: release.Checkout(plane.Root), dir: dir}
	for _, step := range []func(context.Context) error{r.start, r.lists, r.cleanups, r.snapshot, r.secret, r.commands} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// start has cleanups begin at once, and never finish.
func (r *recorder) start(ctx context.Context) error {
	return r.Start(ctx, "--cleanup-grace-period=0", "--settle-time=1h")
}

func (r *recorder) lists(ctx context.Context) error {
	for _, list := range []func(context.Context) (release.Lists, error){r.checkout.Lists, r.Lists} {
		lists, err := list(ctx)
		if err != nil {
			return err
		}
		for name, lines := range lists {
			slices.Sort(lines)
			if err := r.write("lists/"+name+".txt", strings.Join(slices.Compact(lines), "\n")+"\n"); err != nil {
				return err
			}
		}
	}
	return nil
}

// cleanups leaves one binding in mid-cleanup, and one in the grace period after its policy's deletion.
func (r *recorder) cleanups(ctx context.Context) error {
	const narrow = `[{"op":"replace","path":"/spec/resourceSelectors/0/name","value":"nothing"}]`
	kubectl := r.Plane.Karmada.Kubectl
	if _, err := kubectl(ctx, "patch", "pp/narrowed", "-n", "shop", "--type=json", "-p", narrow); err != nil {
		return err
	}
	if err := r.AwaitAnnotation(ctx, "rb/leaving-configmap", "cleanup"); err != nil {
		return err
	}
	flags := []string{"--cleanup-grace-period=1h", "--settle-time=1h", "--wildcard-namespaces=kube-system"}
	if err := r.Prism.RestartWith(ctx, controlplane.PrismOptions{Mode: controlplane.Assist, Flags: flags}); err != nil {
		return err
	}
	if _, err := kubectl(ctx, "delete", "pp/deleted", "-n", "shop"); err != nil {
		return err
	}
	if err := r.AwaitAnnotation(ctx, "rb/abandoned-configmap", "policy-deleted"); err != nil {
		return err
	}
	_, err := r.Plane.WaitForIdleControllers(ctx)
	return err
}

// snapshot keeps the scene's documents as they were written. The rest are Kubernetes' and Karmada's own.
func (r *recorder) snapshot(ctx context.Context) error {
	out, err := r.Plane.Karmada.Kubectl(ctx, "prism", "snapshot")
	if err != nil {
		return err
	}
	const separator = "\n---\n"
	documents := slices.DeleteFunc(strings.Split(out, separator), func(document string) bool {
		return !strings.Contains(document, "shop") &&
			!strings.Contains(document, "\nkind: Snapshot\n") && !strings.Contains(document, "\nkind: Cluster\n")
	})
	return r.write("snapshot.yaml", strings.Join(documents, separator)+"\n")
}

func (r *recorder) secret(ctx context.Context) error {
	out, err := r.Plane.Karmada.Kubectl(ctx, "get", "secret/karmada-prism-certs", "-n", "karmada-system", "-o", "json")
	if err != nil {
		return err
	}
	return r.write("throwaway-certificates.json", out)
}

func (r *recorder) commands(ctx context.Context) error {
	for name, c := range commands {
		outcome, err := r.checkout.Run(ctx, r.dir, c.line)
		if err != nil {
			return err
		}
		if c.live != "" {
			outcome, err = r.checkout.Run(ctx, r.dir, c.live+" --kubeconfig="+r.Plane.Karmada.Kubeconfig)
			outcome.Command = c.line
		}
		data, encodingErr := json.MarshalIndent(outcome, "", " ")
		if err := errors.Join(err, encodingErr); err != nil {
			return err
		}
		if outcome.Output == nil && strings.Contains(c.line, "-o json") {
			return fmt.Errorf("%s printed no JSON: %s", c.line, outcome.Stderr)
		}
		if err := r.write("commands/"+name+".json", string(data)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func (r *recorder) write(name, content string) error {
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
