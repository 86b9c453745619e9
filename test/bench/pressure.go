package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	secretsRow = "secrets"
	bareRow    = "bare"
	// writers is as many as Prism has workers by default.
	writers = 8
)

// patchWorks sends a patch for each Work of a Deployment, at most limit of them, and returns how long that took.
func (r *run) patchWorks(
	ctx context.Context, limit int, patch func(manifest []byte) []byte, subresource ...string,
) (patched int, took time.Duration, err error) {
	client := r.plane.Client.WorkV1alpha1()
	list, err := client.Works("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, 0, err
	}
	var group errgroup.Group
	group.SetLimit(writers)
	began := time.Now()
	for _, work := range list.Items {
		manifest := work.Spec.Workload.Manifests[0].Raw
		if patched == limit || !bytes.Contains(manifest, []byte(`"kind":"Deployment"`)) {
			continue
		}
		patched++
		group.Go(func() error {
			return errorOf(client.Works(work.Namespace).Patch(
				ctx, work.Name, types.MergePatchType, patch(manifest), metav1.PatchOptions{}, subresource...))
		})
	}
	err = group.Wait()
	return patched, time.Since(began), err
}

// statusNoise has members report on their Deployments, as fast as the API server takes it.
func (r *run) statusNoise(ctx context.Context) error {
	const status = `{"status":{"conditions":[{"type":"Applied","status":"True","reason":"AppliedSuccessful","message":"",
		"lastTransitionTime":"2026-01-01T00:00:00Z"}],"manifestStatuses":[{"health":"Healthy",
		"identifier":{"ordinal":0,"group":"apps","version":"v1","kind":"Deployment","resource":"deployments","name":"app"},
		"status":{"generation":1,"observedGeneration":1,"replicas":2,"updatedReplicas":2,"readyReplicas":2,"availableReplicas":2}}]}}`
	reports := min(2000, r.load.workloads*r.load.clusters)
	return r.phase(ctx, fmt.Sprintf("%d reports from members", reports), func() (time.Time, error) {
		patched, _, err := r.patchWorks(ctx, reports, func([]byte) []byte { return []byte(status) }, "status")
		return time.Now(), errors.Join(err, atLeast(reports, patched, "reports"))
	})
}

// restartWithSecrets restarts the side beside 143 MiB of Secrets that nothing selects. Compare its peak with the row restart's.
func (r *run) restartWithSecrets(ctx context.Context) error {
	const secrets, size = 286, 512 << 10
	if err := r.side.process.Stop(ctx); err != nil {
		return err
	}
	for i := range secrets {
		namespace, _ := r.load.workload(i)
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("sh.helm.release.v1.app.v", i)},
			Data:       map[string][]byte{"release": bytes.Repeat([]byte{byte(i)}, size)},
		}
		if _, err := r.plane.Karmada.Kube.CoreV1().Secrets(namespace).Create(ctx, secret, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	if err := r.side.start(ctx); err != nil {
		return err
	}
	return errorOf(r.side.checked(ctx))
}

// bareOverride measures the floor of the override: the same writes, from a client that does nothing else.
func (r *run) bareOverride(ctx context.Context) error {
	if err := r.side.process.Stop(ctx); err != nil {
		return err
	}
	want := r.load.workloads * r.load.clusters
	patched, took, err := r.patchWorks(ctx, want, func(manifest []byte) []byte {
		labelled := bytes.Replace(manifest, []byte(`"labels":{`), []byte(`"labels":{"bench-bare":"applied",`), 1)
		return fmt.Appendf(nil, `{"spec":{"workload":{"manifests":[%s]}}}`, labelled)
	})
	r.results.add("The override's writes, from a bare client", seconds, took.Seconds())
	return errors.Join(err, atLeast(want, patched, "Works"))
}
