package main

import (
	"context"
	"time"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util/names"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// side is the program being measured. When prepared, the load exists and the program is not running.
type side struct {
	process *controlplane.Process
	// user is who the program writes as.
	user string
	// prism is nil on stock's side.
	prism *controlplane.Prism

	start func(context.Context) error
	// serving waits until the program has begun to work on its backlog.
	serving func(context.Context) error
	// checked waits until the program has been through everything, and returns when that was.
	checked func(context.Context) (time.Time, error)
	// evaluations counts those since the program started.
	evaluations func(context.Context) (float64, error)

	// The rest says where a user looks for a Deployment's outcome.
	resource           schema.GroupVersionResource
	nameFor            func(deployment string) string
	conflictResolution []string
}

func prepareStock(ctx context.Context, plane *controlplane.ControlPlane, l load, flags []string) (*side, error) {
	process := plane.Component(controlplane.ControllerManager)
	finished := func(ctx context.Context, queue string, items int) error {
		return until(ctx, process, 250*time.Millisecond, func() error {
			metrics, err := plane.Metrics(ctx, controlplane.ControllerManager)
			if err != nil {
				return err
			}
			done, _ := metrics.Sum("workqueue_work_duration_seconds", "name", queue)
			return atLeast(items, int(done), "items of the queue "+queue)
		})
	}
	return &side{
		process: process, user: controlplane.ControllerManager,
		start: func(ctx context.Context) error {
			return plane.RestartControllerManager(ctx, append([]string{"--controllers=binding"}, flags...)...)
		},
		serving: func(ctx context.Context) error { return finished(ctx, "binding-controller", 1) },
		checked: func(ctx context.Context) (time.Time, error) {
			for queue, items := range map[string]int{"binding-controller": l.bindings(), "resource detector": l.bindings(), "propagationPolicy reconciler": l.workloads} {
				if err := finished(ctx, queue, items); err != nil {
					return time.Time{}, err
				}
			}
			return plane.WaitForIdleControllers(ctx)
		},
		evaluations: func(ctx context.Context) (float64, error) {
			metrics, err := plane.Metrics(ctx, controlplane.ControllerManager)
			done, _ := metrics.Sum("workqueue_work_duration_seconds", "name", "binding-controller")
			return done, err
		},
		resource:           schema.GroupVersion(workv1alpha2.GroupVersion).WithResource("resourcebindings"),
		nameFor:            func(deployment string) string { return names.GenerateBindingName("Deployment", deployment) },
		conflictResolution: []string{"spec", "conflictResolution"},
	}, l.create(ctx, plane)
}

func preparePrism(ctx context.Context, plane *controlplane.ControlPlane, l load, flags []string) (*side, error) {
	flags = append([]string{"--reconcile-qps=5000", "--reconcile-burst=10000"}, flags...) // as on stock's side
	// A first run installs Prism and makes its certificates, which is no part of any measure.
	prism, err := plane.StartPrism(ctx, controlplane.PrismOptions{Mode: controlplane.Full, Flags: flags, NoWait: true})
	if err != nil {
		return nil, err
	}
	if err := prism.Route(ctx); err != nil {
		return nil, err
	}
	if err := prism.Stop(ctx); err != nil {
		return nil, err
	}
	if err := l.create(ctx, plane); err != nil {
		return nil, err
	}
	starve, err := plane.StarveDetectorFlag()
	if err != nil {
		return nil, err
	}
	// Like stock's side, this one runs none of the controllers that lie beyond the Works.
	if err := plane.RestartControllerManager(ctx, "--controllers=-binding", "--feature-gates=PropagateDeps=false", starve); err != nil {
		return nil, err
	}
	if _, err := plane.WaitForIdleControllers(ctx); err != nil {
		return nil, err
	}
	return &side{
		process: prism.Process, user: controlplane.PrismUser, prism: prism,
		start:   prism.Start,
		serving: prism.Route,
		checked: func(ctx context.Context) (time.Time, error) {
			err := until(ctx, prism.Process, 100*time.Millisecond, func() error { return prism.Idle(ctx) })
			return time.Now(), err
		},
		evaluations: func(ctx context.Context) (float64, error) {
			metrics, err := prism.Metrics(ctx)
			done, _ := metrics.Sum("karmada_prism_evaluation_duration_seconds")
			return done, err
		},
		resource:           prismv1alpha1.SchemeGroupVersion.WithResource("effectivebindings"),
		nameFor:            func(deployment string) string { return prismv1alpha1.ViewName("apps", "Deployment", deployment) },
		conflictResolution: []string{"status", "conflictResolution", "value"},
	}, nil
}
