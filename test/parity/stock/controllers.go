package stock

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"sync"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/controllers/binding"
	"github.com/karmada-io/karmada/pkg/dependenciesdistributor"
	"github.com/karmada-io/karmada/pkg/detector"
	"github.com/karmada-io/karmada/pkg/features"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/eventfilter"
	"github.com/karmada-io/karmada/pkg/util/fedinformer/keys"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/world"
)

var (
	skippedNamespaces = []*regexp.Regexp{regexp.MustCompile("^kube-.*$")}
	interpreter       = sync.OnceValue(func() resourceinterpreter.ResourceInterpreter {
		server := NewServer()
		_, err := server.Put(Encode(world.WidgetRules))
		interpreter := resourceinterpreter.NewResourceInterpreter(informers{server: server}, nil)
		if err = errors.Join(err, interpreter.Start(context.Background())); err != nil {
			panic(err)
		}
		return interpreter
	})
)

// Controllers is a running controller manager. The reconcilers and the detector's
// event handlers are Karmada's; the other triggers restate unexported predicates.
type Controllers struct {
	server   *Server
	detector *detector.ResourceDetector

	templates, policies, clusterPolicies, parents, bindings, clusterBindings queue
}

// Start starts the controllers on a server that holds no bindings yet.
func Start(server *Server) *Controllers {
	c := Resume(server)
	for _, stored := range server.List() {
		c.observe(nil, stored)
	}
	return c
}

func newControllers(server *Server) *Controllers {
	api, cached, events := typedClient{server: server}, informers{server: server}, &record.FakeRecorder{}
	overrides := overridemanager.New(api, events)
	c := &Controllers{server: server}
	c.detector = &detector.ResourceDetector{
		Client: api, DynamicClient: cached, InformerManager: cached, RESTMapper: mapper, EventRecorder: events,
		ResourceInterpreter: interpreter(), SkippedPropagatingNamespaces: skippedNamespaces, Processor: &c.templates,
	}
	setField(c.detector, "waitingObjects", map[keys.ClusterWideKey]struct{}{})
	setField(c.detector, "policyReconcileWorker", &c.policies)
	setField(c.detector, "clusterPolicyReconcileWorker", &c.clusterPolicies)
	c.templates = queue{keyOf: detector.ResourceItemKeyFunc, reconcile: c.detector.Reconcile}
	c.policies = queue{keyOf: detector.NamespacedKeyFunc, reconcile: c.detector.ReconcilePropagationPolicy}
	c.clusterPolicies = queue{keyOf: detector.NamespacedKeyFunc, reconcile: c.detector.ReconcileClusterPropagationPolicy}
	c.parents = queueOf(&dependenciesdistributor.DependenciesDistributor{
		Client: api, DynamicClient: cached, InformerManager: cached, RESTMapper: mapper, EventRecorder: events,
		ResourceInterpreter: interpreter(),
	})
	c.bindings = queueOf(&binding.ResourceBindingController{
		Client: api, DynamicClient: cached, InformerManager: cached, RESTMapper: mapper, EventRecorder: events,
		ResourceInterpreter: interpreter(), OverrideManager: overrides,
	})
	c.clusterBindings = queueOf(&binding.ClusterResourceBindingController{
		Client: api, DynamicClient: cached, InformerManager: cached, RESTMapper: mapper, EventRecorder: events,
		ResourceInterpreter: interpreter(), OverrideManager: overrides,
	})
	return c
}

// setField sets a field that the detector's Start would, along with goroutines.
func setField(target any, name string, value any) {
	field := reflect.ValueOf(target).Elem().FieldByName(name)
	reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Set(reflect.ValueOf(value))
}

func queueOf(reconciler reconcile.Reconciler) queue {
	return queue{
		keyOf: func(o any) (util.QueueKey, error) { return client.ObjectKeyFromObject(o.(client.Object)), nil },
		reconcile: func(key util.QueueKey) error {
			result, err := reconciler.Reconcile(context.Background(), reconcile.Request{NamespacedName: key.(types.NamespacedName)})
			if err == nil && result.RequeueAfter > 0 {
				return errors.New("requeued")
			}
			return err
		},
	}
}

func (c *Controllers) queues() []*queue {
	return []*queue{&c.templates, &c.policies, &c.clusterPolicies, &c.parents, &c.bindings, &c.clusterBindings}
}

// Round drains every queue, after retrying what failed before.
func (c *Controllers) Round() {
	queues := c.queues()
	for slices.ContainsFunc(queues, (*queue).step) {
		continue
	}
	for _, q := range queues {
		q.retry()
	}
}

// Retrying returns the templates that the detector has failed on and will try again.
func (c *Controllers) Retrying() map[model.Key]bool {
	retrying := map[model.Key]bool{}
	for _, item := range c.templates.pending {
		key := item.(keys.ClusterWideKeyWithConfig).ClusterWideKey
		retrying[model.Key{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}] = true
	}
	return retrying
}

func (c *Controllers) observe(old, current *Stored) {
	var versions []client.Object
	for _, stored := range []*Stored{old, current} {
		if stored != nil {
			versions = append(versions, stored.Object)
		}
	}
	first, last := versions[0], versions[len(versions)-1]
	updated := len(versions) == 2
	if _, ok := last.(*unstructured.Unstructured); ok {
		c.observeTemplate(first.(*unstructured.Unstructured), last.(*unstructured.Unstructured), updated)
		return
	}
	if updated && first.GetGeneration() == last.GetGeneration() {
		return
	}
	switch o := last.(type) {
	case *policyv1alpha1.PropagationPolicy:
		c.policies.Enqueue(o)
		c.detector.OnPropagationPolicyUpdate(first, o)
	case *policyv1alpha1.ClusterPropagationPolicy:
		c.clusterPolicies.Enqueue(o)
		c.detector.OnClusterPropagationPolicyUpdate(first, o)
	case *policyv1alpha1.OverridePolicy, *policyv1alpha1.ClusterOverridePolicy:
		for _, version := range versions {
			c.observeOverride(version.GetNamespace(), specOf(version).(*policyv1alpha1.OverrideSpec).ResourceSelectors)
		}
	case *workv1alpha2.ClusterResourceBinding:
		c.clusterBindings.Enqueue(o)
	case *workv1alpha2.ResourceBinding:
		c.bindings.Enqueue(o)
		distributes := features.FeatureGate.Enabled(features.PropagateDeps) && (o.Spec.PropagateDeps || BindingSpec(first).PropagateDeps)
		if distributes && (old != nil || len(o.Spec.Clusters) > 0) {
			c.parents.Enqueue(o)
		}
	}
}

func (c *Controllers) observeTemplate(old, current *unstructured.Unstructured, updated bool) {
	switch {
	case !c.detector.EventFilter(current):
	case updated:
		c.detector.OnUpdate(old, current)
	default:
		c.detector.OnAdd(current, false)
	}
	if updated && !eventfilter.SpecificationChanged(old, current) {
		return
	}
	for _, parent := range c.server.List(karmada.KindResourceBinding) {
		var dependencies []configv1alpha1.DependentObjectReference
		// A binding without the annotation has no dependencies.
		_ = json.Unmarshal([]byte(parent.Object.GetAnnotations()[util.DependenciesAnnotationKey]), &dependencies)
		if slices.ContainsFunc(dependencies, func(d configv1alpha1.DependentObjectReference) bool { return refersTo(d, old) || refersTo(d, current) }) {
			c.parents.Enqueue(parent.Object)
		}
	}
}

func refersTo(d configv1alpha1.DependentObjectReference, o *unstructured.Unstructured) bool {
	if d.APIVersion != o.GetAPIVersion() || d.Kind != o.GetKind() || d.Namespace != o.GetNamespace() {
		return false
	}
	if d.Name != "" {
		return d.Name == o.GetName()
	}
	selector, err := metav1.LabelSelectorAsSelector(d.LabelSelector)
	return err == nil && selector.Matches(labels.Set(o.GetLabels()))
}

func (c *Controllers) observeOverride(namespace string, selectors []policyv1alpha1.ResourceSelector) {
	for _, b := range c.server.List(karmada.KindResourceBinding, karmada.KindClusterResourceBinding) {
		if namespace != "" && namespace != b.Key.Namespace {
			continue
		}
		template := c.server.Get(Subject(b.Object))
		switch {
		case len(selectors) > 0 && (template == nil || !util.ResourceMatchSelectors(template.Object.(*unstructured.Unstructured), selectors...)):
		case b.Key.Namespace == "":
			c.clusterBindings.Enqueue(b.Object)
		default:
			c.bindings.Enqueue(b.Object)
		}
	}
}

// BindingSpec returns the spec of a binding of either scope.
func BindingSpec(o client.Object) *workv1alpha2.ResourceBindingSpec {
	return specOf(o).(*workv1alpha2.ResourceBindingSpec)
}

// Subject returns the key of a binding's template.
func Subject(o client.Object) model.Key {
	r := BindingSpec(o).Resource
	return model.KeyOf(r.APIVersion, r.Kind, r.Namespace, r.Name)
}

// PropagationSpec returns the spec of a propagation policy of either scope.
func PropagationSpec(o client.Object) *policyv1alpha1.PropagationSpec {
	return specOf(o).(*policyv1alpha1.PropagationSpec)
}

// BindingStatus returns the status of a binding of either scope.
func BindingStatus(o client.Object) *workv1alpha2.ResourceBindingStatus {
	return reflect.ValueOf(o).Elem().FieldByName("Status").Addr().Interface().(*workv1alpha2.ResourceBindingStatus)
}
