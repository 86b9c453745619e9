package connect

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func setClusterKind(view *prism.EffectiveCluster) *prism.EffectiveCluster {
	view.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind("EffectiveCluster"))
	return view
}

// Cluster implements Backend.
func (c *Client) Cluster(ctx context.Context, name string) (*prism.EffectiveCluster, error) {
	view, err := c.prism.EffectiveClusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return setClusterKind(view), nil
}

// Clusters implements Backend.
func (c *Client) Clusters(ctx context.Context) ([]prism.EffectiveCluster, error) {
	list, err := c.prism.EffectiveClusters().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	collect(ctx, list.Gaps)
	for i := range list.Items {
		setClusterKind(&list.Items[i])
	}
	return list.Items, nil
}
