// Package backend answers the plugin's questions, from a Prism server or from
// files, through one interface.
package backend

import (
	"context"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/state"
)

// Backend is Prism's API. Cluster-scoped views have an empty namespace and the
// type of their namespaced twins. A missing view is a NotFound API error.
type Backend interface {
	ClusterViews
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
	// Source returns the file and line of an object, if it came from one.
	Source(key state.Key) string
	// Position is Source for a field of the object, such as spec.rules[0] or /spec/rules/0.
	Position(key state.Key, field string) (at files.Position, inFile bool)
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
