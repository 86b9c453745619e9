//go:build packaging

package install

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/karmada-prism/prism/test/controlplane"
)

// isPrisms tells what the node runs from Karmada's stand-ins, and from what the host gets as a member.
func isPrisms(meta metav1.ObjectMeta) bool {
	return strings.Contains(meta.Labels["app.kubernetes.io/name"], "prism")
}

// node stands in for the host's kubelet and its Deployment and Job controllers.
type node struct {
	host      *controlplane.APIServer
	image     *image
	imageName string
	dir       string

	mu        sync.Mutex
	pods      []*pod
	owned     map[types.UID][]*pod
	services  map[string]*service
	complaint error
}

func (n *node) run(ctx context.Context) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.complaint = errors.Join(n.syncServices(ctx), n.syncWorkloads(ctx))
	}, 500*time.Millisecond)
}

func (n *node) syncWorkloads(ctx context.Context) error {
	deployments, err := n.host.Kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	jobs, err := n.host.Kube.BatchV1().Jobs("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	var errs []error
	existing := map[types.UID]bool{}
	for _, deployment := range deployments.Items {
		if isPrisms(deployment.ObjectMeta) {
			existing[deployment.UID] = true
			errs = append(errs, n.syncDeployment(ctx, &deployment))
		}
	}
	for _, job := range jobs.Items {
		existing[job.UID] = true
		errs = append(errs, n.syncJob(ctx, &job))
	}
	for owner, pods := range n.owned {
		if !existing[owner] {
			for _, p := range pods {
				p.stop()
			}
			delete(n.owned, owner)
		}
	}
	return errors.Join(errs...)
}

// syncDeployment starts the new pods all at once, and stops the old ones when those are ready. It restarts none.
func (n *node) syncDeployment(ctx context.Context, deployment *appsv1.Deployment) error {
	isOld := func(p *pod) bool { return !reflect.DeepEqual(p.template, deployment.Spec.Template) }
	status := appsv1.DeploymentStatus{ObservedGeneration: deployment.Generation}
	var errs []error
	var updatedAndReady int32
	for _, p := range n.owned[deployment.UID] {
		errs = append(errs, n.mountSecrets(ctx, p))
		p.ready = p.probe()
		status.Replicas++
		if !isOld(p) {
			status.UpdatedReplicas++
		}
		if p.ready {
			status.ReadyReplicas++
		}
		if p.ready && !isOld(p) {
			updatedAndReady++
		}
	}
	status.AvailableReplicas = status.ReadyReplicas
	if status.UpdatedReplicas < *deployment.Spec.Replicas {
		p, err := n.startPod(ctx, deployment.ObjectMeta, deployment.Spec.Template)
		if err != nil {
			return err
		}
		n.owned[deployment.UID] = append(n.owned[deployment.UID], p)
	}
	if updatedAndReady == *deployment.Spec.Replicas {
		for _, p := range n.owned[deployment.UID] {
			if isOld(p) {
				p.stop()
			}
		}
		n.owned[deployment.UID] = slices.DeleteFunc(n.owned[deployment.UID], isOld)
		status.Conditions = []appsv1.DeploymentCondition{
			{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
		}
	}
	if !reflect.DeepEqual(status, deployment.Status) {
		deployment.Status = status
		deployments := n.host.Kube.AppsV1().Deployments(deployment.Namespace)
		_, err := deployments.UpdateStatus(ctx, deployment, metav1.UpdateOptions{})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// syncJob runs one pod, and takes its outcome for the Job's.
func (n *node) syncJob(ctx context.Context, job *batchv1.Job) error {
	if len(job.Status.Conditions) > 0 {
		return nil
	}
	if n.owned[job.UID] == nil {
		p, err := n.startPod(ctx, job.ObjectMeta, job.Spec.Template)
		if err == nil {
			n.owned[job.UID] = []*pod{p}
		}
		return err
	}
	p := n.owned[job.UID][0]
	if p.running() {
		return nil
	}
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, Failed: 1}
	conditions := []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed}
	if p.cmd.ProcessState.Success() {
		job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Succeeded: 1}
		conditions = []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete}
	}
	for _, condition := range conditions {
		job.Status.Conditions = append(job.Status.Conditions,
			batchv1.JobCondition{Type: condition, Status: corev1.ConditionTrue})
	}
	_, err := n.host.Kube.BatchV1().Jobs(job.Namespace).UpdateStatus(ctx, job, metav1.UpdateOptions{})
	return err
}

// podsWith returns the pods that ever ran with this argument, oldest first.
func (n *node) podsWith(arg string) []*pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	lacks := func(p *pod) bool { return !slices.Contains(p.container().Args, arg) }
	return slices.DeleteFunc(slices.Clone(n.pods), lacks)
}

// idle reports whether every pod has ended.
func (n *node) idle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !slices.ContainsFunc(n.pods, (*pod).running)
}

// lastComplaint says why a pod has not started.
func (n *node) lastComplaint() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.complaint
}
