package stock

import (
	"context"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/generated/clientset/versioned"
	workclient "github.com/karmada-io/karmada/pkg/generated/clientset/versioned/typed/work/v1alpha2"
	clusterlisters "github.com/karmada-io/karmada/pkg/generated/listers/cluster/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// clusterLister lists in the order of names, where an informer's has that of a map.
type clusterLister struct {
	clusterlisters.ClusterLister
	server *Server
}

func (l clusterLister) List(labels.Selector) (clusters []*clusterv1alpha1.Cluster, _ error) {
	for _, stored := range l.server.List(karmada.KindCluster) {
		clusters = append(clusters, stored.Object.(*clusterv1alpha1.Cluster))
	}
	return clusters, nil
}

// bindingPatcher is as much of a clientset as the scheduler calls.
type bindingPatcher struct {
	versioned.Interface
	workclient.WorkV1alpha2Interface
	server *Server
}

func (c bindingPatcher) WorkV1alpha2() workclient.WorkV1alpha2Interface { return c }

func (c bindingPatcher) ResourceBindings(namespace string) workclient.ResourceBindingInterface {
	return namespacedBindings{server: c.server, namespace: namespace}
}

func (c bindingPatcher) ClusterResourceBindings() workclient.ClusterResourceBindingInterface {
	return clusterBindings{server: c.server}
}

type namespacedBindings struct {
	workclient.ResourceBindingInterface
	server    *Server
	namespace string
}

func (c namespacedBindings) Patch(
	_ context.Context, name string, _ types.PatchType, patch []byte, _ metav1.PatchOptions, _ ...string,
) (*workv1alpha2.ResourceBinding, error) {
	return patched[workv1alpha2.ResourceBinding](c.server, model.BindingKey(c.namespace, name), patch)
}

type clusterBindings struct {
	workclient.ClusterResourceBindingInterface
	server *Server
}

func (c clusterBindings) Patch(
	_ context.Context, name string, _ types.PatchType, patch []byte, _ metav1.PatchOptions, _ ...string,
) (*workv1alpha2.ClusterResourceBinding, error) {
	return patched[workv1alpha2.ClusterResourceBinding](c.server, model.BindingKey("", name), patch)
}

func patched[T any](server *Server, key model.Key, patch []byte) (*T, error) {
	if err := server.Patch(key, patch); err != nil {
		return nil, err
	}
	return any(server.Get(key).Object).(*T), nil
}
