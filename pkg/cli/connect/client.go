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
)

// ErrNotRegistered is the error of an API server that has no Prism.
var ErrNotRegistered = errors.New("the API server does not serve " + prism.GroupName)

// Client asks Prism's API.
type Client struct {
	hasCluster func(ctx context.Context, name string) bool
	prism      prismclient.PrismV1alpha1Interface
	kinds      func() (*kinds.Catalog, error)
}

var _ Backend = (*Client)(nil)

// Connect connects to a control plane, and fails clearly if it has no Prism.
// warn is told once of each of the server's warnings.
func Connect(config *rest.Config, warn func(message string)) (*Client, error) {
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = &serverWarnings{warn: warn}
	clients, err := versioned.NewForConfig(config)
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
		prism: api, kinds: sync.OnceValues(func() (*kinds.Catalog, error) { return kinds.Discover(clients.Discovery()) }),
		hasCluster: func(ctx context.Context, name string) bool {
			request := api.RESTClient().Get().AbsPath("apis", clusterv1alpha1.GroupVersion.String()).Resource("clusters").Name(name)
			return !apierrors.IsNotFound(request.Do(ctx).Error())
		},
	}, nil
}

// Kinds implements Backend.
func (c *Client) Kinds() (*kinds.Catalog, error) { return c.kinds() }

// Binding implements Backend.
func (c *Client) Binding(ctx context.Context, namespace, name string) (*prism.EffectiveBinding, error) {
	if namespace == "" {
		view, err := c.prism.ClusterEffectiveBindings().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		collectOfView(ctx, view.Status.Gaps)
		return setBindingKind((*prism.EffectiveBinding)(view)), nil
	}
	view, err := c.prism.EffectiveBindings(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	collectOfView(ctx, view.Status.Gaps)
	return setBindingKind(view), nil
}

// Match implements Backend.
func (c *Client) Match(ctx context.Context, namespace, name string) (*prism.PolicyMatch, error) {
	if namespace == "" {
		view, err := c.prism.ClusterPolicyMatches().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		collectOfView(ctx, view.Status.Gaps)
		return setMatchKind((*prism.PolicyMatch)(view)), nil
	}
	view, err := c.prism.PolicyMatches(namespace).Get(ctx, name, metav1.GetOptions{})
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

// Bindings implements Backend.
func (c *Client) Bindings(ctx context.Context, filter Filter) ([]prism.EffectiveBinding, error) {
	var views []prism.EffectiveBinding
	if filter.Namespace == "" {
		list, err := c.prism.ClusterEffectiveBindings().List(ctx, filter.listOptions())
		if err != nil {
			return nil, err
		}
		collect(ctx, list.Gaps)
		for i := range list.Items {
			views = append(views, *setBindingKind((*prism.EffectiveBinding)(&list.Items[i])))
		}
	}
	list, err := c.prism.EffectiveBindings(filter.Namespace).List(ctx, filter.listOptions())
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	for i := range list.Items {
		views = append(views, *setBindingKind(&list.Items[i]))
	}
	return views, nil
}

// Matches implements Backend.
func (c *Client) Matches(ctx context.Context, filter Filter) ([]prism.PolicyMatch, error) {
	var views []prism.PolicyMatch
	if filter.Namespace == "" {
		list, err := c.prism.ClusterPolicyMatches().List(ctx, filter.listOptions())
		if err != nil {
			return nil, err
		}
		collect(ctx, list.Gaps)
		for i := range list.Items {
			views = append(views, *setMatchKind((*prism.PolicyMatch)(&list.Items[i])))
		}
	}
	list, err := c.prism.PolicyMatches(filter.Namespace).List(ctx, filter.listOptions())
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	for i := range list.Items {
		views = append(views, *setMatchKind(&list.Items[i]))
	}
	return views, nil
}

// Manifests implements Backend.
func (c *Client) Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error) {
	var client prismclient.EffectiveBindingExpansion = c.prism.EffectiveBindings(view.Namespace)
	if view.Namespace == "" {
		client = c.prism.ClusterEffectiveBindings()
	}
	manifests, err := client.GetManifests(ctx, view.Name, prism.ManifestsOptions{Cluster: cluster})
	if err != nil {
		return nil, err
	}
	return manifests.Items, nil
}

// Preview implements Backend.
func (c *Client) Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error) {
	answer, err := c.ask(ctx, spec)
	if err != nil {
		return prism.PropagationPreviewStatus{}, err
	}
	return answer.Status, nil
}

// Drill implements Backend.
func (c *Client) Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error) {
	question := &prism.Drill{ObjectMeta: metav1.ObjectMeta{Name: "kubectl-prism"}, Spec: spec}
	answer, err := c.prism.Drills().Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return prism.DrillStatus{}, err
	}
	return answer.Status, nil
}

func (c *Client) ask(ctx context.Context, spec prism.PropagationPreviewSpec) (*prism.PropagationPreview, error) {
	question := &prism.PropagationPreview{ObjectMeta: metav1.ObjectMeta{Name: "kubectl-prism"}, Spec: spec}
	return c.prism.PropagationPreviews().Create(ctx, question, metav1.CreateOptions{})
}

// Settings returns the values of the server's flags that change outcomes.
func (c *Client) Settings(ctx context.Context) (map[string]string, error) {
	answer, err := c.ask(ctx, prism.PropagationPreviewSpec{})
	if err != nil {
		return nil, err
	}
	recorded, ok := answer.Annotations[prism.SettingsAnnotation]
	if !ok {
		return nil, errors.New("the server shows its settings only to those who may get every namespace, and a snapshot needs them")
	}
	var settings map[string]string
	if err := json.Unmarshal([]byte(recorded), &settings); err != nil {
		return nil, fmt.Errorf("the server's settings: %w", err)
	}
	return settings, nil
}

// HasCluster implements Backend.
func (c *Client) HasCluster(ctx context.Context, name string) bool { return c.hasCluster(ctx, name) }

// EffectiveSettings returns the server's settings, each with its source.
func (c *Client) EffectiveSettings(ctx context.Context) ([]prism.EffectiveSetting, error) {
	list, err := c.prism.EffectiveSettings().List(ctx, metav1.ListOptions{})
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

func (w *serverWarnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	if _, told := w.told.LoadOrStore(text, true); !told {
		w.warn(text)
	}
}
