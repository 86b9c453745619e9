// Package connect answers the plugin's questions, through one client of Prism's API: that of a
// server, or one that is served in this process from a control plane or from files.
package connect

import (
	"context"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/kinds"
)

// Backend is Prism's API. Cluster-scoped views have an empty namespace and the
// type of their namespaced twins. A missing view is a NotFound API error.
type Backend interface {
	Kinds() (*kinds.Catalog, error)
	Binding(ctx context.Context, namespace, name string) (*prism.EffectiveBinding, error)
	Match(ctx context.Context, namespace, name string) (*prism.PolicyMatch, error)
	Bindings(ctx context.Context, filter Filter) ([]prism.EffectiveBinding, error)
	Matches(ctx context.Context, filter Filter) ([]prism.PolicyMatch, error)
	// Manifests returns what every cluster gets, or only the one named.
	Manifests(ctx context.Context, view *prism.EffectiveBinding, cluster string) ([]prism.ClusterManifest, error)
	Preview(ctx context.Context, spec prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error)
	Drill(ctx context.Context, spec prism.DrillSpec) (prism.DrillStatus, error)
	// HasCluster is false only if the cluster is known not to exist.
	HasCluster(ctx context.Context, name string) bool
	Cluster(ctx context.Context, name string) (*prism.EffectiveCluster, error)
	// Clusters returns them all, sorted by name.
	Clusters(ctx context.Context) ([]prism.EffectiveCluster, error)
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
