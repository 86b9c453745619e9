// Package connect is the plugin's one client of Prism's API. That is a server's, or it is served in this process:
// by direct from a control plane, and by offline from files.
package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/generated/clientset/versioned"
	prismclient "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/server/roles"
)

// ErrNotRegistered is the error of an API server that has no Prism.
var ErrNotRegistered = errors.New("the API server does not serve " + prism.GroupName)

// Client asks Prism's API. Cluster-scoped views have an empty namespace and the type of their namespaced twins.
// A missing view is a NotFound API error.
type Client struct {
	API   prismclient.PrismV1alpha1Interface
	Kinds func() (*kinds.Catalog, error)
	// HasCluster is false only if the cluster is known not to exist.
	HasCluster func(ctx context.Context, name string) bool
	// Config leads to the same API. It is nil for files.
	Config *rest.Config
}

// Views is the part of Client that tells of objects and policies.
type Views interface {
	Binding(ctx context.Context, namespace, name string) (*prism.EffectiveBinding, error)
	Match(ctx context.Context, namespace, name string) (*prism.PolicyMatch, error)
	Bindings(ctx context.Context, filter Filter) ([]prism.EffectiveBinding, error)
	Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error)
}

// Filter narrows a list. Empty fields do not narrow it.
type Filter struct {
	// Namespace, when empty, also lets cluster-scoped views through.
	Namespace string
	// Name is that of the view.
	Name string
	// Labels is a label selector.
	Labels string
}

// Connect connects to a control plane, and fails clearly if it has no Prism.
// warn is told once of each of the server's warnings.
func Connect(config *rest.Config, warn func(message string)) (*Client, error) {
	warned := rest.CopyConfig(config)
	warned.WarningHandlerWithContext = &serverWarnings{warn: warn}
	warned.Wrap(roles.Name)
	clients, err := versioned.NewForConfig(warned)
	if err != nil {
		return nil, err
	}
	_, err = clients.Discovery().ServerResourcesForGroupVersion(prism.SchemeGroupVersion.String())
	switch {
	case apierrors.IsNotFound(err):
		return nil, ErrNotRegistered
	case apierrors.IsServiceUnavailable(err):
		return nil, fmt.Errorf("%s cannot reach its Prism server; run `kubectl prism doctor`, or pass --direct: %w", config.Host, err)
	case errors.As(err, new(*url.Error)):
		return nil, fmt.Errorf("cannot reach the Karmada API server (to work on files, use --offline): %w", err)
	case err != nil:
		return nil, err
	}
	api := clients.PrismV1alpha1()
	return &Client{
		API: api, Config: config,
		Kinds: sync.OnceValues(func() (*kinds.Catalog, error) { return kinds.Discover(clients.Discovery()) }),
		HasCluster: func(ctx context.Context, name string) bool {
			request := api.RESTClient().Get().AbsPath("apis", clusterv1alpha1.GroupVersion.String()).Resource("clusters").Name(name)
			return !apierrors.IsNotFound(request.Do(ctx).Error())
		},
	}, nil
}

// Binding returns the view of an object.
func (c *Client) Binding(ctx context.Context, namespace, name string) (view *prism.EffectiveBinding, err error) {
	if namespace == "" {
		twin, getErr := c.API.ClusterEffectiveBindings().Get(ctx, name, metav1.GetOptions{})
		view, err = (*prism.EffectiveBinding)(twin), getErr
	} else {
		view, err = c.API.EffectiveBindings(namespace).Get(ctx, name, metav1.GetOptions{})
	}
	if err != nil {
		return nil, err
	}
	collectOfView(ctx, view.Status.Gaps)
	return setBindingKind(view), nil
}

// Match returns the view of a policy.
func (c *Client) Match(ctx context.Context, namespace, name string) (view *prism.PolicyMatch, err error) {
	if namespace == "" {
		twin, getErr := c.API.ClusterPolicyMatches().Get(ctx, name, metav1.GetOptions{})
		view, err = (*prism.PolicyMatch)(twin), getErr
	} else {
		view, err = c.API.PolicyMatches(namespace).Get(ctx, name, metav1.GetOptions{})
	}
	if err != nil {
		return nil, err
	}
	collectOfView(ctx, view.Status.Gaps)
	return setMatchKind(view), nil
}

func (f Filter) listOptions() metav1.ListOptions {
	options := metav1.ListOptions{LabelSelector: f.Labels}
	if f.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", f.Name).String()
	}
	return options
}

// Bindings lists the views of objects.
func (c *Client) Bindings(ctx context.Context, filter Filter) ([]prism.EffectiveBinding, error) {
	var views []prism.EffectiveBinding
	if filter.Namespace == "" {
		list, err := c.API.ClusterEffectiveBindings().List(ctx, filter.listOptions())
		if err != nil {
			return nil, err
		}
		collect(ctx, list.Gaps)
		for i := range list.Items {
			views = append(views, *setBindingKind((*prism.EffectiveBinding)(&list.Items[i])))
		}
	}
	list, err := c.API.EffectiveBindings(filter.Namespace).List(ctx, filter.listOptions())
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	for i := range list.Items {
		views = append(views, *setBindingKind(&list.Items[i]))
	}
	return views, nil
}

// Matches lists the views of policies.
func (c *Client) Matches(ctx context.Context, filter Filter) ([]prism.PolicyMatch, error) {
	var views []prism.PolicyMatch
	if filter.Namespace == "" {
		list, err := c.API.ClusterPolicyMatches().List(ctx, filter.listOptions())
		if err != nil {
			return nil, err
		}
		collect(ctx, list.Gaps)
		for i := range list.Items {
			views = append(views, *setMatchKind((*prism.PolicyMatch)(&list.Items[i])))
		}
	}
	list, err := c.API.PolicyMatches(filter.Namespace).List(ctx, filter.listOptions())
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	for i := range list.Items {
		views = append(views, *setMatchKind(&list.Items[i]))
	}
	return views, nil
}

// Manifests returns what every cluster gets, or only the one named.
func (c *Client) Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error) {
	manifests, err := c.subresourcesOf(view).GetManifests(ctx, view.Name, prism.ManifestsOptions{Cluster: cluster})
	if err != nil {
		return nil, err
	}
	return manifests.Items, nil
}

// Schedule returns the scheduler's working.
func (c *Client) Schedule(ctx context.Context, view *prism.EffectiveBinding) (*prism.Schedule, error) {
	schedule, err := c.subresourcesOf(view).GetSchedule(ctx, view.Name)
	if err != nil {
		return nil, err
	}
	schedule.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind("Schedule"))
	return schedule, nil
}

func (c *Client) subresourcesOf(view *prism.EffectiveBinding) prismclient.EffectiveBindingExpansion {
	if view.Namespace == "" {
		return c.API.ClusterEffectiveBindings()
	}
	return c.API.EffectiveBindings(view.Namespace)
}

// Plan returns the steps of a drain or a rebalance, and what they move.
func (c *Client) Plan(ctx context.Context, spec prism.PlacementPlanSpec) (prism.PlacementPlanStatus, error) {
	question := &prism.PlacementPlan{ObjectMeta: metav1.ObjectMeta{Name: "kubectl-prism"}, Spec: spec}
	answer, err := c.API.PlacementPlans().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return prism.PlacementPlanStatus{}, err
	}
	return answer.Status, nil
}

// Preview returns what a change would do.
func (c *Client) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	question := &prism.PropagationPreview{ObjectMeta: metav1.ObjectMeta{Name: "kubectl-prism"}, Spec: spec}
	return c.API.PropagationPreviews().Create(ctx, question, metav1.CreateOptions{})
}

// Drill returns what a loss of clusters would do.
func (c *Client) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	question := &prism.Drill{ObjectMeta: metav1.ObjectMeta{Name: "kubectl-prism"}, Spec: spec}
	answer, err := c.API.Drills().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return prism.DrillStatus{}, err
	}
	return answer.Status, nil
}

// ServerFlags returns the values of the server's flags that change outcomes.
func (c *Client) ServerFlags(ctx context.Context) (map[string]string, error) {
	answer, err := c.Preview(ctx, prism.PropagationPreviewSpec{})
	if err != nil {
		return nil, err
	}
	recorded, ok := answer.Annotations[prism.SettingsAnnotation]
	if !ok {
		return nil, errors.New("the server shows its settings only to those who may get every namespace, and a snapshot needs them")
	}
	var flags map[string]string
	if err := json.Unmarshal([]byte(recorded), &flags); err != nil {
		return nil, fmt.Errorf("the server's settings: %w", err)
	}
	return flags, nil
}

// EffectiveSettings returns the server's settings, each with its source.
func (c *Client) EffectiveSettings(ctx context.Context) ([]prism.EffectiveSetting, error) {
	list, err := c.API.EffectiveSettings().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

// serverWarnings tells the user of each warning once.
type serverWarnings struct {
	warn func(message string)
	told sync.Map
}

func (w *serverWarnings) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if ctx.Value(quietKey{}) != nil {
		return
	}
	if _, told := w.told.LoadOrStore(text, true); !told {
		w.warn(text)
	}
}

// Cluster returns the view of a cluster.
func (c *Client) Cluster(ctx context.Context, name string) (*prism.EffectiveCluster, error) {
	view, err := c.API.EffectiveClusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	view.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind("EffectiveCluster"))
	return view, nil
}

// Clusters lists the views of clusters, by name.
func (c *Client) Clusters(ctx context.Context) ([]prism.EffectiveCluster, error) {
	list, err := c.API.EffectiveClusters().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	return list.Items, nil
}

// Views carry their own kind, which a typed client drops.
func setBindingKind(view *prism.EffectiveBinding) *prism.EffectiveBinding {
	view.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind(twinKind(view.Namespace, "EffectiveBinding")))
	return view
}

func setMatchKind(view *prism.PolicyMatch) *prism.PolicyMatch {
	view.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind(twinKind(view.Namespace, "PolicyMatch")))
	return view
}

func twinKind(namespace, kind string) string {
	if namespace == "" {
		return "Cluster" + kind
	}
	return kind
}
