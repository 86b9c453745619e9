package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	secretsRow = "secrets"
	// writers is as many as Prism has workers by default.
	writers = 8
)

// statusNoise has members report on their Deployments, as fast as the API server takes it.
func (r *run) statusNoise(ctx context.Context) error {
	client := r.plane.Client.WorkV1alpha1()
	list, err := client.Works("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	works := slices.DeleteFunc(list.Items, func(w workv1alpha1.Work) bool { return !isDeployment(w.Spec.Workload.Manifests[0].Raw) })
	works = works[:min(2000, len(works))]
	return r.phase(ctx, fmt.Sprintf("%d reports from members", len(works)), func() (time.Time, error) {
		var group errgroup.Group
		group.SetLimit(writers)
		for _, work := range works {
			group.Go(func() error {
				return errorOf(client.Works(work.Namespace).Patch(ctx, work.Name, types.MergePatchType, workStatus(2), metav1.PatchOptions{}, "status"))
			})
		}
		err := group.Wait()
		return time.Now(), errors.Join(err, atLeast(1, len(works), "reports"))
	})
}

// restartWithSecrets restarts the side beside 143 MiB of Secrets that nothing selects. Compare its peak with the row restart's.
func (r *run) restartWithSecrets(ctx context.Context) error {
	r.hushed.Store(true)
	defer r.hushed.Store(false)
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
