package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/karmada-prism/prism/test/release"
)

const systemNamespace = "karmada-system"

var brisk = []string{"--cleanup-grace-period=0", "--settle-time=1s"}

// depot provokes each of Prism's ConfigMaps, and saves it and the Lease.
func (r *recorder) depot(ctx context.Context) error {
	d := &release.Depot{Server: release.Server{Plane: r.Plane}, Dir: filepath.Join(r.dir, "depot")}
	if err := d.Start(ctx, brisk...); err != nil {
		return err
	}
	for _, step := range []func(context.Context, *release.Depot) error{r.leftBehind, r.fight, r.brakes} {
		if err := step(ctx, d); err != nil {
			return err
		}
	}
	return r.save(ctx, "lease", "lease/karmada-prism")
}

// save writes an object of Prism's to depot/stored, as soon as it has each of the texts.
func (r *recorder) save(ctx context.Context, file, object string, texts ...string) error {
	out, err := r.awaitObject(ctx, systemNamespace, object, texts...)
	if err != nil {
		return err
	}
	return r.write("depot/stored/"+file+".json", out)
}

func (r *recorder) leftBehind(ctx context.Context, d *release.Depot) error {
	keep := filepath.Join(d.Dir, "keep.yaml")
	if err := d.Kubectl(ctx, "apply", "-f", keep); err != nil {
		return err
	}
	for _, binding := range []string{"rb/kept-configmap", "clusterresourcebinding/depot-reader-clusterrole"} {
		_, err := r.awaitObject(ctx, "depot", binding, `"FullyAppliedSuccess"`)
		if err := errors.Join(err, d.AwaitMark(ctx, binding)); err != nil {
			return err
		}
	}
	if err := d.Kubectl(ctx, "delete", "-f", keep); err != nil {
		return err
	}
	if err := r.save(ctx, "left-behind", "cm/karmada-prism-left-behind", "kept", "depot-reader"); err != nil {
		return err
	}
	listed, err := r.Plane.Karmada.Kubectl(ctx, "prism", "left-behind", "-o", "json")
	if err != nil {
		return err
	}
	return r.write("depot/left-behind-output.json", listed)
}

func (r *recorder) fight(ctx context.Context, d *release.Depot) error {
	const fights = "cm/karmada-prism-fights"
	if err := release.Await(ctx, func() error {
		return errors.Join(d.Undo(ctx), d.Kubectl(ctx, "get", fights, "-n", systemNamespace))
	}); err != nil {
		return err
	}
	return r.save(ctx, "fights", fights)
}

// brakes saves the brake once for each of its causes.
func (r *recorder) brakes(ctx context.Context, d *release.Depot) error {
	const brake = "cm/karmada-prism-brake"
	if err := d.Restart(ctx, append(brisk, "--max-pending-repairs=0")...); err != nil {
		return err
	}
	// Karmada does not render a Work again when a cluster's new label brings an override into play.
	if err := d.Kubectl(ctx, "label", "cluster/member1", "canary=true"); err != nil {
		return err
	}
	if err := r.save(ctx, "brake-rewrites", brake, "rewrites"); err != nil {
		return err
	}
	if err := d.Kubectl(ctx, "label", "cluster/member1", "canary-"); err != nil {
		return err
	}
	if err := d.Kubectl(ctx, "wait", "--for=delete", brake, "-n", systemNamespace); err != nil {
		return err
	}
	if err := d.Unmatch(ctx); err != nil {
		return err
	}
	return r.save(ctx, "brake-removals", brake, "removals")
}
