package main

import (
	"context"
	"strings"

	"github.com/karmada-prism/prism/test/controlplane"
	"github.com/karmada-prism/prism/test/release"
)

// frozen are the flags under which no binding gets any further. The snapshot has those that change outcomes.
var frozen = []string{"--cleanup-grace-period=1h", "--settle-time=1h", "--wildcard-namespaces=kube-system"}

// cleanups leaves one binding in mid-cleanup, and one in the grace period after its policy's deletion.
func (r *recorder) cleanups(ctx context.Context) error {
	if err := r.Narrow(ctx, "shop", "pp/narrowed"); err != nil {
		return err
	}
	if err := r.AwaitAnnotation(ctx, "rb/leaving-configmap", "cleanup"); err != nil {
		return err
	}
	if err := r.Restart(ctx, frozen...); err != nil {
		return err
	}
	if err := r.Kubectl(ctx, "delete", "pp/deleted", "-n", "shop"); err != nil {
		return err
	}
	return r.AwaitAnnotation(ctx, "rb/abandoned-configmap", "policy-deleted")
}

// reschedule leaves a binding for which Prism has had its one try, and the scheduler has not answered.
func (r *recorder) reschedule(ctx context.Context) error {
	widget, err := release.Scene.ReadFile("scene/widget.yaml")
	if err != nil {
		return err
	}
	// The Widget is refused until its CRD is served.
	if err := release.Await(ctx, func() error { return r.Plane.Karmada.Apply(ctx, "", string(widget)) }); err != nil {
		return err
	}
	if _, err := r.awaitObject(ctx, "shop", "rb/late-widget", "NoClusterFit"); err != nil {
		return err
	}
	// Once the object is placed, the mark makes no difference that a test could see.
	r.Plane.Component(controlplane.Scheduler).Kill()
	crd, _, _ := strings.Cut(string(widget), "\n---\n")
	if err := r.Plane.Members[0].Apply(ctx, "", crd); err != nil {
		return err
	}
	if err := r.Restart(ctx, "--reconcile-jobs=scheduling", "--settle-time=0"); err != nil {
		return err
	}
	if err := r.AwaitAnnotation(ctx, "rb/late-widget", "rescheduled"); err != nil {
		return err
	}
	if err := r.Restart(ctx, frozen...); err != nil {
		return err
	}
	_, err = r.Plane.WaitForIdleControllers(ctx)
	return err
}
