package controlplane

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
)

// Images whose names decide what becomes of a pod. Any other image is ready at once, and completes in a Job.
const (
	// CrashingImage is in CrashLoopBackOff, and fails in a Job.
	CrashingImage = "example.com/crash:1"
	// HungryImage is like CrashingImage, but is killed for lack of memory.
	HungryImage = "example.com/hungry:1"
	// AbsentImage cannot be pulled.
	AbsentImage = "example.com/absent:1"
	// UnconfiguredImage finds no ConfigMap for its first envFrom.
	UnconfiguredImage = "example.com/unconfigured:1"
	// UnreadyImage runs, but fails its readiness probe and never completes.
	UnreadyImage = "example.com/unready:1"
	// SlowImage takes 10 seconds to start.
	SlowImage = "example.com/slow:1"
)

const (
	kwok          = "kwok"
	kubeScheduler = "kube-scheduler"
)

// schedulerConfig takes a kubeconfig's path. Members have no storage, so a pod's claims must exist but stay unbound.
const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 500, burst: 1000}
leaderElection: {leaderElect: false}
podMaxBackoffSeconds: 1
profiles: [{plugins: {multiPoint: {disabled: [{name: VolumeBinding}, {name: VolumeZone}]}}}]
`

//go:embed pod-stages.yaml
var podStages []byte

var workloadControllers = []string{
	"deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "garbagecollector", "resourcequota",
}

// podRunner turns a member's workloads into running pods.
type podRunner struct {
	controllers, scheduler, kwok *Process
	started                      bool
}

// StartPods has every member run the pods of its workloads, until StopPods. Meanwhile the members' controllers own
// the status of workloads, and overwrite one that is patched by hand.
func (c *ControlPlane) StartPods(ctx context.Context) error {
	if err := c.requirePrograms("tools", kwok, kubeScheduler); err != nil {
		return err
	}
	if err := os.WriteFile(c.path("pod-stages.yaml"), podStages, 0o600); err != nil {
		return err
	}
	for _, member := range c.Members {
		if member.pods == nil {
			config := c.path(member.Name + "-scheduler.yaml")
			if err := os.WriteFile(config, fmt.Appendf(nil, schedulerConfig, member.Kubeconfig), 0o600); err != nil {
				return err
			}
			member.pods = c.newPodRunner(member, config)
		}
		if err := member.pods.start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// StopPods undoes StartPods, and removes the pods so that the members have all their capacity again.
func (c *ControlPlane) StopPods(ctx context.Context) error {
	var errs []error
	for _, member := range c.Members {
		if member.pods.running() {
			member.pods.stop()
			_, err := member.Kubectl(ctx, "delete", "pods", "--all", "--all-namespaces", "--force", "--wait=false")
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (c *ControlPlane) newPodRunner(member *APIServer, schedulerConfig string) *podRunner {
	return &podRunner{
		controllers: c.newKubeControllers(member.Name+"-workloads", member.Kubeconfig, workloadControllers...),
		scheduler: c.newProcess(member.Name+"-scheduler", c.Program(kubeScheduler), func(int) []string {
			return []string{"--config=" + schedulerConfig, "--secure-port=0"}
		}),
		kwok: c.newProcess(member.Name+"-kwok", c.Program(kwok), func(int) []string {
			return []string{
				"--kubeconfig=" + member.Kubeconfig, "--config=" + c.path("pod-stages.yaml"), "--manage-all-nodes",
			}
		}),
	}
}

func (r *podRunner) running() bool { return r != nil && r.started }

func (r *podRunner) start(ctx context.Context) error {
	r.started = true
	return together(ctx, r.controllers.Start, r.scheduler.Start, r.kwok.Start)
}

func (r *podRunner) stop() {
	if !r.running() {
		return
	}
	r.started = false
	r.controllers.Kill()
	r.scheduler.Kill()
	r.kwok.Kill()
}
