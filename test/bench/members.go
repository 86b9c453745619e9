package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

const (
	// reportPeriod is Karmada's default --cluster-status-update-frequency.
	reportPeriod = 10 * time.Second
	// statusesPerReport is how many Works get a new status with each.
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

// members plays those of a load that has reports.
type members struct {
	*run
	random *rand.Rand
	turn   int
	// unready are the Works whose last status lacked a pod.
	unready map[cache.ObjectName]bool
}

// joinMembers has every cluster state its size.
func joinMembers(ctx context.Context, r *run) (m *members, err error) {
	m = &members{run: r, random: rand.New(rand.NewPCG(1, 1)), unready: map[cache.ObjectName]bool{}} //nolint:gosec // Seeded on purpose.
	for m.turn < r.load.clusters && err == nil {
		err = m.report(ctx)
	}
	return m, err
}

// play has the clusters report in turn, until ctx ends. Its rate does not depend on the number of workloads.
func (m *members) play(ctx context.Context) error {
	tick := time.Tick(reportPeriod / time.Duration(m.load.clusters))
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
		if m.hushed.Load() {
			continue
		}
		if err := m.report(ctx); err != nil && ctx.Err() == nil {
			return fmt.Errorf("reporting as a member: %w", err)
		}
	}
}

func (m *members) report(ctx context.Context) error {
	cluster, round := fmt.Sprint("pull", m.turn%m.load.clusters+1), m.turn/m.load.clusters
	m.turn++
	// The pods, which bound every cluster's room, stay as they are. The scheduler lists a binding's clusters by their
	// room and starts over after its own write, so a busy one never stops while that order keeps changing.
	summary := fmt.Appendf(nil, `{"status":{"resourceSummary":{"allocatable":{"pods":"50k"},"allocated":{"cpu":"%dm"}}}}`, round+1)
	if _, err := m.plane.Client.ClusterV1alpha1().Clusters().Patch(ctx, cluster, types.MergePatchType, summary, metav1.PatchOptions{}, "status"); err != nil {
		return err
	}
	m.reports.Add(1)
	for range statusesPerReport {
		work, found := m.works.pick(m.random)
		if !found {
			break
		}
		// Each says something else than the last, or the write would be none.
		m.unready[work] = !m.unready[work]
		status := workStatus(replicas)
		if m.unready[work] {
			status = workStatus(replicas - 1)
		}
		if _, err := m.plane.Client.WorkV1alpha1().Works(work.Namespace).Patch(ctx, work.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status"); err != nil {
			return err
		}
		m.reports.Add(1)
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
	r.countEvents("At rest", before, after)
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
