package reconcile

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/reconcile/writer"
	"github.com/karmada-prism/prism/pkg/store"
)

// rig runs the loop in virtual time, between views and an API that the test scripts.
type rig struct {
	*WithT
	reconciler *Reconciler
	stop       func()

	mu      sync.Mutex
	store   *store.Store
	results map[model.Key]*engine.Result
	plans   int

	apiMu  sync.Mutex
	sent   []*writer.Request
	refuse func(*writer.Request) error
	actual map[string]*metav1.ObjectMeta
	listed []metav1.PartialObjectMetadata
	events []corev1.Event
}

func parse(flags ...string) (Options, error) {
	var o Options
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	o.AddFlags(set)
	if err := set.Parse(flags); err != nil {
		return Options{}, err
	}
	if err := o.Validate(); err != nil {
		return Options{}, err
	}
	return o, nil
}

func withRig(t *testing.T, flags []string, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			WithT: NewWithT(t), store: store.New(),
			results: map[model.Key]*engine.Result{}, actual: map[string]*metav1.ObjectMeta{},
		}
		options, err := parse(append([]string{"--reconcile=assist"}, flags...)...)
		r.Expect(err).NotTo(HaveOccurred())
		r.store.SetKind(model.Kind{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps", Namespaced: true, Synced: true})
		r.reconciler = newReconciler(options, r, records, r, r)
		r.start()
		defer func() {
			r.stop()
			r.pass(time.Minute) // lets the libraries' goroutines end
		}()
		test(r)
	})
}

func (r *rig) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { r.reconciler.Run(ctx, writer.NoElection) })
	r.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

// handOver orders what the test has read and set before what the loop does next. A test touches the rig's fields only
// while the loop is blocked, but a timer that wakes the loop orders nothing.
func (r *rig) handOver() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.apiMu.Lock()
	defer r.apiMu.Unlock()
}

func (r *rig) pass(d time.Duration) {
	r.handOver()
	time.Sleep(d)
	synctest.Wait()
}

func (r *rig) publish(key model.Key, result *engine.Result) {
	before := r.results[key]
	r.results[key] = result
	r.reconciler.observe(key, before, result)
}

// due replaces a ConfigMap's writes, and puts what they start from in the store.
func (r *rig) due(name string, writes ...plan.Write) {
	r.show(&engine.Result{Key: template(name).Key, Template: template(name), Writes: writes})
}

func (r *rig) show(result *engine.Result) {
	r.mu.Lock()
	for _, w := range result.Writes {
		if w.Old != nil {
			r.store.Put(w.Old)
		}
	}
	r.publish(result.Key, result)
	r.mu.Unlock()
	synctest.Wait()
}

func (r *rig) Plan(key model.Key) *engine.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.plans++
	return r.results[key]
}

func (r *rig) Result(key model.Key) *engine.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.results[key]
}

func (r *rig) Results() []*engine.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.results))
}

func (r *rig) Read(read func(*store.Reader)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	read(r.store.Reader())
}

func (r *rig) Flush() {}

func (r *rig) Send(_ context.Context, req *writer.Request) (*metav1.ObjectMeta, error) {
	r.apiMu.Lock()
	refuse := r.refuse
	r.apiMu.Unlock()
	if refuse != nil {
		if err := refuse(req); err != nil {
			return nil, err
		}
	}
	if req.Namespace == records.Namespace {
		return &metav1.ObjectMeta{}, r.writeRecord(req)
	}
	r.apiMu.Lock()
	defer r.apiMu.Unlock()
	r.sent = append(r.sent, req)
	if req.Method == http.MethodDelete {
		return &metav1.ObjectMeta{}, nil
	}
	return &metav1.ObjectMeta{UID: "uid", Generation: 2, ResourceVersion: strconv.Itoa(100 + len(r.sent))}, nil
}

func (r *rig) Get(_ context.Context, at writer.Location) (*metav1.ObjectMeta, error) {
	r.apiMu.Lock()
	defer r.apiMu.Unlock()
	return r.actual[at.Resource.Resource+"/"+at.Name], nil
}

func (r *rig) List(context.Context, writer.Location) ([]metav1.PartialObjectMetadata, error) {
	r.apiMu.Lock()
	defer r.apiMu.Unlock()
	return r.listed, nil
}

func (r *rig) Serves(context.Context, schema.GroupKind) (bool, error) { return true, nil }

// written returns the namespace and name of each object written so far.
func (r *rig) written() []string {
	r.apiMu.Lock()
	defer r.apiMu.Unlock()
	var names []string
	for _, req := range r.sent {
		names = append(names, req.Namespace+"/"+req.Name)
	}
	return names
}

func (r *rig) Events(string) corev1client.EventInterface { return eventLog{rig: r} }

type eventLog struct {
	corev1client.EventInterface
	rig *rig
}

func (l eventLog) Create(_ context.Context, event *corev1.Event, _ metav1.CreateOptions) (*corev1.Event, error) {
	l.rig.apiMu.Lock()
	defer l.rig.apiMu.Unlock()
	l.rig.events = append(l.rig.events, *event)
	return event, nil
}

func (l eventLog) CreateWithEventNamespace(event *corev1.Event) (*corev1.Event, error) {
	return l.Create(context.Background(), event, metav1.CreateOptions{})
}

func (l eventLog) PatchWithEventNamespace(event *corev1.Event, _ []byte) (*corev1.Event, error) {
	return event, nil
}

func template(name string) *model.Template {
	return &model.Template{Meta: model.Meta{Key: model.KeyOf("v1", "ConfigMap", "ns", name), APIVersion: "v1", UID: "uid", ResourceVersion: "1"}}
}

func binding(name string) *model.Binding {
	b := &model.Binding{Meta: model.Meta{Key: model.BindingKey("ns", name+"-configmap"), UID: "uid", ResourceVersion: "2"}}
	b.Spec.Resource.APIVersion, b.Spec.Resource.Kind, b.Spec.Resource.Namespace, b.Spec.Resource.Name = "v1", "ConfigMap", "ns", name
	return b
}

// rewrite changes a Work, which is at a version, to have a manifest.
func rewrite(name, cluster string, version int, manifest string) plan.Write {
	old := model.Work{
		Meta:    model.Meta{Key: model.WorkKey(cluster, name), UID: "uid", Generation: 1, ResourceVersion: strconv.Itoa(version)},
		Cluster: cluster, Identity: template(name).Key, Manifest: model.NewManifest(`{}`),
	}
	updated := old
	updated.Manifest = model.NewManifest(manifest)
	return plan.ByAssist(plan.UpdateWork, prism.JobWorks, "because").Changing(&old, &updated)
}

func cleanup(name string) plan.Write {
	return plan.ByAssist(plan.DeleteBinding, prism.JobCleanup, "because").Changing(binding(name), nil).Guarded()
}
