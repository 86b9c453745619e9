package controlplane

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/artifacts/interpreters"
)

// The probe is in a namespace that Karmada never propagates, and its binding is for no scheduler.
const (
	probeNamespace = "karmada-cluster"
	probeName      = "interpreter-probe"
	probeManifest  = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: interpreter-probe}
spec:
  replicas: 0
  selector: {matchLabels: {app: probe}}
  template:
    metadata: {labels: {app: probe}}
    spec: {containers: [{name: main, image: probe}]}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: interpreter-probe}
spec:
  schedulerName: none
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: karmada-cluster, name: interpreter-probe}
`
)

// InstallInterpreters applies artifacts/interpreters, and returns once Karmada uses them. Karmada does not look
// again at workloads that exist already, until they change.
func (c *ControlPlane) InstallInterpreters(ctx context.Context) error {
	return c.changeInterpreters(ctx, c.Karmada.Apply, true)
}

// RemoveInterpreters deletes them, and returns once Karmada no longer uses them.
func (c *ControlPlane) RemoveInterpreters(ctx context.Context) error {
	return c.changeInterpreters(ctx, c.Karmada.Delete, false)
}

func (c *ControlPlane) changeInterpreters(
	ctx context.Context, change func(ctx context.Context, namespace, text string) error, used bool,
) error {
	// Karmada learns of changes in order, so the last one answers for all.
	for _, file := range []string{"daemonset.yaml", "job.yaml", "statefulset.yaml", "deployment.yaml"} {
		text, err := interpreters.Manifests.ReadFile(file)
		if err != nil {
			return err
		}
		if err := change(ctx, "", string(text)); err != nil {
			return err
		}
	}
	if err := c.Karmada.Apply(ctx, probeNamespace, probeManifest); err != nil {
		return err
	}
	err := poll(ctx, "Karmada to heed its customizations", func(ctx context.Context) error {
		return c.probeInterpreters(ctx, used)
	})
	if err := errors.Join(err, c.Karmada.Delete(ctx, probeNamespace, probeManifest)); err != nil {
		return err
	}
	bindings := c.Client.WorkV1alpha2().ResourceBindings(probeNamespace)
	return poll(ctx, "the probe to go", func(ctx context.Context) error {
		// The binding controller, which would take its finalizer off, may have been switched off.
		_, err := bindings.Patch(ctx, probeName, types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`),
			metav1.PatchOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return errors.Join(err, errors.New("its binding is still there"))
	})
}

// probeInterpreters succeeds if the probe's status has conditions exactly when it should, since Karmada's own
// aggregation writes none. Otherwise it has Karmada aggregate afresh.
func (c *ControlPlane) probeInterpreters(ctx context.Context, used bool) error {
	deployments := c.Karmada.Kube.AppsV1().Deployments(probeNamespace)
	probe, err := deployments.Get(ctx, probeName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if probe.Status.ObservedGeneration > 0 {
		if (len(probe.Status.Conditions) > 0) == used {
			return nil
		}
		probe.Status.Reset()
		if _, err := deployments.UpdateStatus(ctx, probe, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	bindings, now := c.Client.WorkV1alpha2().ResourceBindings(probeNamespace), time.Now()
	scheduled := fmt.Appendf(nil, `{"status":{"lastScheduledTime":%q}}`, now.Format(time.RFC3339))
	changed := fmt.Appendf(nil, `{"spec":{"resource":{"resourceVersion":"%d"}}}`, now.UnixNano())
	_, statusErr := bindings.Patch(ctx, probeName, types.MergePatchType, scheduled, metav1.PatchOptions{}, "status")
	_, err = bindings.Patch(ctx, probeName, types.MergePatchType, changed, metav1.PatchOptions{})
	return errors.Join(statusErr, err, errors.New("the probe's status does not show it"))
}
