package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	karmadaclientset "github.com/karmada-io/karmada/pkg/generated/clientset/versioned"
	karmadainformers "github.com/karmada-io/karmada/pkg/generated/informers/externalversions"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/fedinformer"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	bareRow = "bare"
	// bareFlag has this program be the bare client, so that it has a process to be measured in.
	bareFlag = "be-bare-client"
)

// figure is one that the bare client took of itself.
type figure struct {
	Title string
	Unit  unit
	Value float64
}

// bare measures a client that keeps the same watches and makes the same writes, and decides nothing.
func (r *run) bare(ctx context.Context) error {
	self, err := os.Executable()
	if err := errors.Join(err, r.side.process.Stop(ctx)); err != nil {
		return err
	}
	client := exec.CommandContext(ctx, self, "--"+bareFlag, r.plane.Karmada.Kubeconfig)
	client.Stderr = os.Stderr
	out, err := client.Output()
	if err != nil {
		return err
	}
	var figures []figure
	err = json.Unmarshal(out, &figures)
	for _, f := range figures {
		r.results.add("A bare client: "+f.Title, f.Unit, f.Value)
	}
	return err
}

// bareClient holds the load in client-go's informers, less the managedFields.
type bareClient struct {
	kube        kubernetes.Interface
	karmada     karmadaclientset.Interface
	deployments []*appsv1.Deployment
	bindings    []*workv1alpha2.ResourceBinding
	works       []*workv1alpha1.Work
	// echoes counts the writes of Works that have come back through the watch.
	echoes  atomic.Int64
	figures []figure
}

func beBareClient(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	config.QPS = -1
	c := &bareClient{kube: kubernetes.NewForConfigOrDie(config), karmada: karmadaclientset.NewForConfigOrDie(config)}
	if err := c.watch(ctx); err != nil {
		return err
	}
	// Later it holds each Work twice, as it is and as it was.
	used, err := usageOfPID(os.Getpid())
	c.figures = append(c.figures, figure{"peak memory until it has listed", mebibytes, used.peakMiB})
	if err := errors.Join(err, c.measure(ctx, "the override's writes", c.override), c.measure(ctx, "a cold start's writes", c.createAgain)); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(c.figures)
}

func (c *bareClient) watch(ctx context.Context) error {
	kube := informers.NewSharedInformerFactoryWithOptions(c.kube, 0, informers.WithTransform(fedinformer.StripUnusedFields))
	karmada := karmadainformers.NewSharedInformerFactoryWithOptions(c.karmada, 0, karmadainformers.WithTransform(fedinformer.StripUnusedFields))
	deployments, bindings, works := kube.Apps().V1().Deployments().Lister(), karmada.Work().V1alpha2().ResourceBindings().Lister(), karmada.Work().V1alpha1().Works()
	kube.Core().V1().ConfigMaps().Informer()
	karmada.Policy().V1alpha1().PropagationPolicies().Informer()
	karmada.Cluster().V1alpha1().Clusters().Informer()
	if _, err := works.Informer().AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(_ any, listed bool) {
			if !listed {
				c.echoes.Add(1)
			}
		},
		UpdateFunc: func(old, work any) {
			c.echoes.Add(work.(*workv1alpha1.Work).Generation - old.(*workv1alpha1.Work).Generation)
		},
	}); err != nil {
		return err
	}
	kube.Start(ctx.Done())
	karmada.Start(ctx.Done())
	kube.WaitForCacheSync(ctx.Done())
	karmada.WaitForCacheSync(ctx.Done())
	// A lister cannot fail.
	c.deployments, _ = deployments.List(labels.Everything())
	c.bindings, _ = bindings.List(labels.Everything())
	c.works, _ = works.Lister().List(labels.Everything())
	c.works = slices.DeleteFunc(c.works, func(w *workv1alpha1.Work) bool { return w.Labels[workv1alpha2.ResourceBindingPermanentIDLabel] == "" })
	return ctx.Err()
}

// measure takes the time and CPU of some writes. send starts them, and returns how many are of Works.
func (c *bareClient) measure(ctx context.Context, title string, send func(context.Context, *errgroup.Group) int) error {
	before, err := usageOfPID(os.Getpid())
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(writers)
	c.echoes.Store(0)
	began := time.Now()
	works := send(ctx, &group)
	if err := errors.Join(group.Wait(), atLeast(1, works, "Works")); err != nil {
		return err
	}
	echoed := func(context.Context) (bool, error) { return c.echoes.Load() >= int64(works), nil }
	if err := wait.PollUntilContextCancel(ctx, workPolling, true, echoed); err != nil {
		return err
	}
	after, err := usageOfPID(os.Getpid())
	c.figures = append(c.figures,
		figure{title, seconds, time.Since(began).Seconds()}, figure{title + ": CPU", seconds, after.cpuSeconds - before.cpuSeconds})
	return err
}

func (c *bareClient) override(ctx context.Context, group *errgroup.Group) (works int) {
	for _, work := range c.works {
		manifest := work.Spec.Workload.Manifests[0].Raw
		if !isDeployment(manifest) {
			continue
		}
		works++
		group.Go(func() error {
			labelled := bytes.Replace(manifest, []byte(`"labels":{`), []byte(`"labels":{"bench-bare":"applied",`), 1)
			patch := fmt.Appendf(nil, `{"spec":{"workload":{"manifests":[%s]}}}`, labelled)
			return errorOf(c.karmada.WorkV1alpha1().Works(work.Namespace).Patch(ctx, work.Name, types.MergePatchType, patch, metav1.PatchOptions{}))
		})
	}
	return works
}

// createAgain labels each Deployment, as a claim does, and creates each binding and Work under another name.
func (c *bareClient) createAgain(ctx context.Context, group *errgroup.Group) (works int) {
	renamed := func(m metav1.ObjectMeta) metav1.ObjectMeta {
		m = *m.DeepCopy()
		delete(m.Annotations, util.PolicyPlacementAnnotation)
		return metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name + "-bare", Labels: m.Labels, Annotations: m.Annotations}
	}
	for _, d := range c.deployments {
		group.Go(func() error {
			claim := []byte(`{"metadata":{"labels":{"bench-bare":"claimed"}}}`)
			return errorOf(c.kube.AppsV1().Deployments(d.Namespace).Patch(ctx, d.Name, types.MergePatchType, claim, metav1.PatchOptions{}))
		})
	}
	for _, b := range c.bindings {
		group.Go(func() error {
			again := &workv1alpha2.ResourceBinding{ObjectMeta: renamed(b.ObjectMeta), Spec: b.Spec}
			again.Spec.Clusters = nil
			return errorOf(c.karmada.WorkV1alpha2().ResourceBindings(b.Namespace).Create(ctx, again, metav1.CreateOptions{}))
		})
	}
	for _, w := range c.works {
		group.Go(func() error {
			again := &workv1alpha1.Work{ObjectMeta: renamed(w.ObjectMeta), Spec: w.Spec}
			return errorOf(c.karmada.WorkV1alpha1().Works(w.Namespace).Create(ctx, again, metav1.CreateOptions{}))
		})
	}
	return len(c.works)
}

func isDeployment(manifest []byte) bool {
	return bytes.Contains(manifest, []byte(`"kind":"Deployment"`))
}
