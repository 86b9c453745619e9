package backend

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// ClusterViews is the part of a Backend that has EffectiveClusters.
type ClusterViews interface {
	Cluster(ctx context.Context, name string) (*prism.EffectiveCluster, error)
	// Clusters returns them all, sorted by name.
	Clusters(ctx context.Context) ([]prism.EffectiveCluster, error)
}

func setClusterKind(view *prism.EffectiveCluster) *prism.EffectiveCluster {
	view.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind("EffectiveCluster"))
	return view
}

// Cluster implements Backend.
func (l *Live) Cluster(ctx context.Context, name string) (*prism.EffectiveCluster, error) {
	view, err := l.prism.EffectiveClusters().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return setClusterKind(view), nil
}

// Clusters implements Backend.
func (l *Live) Clusters(ctx context.Context) ([]prism.EffectiveCluster, error) {
	list, err := l.prism.EffectiveClusters().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for i := range list.Items {
		setClusterKind(&list.Items[i])
	}
	return list.Items, nil
}

// Cluster implements Backend.
func (o *Offline) Cluster(_ context.Context, name string) (*prism.EffectiveCluster, error) {
	for _, view := range o.views.Clusters() {
		if view.Name == name {
			return setClusterKind(view.DeepCopy()), nil
		}
	}
	return nil, notFound(name)
}

// Clusters implements Backend.
func (o *Offline) Clusters(context.Context) ([]prism.EffectiveCluster, error) {
	var found []prism.EffectiveCluster
	for _, view := range o.views.Clusters() {
		found = append(found, *setClusterKind(view.DeepCopy()))
	}
	return found, nil
}
