package release

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/karmada-prism/prism/test/controlplane"
)

// Depot is Prism in assist on a control plane that holds scene/depot, which Prism's own ConfigMaps are about.
type Depot struct {
	Server
	// Dir is a release's copy of that folder.
	Dir string
}

// Start runs Prism with flags, applies the objects, and waits until Prism has marked their bindings.
func (d *Depot) Start(ctx context.Context, flags ...string) error {
	objects, err := os.ReadFile(filepath.Join(d.Dir, "objects.yaml"))
	if err != nil {
		return err
	}
	d.Prism, err = d.Plane.StartPrism(ctx, controlplane.PrismOptions{Mode: controlplane.Assist, Flags: flags})
	if err != nil {
		return err
	}
	if err := d.Plane.ApplyPoliciesFirst(ctx, "", string(objects)); err != nil {
		return err
	}
	return errors.Join(d.AwaitMark(ctx, "rb/held-configmap"), d.AwaitMark(ctx, "rb/disputed-configmap"))
}

// AwaitMark waits until a binding has Prism's record of on-unmatch.
func (d *Depot) AwaitMark(ctx context.Context, binding string) error {
	return d.awaitAnnotation(ctx, "depot", binding, "on-unmatch")
}

// Unmatch makes a guarded write due for cm/held.
func (d *Depot) Unmatch(ctx context.Context) error {
	return d.Narrow(ctx, "depot", "pp/held")
}

// Undo takes back Prism's write for cm/disputed.
func (d *Depot) Undo(ctx context.Context) error {
	return d.Kubectl(ctx, "annotate", "rb/disputed-configmap", "-n", "depot", "karmada-prism.io/on-unmatch-")
}
