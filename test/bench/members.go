package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/karmada-io/karmada/pkg/util/names"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	// reportPeriod is Karmada's default --cluster-status-update-frequency.
	reportPeriod = 10 * time.Second
	// statusesPerReport is how many of its Deployments each cluster tells of in that time.
	statusesPerReport = 2
	restTime          = 3 * reportPeriod
)

// workStatus is what a member says of a Deployment with so many of its two pods ready.
func workStatus(ready int) []byte {
	return fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Applied","status":"True","reason":"AppliedSuccessful","message":"",
		"lastTransitionTime":"2026-01-01T00:00:00Z"}],"manifestStatuses":[{"health":"Healthy",
		"identifier":{"ordinal":0,"group":"apps","version":"v1","kind":"Deployment","resource":"deployments","name":"app"},
		"status":{"generation":1,"observedGeneration":1,"replicas":2,"updatedReplicas":2,"readyReplicas":%[1]d,"availableReplicas":%[1]d}}]}}`, ready)
}

// playMembers has the clusters report in turn, until ctx ends. Its rate does not depend on the number of workloads.
func (r *run) playMembers(ctx context.Context) error {
	tick := time.Tick(reportPeriod / time.Duration(r.load.clusters))
	for turn := r.load.clusters; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		if r.hushed.Load() {
			continue
		}
		if err := r.report(ctx, turn); err != nil && ctx.Err() == nil {
			return fmt.Errorf("reporting as a member: %w", err)
		}
		turn++
	}
}

// firstReports has every cluster state its size.
func (r *run) firstReports(ctx context.Context) (err error) {
	for turn := 0; turn < r.load.clusters && err == nil; turn++ {
		err = r.report(ctx, turn)
	}
	return err
}

func (r *run) report(ctx context.Context, turn int) error {
	cluster, round := fmt.Sprint("pull", turn%r.load.clusters+1), turn/r.load.clusters
	// The pods, which bound every cluster's room, stay as they are. The scheduler lists a binding's clusters by their
	// room and starts over after its own write, so a busy one never stops while that order keeps changing.
	summary := fmt.Appendf(nil, `{"status":{"resourceSummary":{"allocatable":{"pods":"50k"},"allocated":{"cpu":"%dm"}}}}`, round+1)
	if _, err := r.plane.Client.ClusterV1alpha1().Clusters().Patch(ctx, cluster, types.MergePatchType, summary, metav1.PatchOptions{}, "status"); err != nil {
		return err
	}
	works := r.plane.Client.WorkV1alpha1().Works(names.GenerateExecutionSpaceName(cluster))
	for i := range statusesPerReport {
		nth := round*statusesPerReport + i
		namespace, name := r.load.workload(nth + turn%r.load.clusters)
		// Each pass over the workloads says something else, or the write would be none.
		status := workStatus(2 - nth/r.load.workloads%2)
		_, err := works.Patch(ctx, names.GenerateWorkName("Deployment", name, namespace), types.MergePatchType, status, metav1.PatchOptions{}, "status")
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// rest measures what the side costs while nobody changes anything.
func (r *run) rest(ctx context.Context) error {
	before, err := r.usage(ctx)
	if err != nil {
		return err
	}
	time.Sleep(restTime)
	after, err := r.usage(ctx)
	r.results.add("At rest: CPU", shareOfCore, 100*(after.cpuSeconds-before.cpuSeconds)/restTime.Seconds())
	r.countEvaluations("At rest", before, after)
	return err
}

// watchOutcomes keeps one watch of all outcomes open until ctx ends, as a dashboard does.
func (r *run) watchOutcomes(ctx context.Context) {
	for ctx.Err() == nil {
		watcher, err := r.plane.Karmada.Kube.Discovery().RESTClient().Get().
			AbsPath("/apis", r.side.resource.Group, r.side.resource.Version, r.side.resource.Resource).Param("watch", "true").Stream(ctx)
		if err == nil {
			_, _ = io.Copy(io.Discard, watcher) // It ends with each restart.
			_ = watcher.Close()
		}
		time.Sleep(time.Second)
	}
}
