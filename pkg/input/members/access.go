package members

import (
	"context"
	"fmt"
	"net/http"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
)

// Access is one caller's way to objects, on the control plane and in members.
type Access struct {
	Catalog *kinds.Catalog
	Content dynamic.Interface
	// Member returns a client for a member cluster.
	Member func(cluster string) (dynamic.Interface, error)
}

// NewAccess reads from a Karmada API server, and from members through its clusters/proxy.
func NewAccess(config *rest.Config, catalog *kinds.Catalog) (*Access, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	a := &Access{Catalog: catalog, Member: func(cluster string) (dynamic.Interface, error) {
		return throughProxy(config, client, cluster)
	}}
	a.Content, err = dynamic.NewForConfigAndClient(config, client)
	return a, err
}

func throughProxy(config *rest.Config, client *http.Client, cluster string) (dynamic.Interface, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	proxied := rest.CopyConfig(config)
	proxied.Host = server.JoinPath("apis", clusterv1alpha1.GroupVersion.String(), "clusters", cluster, "proxy").String()
	return dynamic.NewForConfigAndClient(proxied, client)
}

// Resource returns the resource of a kind, at its preferred version.
func (a *Access) Resource(groupKind schema.GroupKind) (schema.GroupVersionResource, error) {
	kind, served := a.Catalog.Get(groupKind)
	if !served {
		return schema.GroupVersionResource{}, fmt.Errorf("the control plane does not serve %s", groupKind)
	}
	return kind.Preferred().WithResource(kind.Resource), nil
}

// Get returns an object on the control plane.
func (a *Access) Get(ctx context.Context, key model.Key) (*unstructured.Unstructured, error) {
	resource, err := a.Resource(key.GroupKind())
	if err != nil {
		return nil, err
	}
	return a.Content.Resource(resource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
}

// LacksProxy is true only if clusters/proxy is known not to reach a member. A caller who may not get the Cluster
// finds out by asking.
func (a *Access) LacksProxy(ctx context.Context, name string) bool {
	cluster, err := a.Get(ctx, model.ClusterKey(name))
	return err == nil && !HasProxy(cluster)
}
