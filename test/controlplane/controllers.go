package controlplane

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
)

func (c *ControlPlane) startKubeControllerManager(ctx context.Context) error {
	return c.newKubeControllers(KubeControllerManager, c.kubeconfigOf(KubeControllerManager),
		"namespace", "garbagecollector", "clusterrole-aggregation").Start(ctx)
}

func (c *ControlPlane) newKubeControllers(name, kubeconfig string, controllers ...string) *Process {
	return c.newProcess(name, c.Program(KubeControllerManager), func(int) []string {
		return []string{
			"--kubeconfig=" + kubeconfig, "--secure-port=0", "--leader-elect=false",
			"--controllers=" + strings.Join(controllers, ","), "--kube-api-qps=500", "--kube-api-burst=1000",
		}
	})
}

func (c *ControlPlane) startScheduler(ctx context.Context) error {
	return c.startController(ctx, Scheduler, func(port int) []string {
		// With both on one address, the scheduler opens a single listener.
		return []string{"--health-probe-bind-address=" + address(port)}
	})
}

func (c *ControlPlane) startControllerManager(ctx context.Context) error {
	return c.startController(ctx, ControllerManager, func(int) []string {
		return append([]string{
			"--health-probe-bind-address=0", "--cluster-api-qps=500", "--cluster-api-burst=1000",
			"--cluster-status-update-frequency=4s", "--cluster-success-threshold=1s",
			// No agent renews the lease of a Pull cluster.
			"--cluster-monitor-grace-period=8760h", "--cluster-startup-grace-period=8760h",
		}, c.controllerManagerFlags...)
	})
}

func (c *ControlPlane) startController(ctx context.Context, name string, flags func(port int) []string) error {
	process := c.newProcess(name, c.Program(name), func(port int) []string {
		return slices.Concat(liftedRateLimits, []string{
			"--kubeconfig=" + c.kubeconfigOf(name), "--leader-elect=false", "--metrics-bind-address=" + address(port),
		}, flags(port))
	})
	process.ready = func(ctx context.Context) error {
		_, err := c.Metrics(ctx, name)
		return err
	}
	return process.Start(ctx)
}

// Metrics scrapes the Scheduler or the ControllerManager.
func (c *ControlPlane) Metrics(ctx context.Context, component string) (Metrics, error) {
	return scrape(ctx, &rest.Config{Host: "http://" + c.Component(component).address()})
}

// RestartControllerManager restarts Karmada's controller manager with these flags in place of those of the last
// such call. It returns before the controllers have caught up; see WaitForIdleControllers.
func (c *ControlPlane) RestartControllerManager(ctx context.Context, flags ...string) error {
	process := c.Component(ControllerManager)
	process.Kill()
	c.controllerManagerFlags = slices.Clone(flags)
	return process.Start(ctx)
}

// WaitForIdleControllers waits until the controller manager's queues are empty and its workers
// have got nothing done for a second. It returns when they were first seen so.
func (c *ControlPlane) WaitForIdleControllers(ctx context.Context) (time.Time, error) {
	var idleSince time.Time
	lastDone := -1.0
	err := poll(ctx, "idle controllers", func(ctx context.Context) error {
		metrics, err := c.Metrics(ctx, ControllerManager)
		if err != nil {
			return err
		}
		done, busy := metrics.propagationWork()
		if busy || done != lastDone {
			idleSince, lastDone = time.Now(), done
		}
		if time.Since(idleSince) < time.Second {
			return errors.New("they are still at work")
		}
		return nil
	})
	if err != nil {
		return time.Time{}, err
	}
	return idleSince, nil
}

// propagationWork counts the items that the controller manager has finished, and says whether more are due.
// Left out are cluster controllers, which work on a timer, and failed attempts, which can recur without end.
func (m Metrics) propagationWork() (done float64, busy bool) {
	started := false
	for _, series := range m["workqueue_adds_total"].GetMetric() {
		for _, label := range series.GetLabel() {
			queue := label.GetValue()
			if label.GetName() != "name" || queue == "cluster-status-controller" || queue == "cluster-controller" {
				continue
			}
			finished, _ := m.Sum("workqueue_work_duration_seconds", "name", queue)
			waiting, _ := m.Sum("workqueue_depth", "name", queue)
			running, _ := m.Sum("workqueue_unfinished_work_seconds", "name", queue)
			retried, _ := m.Sum("workqueue_retries_total", "name", queue)
			done += finished - retried
			started = started || finished > 0
			busy = busy || waiting > 0 || running > 0
		}
	}
	return done, busy || !started
}

// fullModeFlags turns off the controllers that Prism replaces. Stock's detector has no switch, but it can be
// starved by skipping every API group that exists now.
func (c *ControlPlane) fullModeFlags(starveDetector bool) ([]string, error) {
	flags := []string{"--controllers=*,-binding", "--feature-gates=PropagateDeps=false"}
	if !starveDetector {
		return flags, nil
	}
	flag, err := c.StarveDetectorFlag()
	return append(flags, flag), err
}

// StarveDetectorFlag returns the controller manager's flag that skips every API group, the core one included.
func (c *ControlPlane) StarveDetectorFlag() (string, error) {
	list, err := c.Karmada.Kube.Discovery().ServerGroups()
	if err != nil {
		return "", fmt.Errorf("list API groups: %w", err)
	}
	var groups []string
	for _, group := range list.Groups {
		if group.Name != prismGroup {
			groups = append(groups, group.Name)
		}
	}
	slices.Sort(groups)
	return "--skipped-propagating-apis=" + strings.Join(groups, ";"), nil
}
