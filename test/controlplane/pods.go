package controlplane

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"time"

	"github.com/karmada-io/karmada/pkg/util"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
)

// Images whose names decide what becomes of a pod. Any other image is ready at once, and completes in a Job.
const (
	// CrashingImage is in CrashLoopBackOff, and fails in a Job.
	CrashingImage = "example.com/crash:1"
	// UnreadyImage runs, but never gets ready and never completes.
	UnreadyImage = "example.com/unready:1"
	// SlowImage takes 10 seconds to start.
	SlowImage = "example.com/slow:1"
)

const kwok = "kwok"

//go:embed pod-stages.yaml
var podStages []byte

var workloadControllers = []string{
	"deployment", "replicaset", "statefulset", "daemonset", "job", "cronjob", "garbagecollector",
}

// podRunner turns a member's workloads into running pods.
type podRunner struct {
	member            *APIServer
	controllers, kwok *Process
	stopBinding       context.CancelFunc
}

// StartPods has every member run the pods of its workloads, until StopPods. Meanwhile the members' controllers own
// the status of workloads, and overwrite one that is patched by hand.
func (c *ControlPlane) StartPods(ctx context.Context) error {
	if err := c.requirePrograms("tools", kwok); err != nil {
		return err
	}
	if err := os.WriteFile(c.path("pod-stages.yaml"), podStages, 0o600); err != nil {
		return err
	}
	for _, member := range c.Members {
		if member.pods == nil {
			member.pods = c.newPodRunner(member)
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

func (c *ControlPlane) newPodRunner(member *APIServer) *podRunner {
	return &podRunner{
		member:      member,
		controllers: c.newKubeControllers(member.Name+"-workloads", member.Kubeconfig, workloadControllers...),
		kwok: c.newProcess(member.Name+"-kwok", c.Program(kwok), func(int) []string {
			return []string{
				"--kubeconfig=" + member.Kubeconfig, "--config=" + c.path("pod-stages.yaml"), "--manage-all-nodes",
			}
		}),
	}
}

func (r *podRunner) running() bool { return r != nil && r.stopBinding != nil }

func (r *podRunner) start(ctx context.Context) error {
	if r.running() {
		return nil
	}
	binding, stop := context.WithCancel(context.WithoutCancel(ctx))
	r.stopBinding = stop
	go r.bindPods(binding)
	return together(ctx, r.controllers.Start, r.kwok.Start)
}

func (r *podRunner) stop() {
	if !r.running() {
		return
	}
	r.stopBinding()
	r.stopBinding = nil
	r.controllers.Kill()
	r.kwok.Kill()
}

// bindPods puts each new pod on the member's only Node if that has room, which spares it a scheduler.
func (r *podRunner) bindPods(ctx context.Context) {
	client := r.member.Kube.CoreV1()
	bind := func(object any) {
		pod := object.(*corev1.Pod)
		// After a failure, the next resync tries again.
		if !r.hasRoom(ctx, pod) {
			return
		}
		_ = client.Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name},
			Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName(r.member.Name)},
		}, metav1.CreateOptions{})
	}
	unbound := fields.OneTermEqualSelector("spec.nodeName", "")
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(client.RESTClient(), "pods", metav1.NamespaceAll, unbound),
		ObjectType:    &corev1.Pod{},
		ResyncPeriod:  time.Second,
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: bind, UpdateFunc: func(_, pod any) { bind(pod) }},
	})
	informer.RunWithContext(ctx)
}

func (r *podRunner) hasRoom(ctx context.Context, pod *corev1.Pod) bool {
	if len(requestsOf(*pod)) == 0 {
		return true
	}
	client := r.member.Kube.CoreV1()
	node, err := client.Nodes().Get(ctx, nodeName(r.member.Name), metav1.GetOptions{})
	if err != nil {
		return false
	}
	bound, err := client.Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{
		FieldSelector: "spec.nodeName=" + node.Name + ",status.phase!=Succeeded,status.phase!=Failed",
	})
	if err != nil {
		return false
	}
	total := requestsOf(append(bound.Items, *pod)...)
	for name := range requestsOf(*pod) {
		if requested := total[name]; requested.Cmp(node.Status.Allocatable[name]) > 0 {
			return false
		}
	}
	return true
}

func requestsOf(pods ...corev1.Pod) corev1.ResourceList {
	sum := util.EmptyResource()
	for i := range pods {
		sum.AddPodRequest(&pods[i].Spec)
	}
	return sum.ResourceList()
}
