package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	getSamples     = 1000
	getInterval    = 10 * time.Millisecond
	churnInterval  = 100 * time.Millisecond
	editSamples    = 200
	backlogSamples = 20
)

// getDuringChurn reads one object at a time, while Deployments are edited at a fixed rate.
func (r *run) getDuringChurn(ctx context.Context) error {
	var took []time.Duration
	done := make(chan struct{})
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for i, tick := 0, time.Tick(churnInterval); ; i++ {
			select {
			case <-done:
				return nil
			case <-tick:
			}
			namespace, name := r.load.workload(i)
			patch := fmt.Appendf(nil, `{"spec":{"template":{"metadata":{"annotations":{"revision":"%d"}}}}}`, i)
			if _, err := r.plane.Karmada.Kube.AppsV1().Deployments(namespace).Patch(groupCtx, name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				return err
			}
		}
	})
	group.Go(func() error {
		defer close(done)
		tick := time.Tick(getInterval)
		for i := range getSamples {
			<-tick
			namespace, name := r.load.workload(i)
			began := time.Now()
			if _, err := r.plane.Karmada.Dynamic.Resource(r.side.resource).Namespace(namespace).Get(groupCtx, r.side.nameFor(name), metav1.GetOptions{}); err != nil {
				return err
			}
			took = append(took, time.Since(began))
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	r.results.add("One get during churn, p99", milliseconds, 1000*percentile(took, 99).Seconds())
	return r.settle(ctx)
}

func (r *run) editPolicies(ctx context.Context) error {
	if err := r.timeEdits(ctx, "A policy edit until the watch event, p99", editSamples); err != nil {
		return err
	}
	return r.settle(ctx)
}

func (r *run) editPoliciesAfterRestart(ctx context.Context) error {
	if err := r.side.process.Stop(ctx); err != nil {
		return err
	}
	if err := r.side.start(ctx); err != nil {
		return err
	}
	if err := r.side.serving(ctx); err != nil {
		return err
	}
	return r.timeEdits(ctx, fmt.Sprintf("A policy edit just after a restart, worst of %d", backlogSamples), backlogSamples)
}

func (r *run) timeEdits(ctx context.Context, title string, samples int) error {
	took := make([]time.Duration, samples)
	for i := range took {
		var err error
		if took[i], err = r.timeEdit(ctx, i*max(1, r.load.workloads/samples)); err != nil {
			return err
		}
	}
	r.results.add(title, milliseconds, 1000*percentile(took, 99).Seconds())
	return nil
}

// timeEdit flips a policy's conflictResolution, and waits until a watch on its Deployment's outcome shows that.
func (r *run) timeEdit(ctx context.Context, workload int) (time.Duration, error) {
	namespace, name := r.load.workload(workload)
	watcher, err := r.plane.Karmada.Dynamic.Resource(r.side.resource).Namespace(namespace).Watch(ctx,
		metav1.ListOptions{FieldSelector: "metadata.name=" + r.side.nameFor(name), ResourceVersion: "0"})
	if err != nil {
		return 0, err
	}
	defer watcher.Stop()

	var want policyv1alpha1.ConflictResolution
	var began time.Time
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return 0, fmt.Errorf("the watch failed: %v", event.Object)
		}
		value, _, _ := unstructured.NestedString(object.Object, r.side.conflictResolution...)
		if want != "" {
			if value == string(want) {
				return time.Since(began), nil
			}
			continue
		}
		if want = policyv1alpha1.ConflictOverwrite; value == string(want) {
			want = policyv1alpha1.ConflictAbort
		}
		began = time.Now()
		if _, err := r.plane.Client.PolicyV1alpha1().PropagationPolicies(namespace).Patch(ctx, name, types.MergePatchType,
			fmt.Appendf(nil, `{"spec":{"conflictResolution":%q}}`, want), metav1.PatchOptions{}); err != nil {
			return 0, err
		}
	}
	return 0, errors.Join(fmt.Errorf("the watch on %s/%s ended before the edit showed", namespace, name), ctx.Err())
}

// percentile uses the nearest rank.
func percentile(samples []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}
