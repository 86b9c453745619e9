// Command record saves what the checkout in the working directory stores and offers, as a release's fixtures.
package main

import (
	"context"
	"encoding/json"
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
	r := &recorder{dir: dir}
	if err := r.onPlane(ctx, 2,
		r.start, r.lists, r.cleanups, r.reschedule, r.snapshot, r.secret, r.commands, r.golden); err != nil {
		return err
	}
	// On the same control plane, the cleanups that the snapshot caught halfway would end up in the ConfigMaps.
	return r.onPlane(ctx, 1, r.depot)
}

// onPlane runs steps on a new control plane.
func (r *recorder) onPlane(ctx context.Context, members int, steps ...func(context.Context) error) error {
	plane, err := controlplane.Start(ctx, controlplane.Options{Members: members, NoFsync: true})
	if err != nil {
		return err
	}
	defer plane.Stop(false)
	r.Plane, r.checkout = plane, release.Checkout(plane.Root)
	for _, step := range steps {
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
	for name, line := range commands {
		outcome, err := r.checkout.Run(ctx, r.dir, line)
		if err != nil {
			return err
		}
		data, err := json.MarshalIndent(outcome, "", " ")
		if err != nil {
			return err
		}
		if outcome.Output == nil && strings.Contains(line, "-o json") {
			return fmt.Errorf("%s printed no JSON: %s", line, outcome.Stderr)
		}
		if err := r.write("commands/"+name+".json", string(data)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// golden has the release write the golden files of its suite, whose other expectations must hold.
func (r *recorder) golden(ctx context.Context) error {
	outcome, err := r.checkout.Run(ctx, r.dir, "kubectl-prism test suite --update")
	if err == nil && outcome.ExitCode != 0 {
		return fmt.Errorf("%s: %s%s", outcome.Command, outcome.Stdout, outcome.Stderr)
	}
	return err
}

// awaitObject returns an object's JSON as soon as that has each of the texts.
func (r *recorder) awaitObject(ctx context.Context, namespace, name string, texts ...string) (out string, err error) {
	err = release.Await(ctx, func() error {
		out, err = r.Plane.Karmada.Kubectl(ctx, "get", name, "-n", namespace, "-o", "json", "--show-managed-fields")
		for _, text := range texts {
			if err == nil && !strings.Contains(out, text) {
				return fmt.Errorf("%s lacks %s: %s", name, text, out)
			}
		}
		return err
	})
	return out, err
}

func (r *recorder) write(name, content string) error {
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}
