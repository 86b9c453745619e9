package v1alpha1

import (
	"context"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// ClusterEffectiveBindingExpansion has the methods that client-gen cannot make.
type ClusterEffectiveBindingExpansion = EffectiveBindingExpansion

func (c *clusterEffectiveBindings) GetManifests(ctx context.Context, name string, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	return getManifests(ctx, c.GetClient().Get().Resource("clustereffectivebindings").Name(name), options)
}

func (c *clusterEffectiveBindings) GetSchedule(ctx context.Context, name string) (*prismv1alpha1.Schedule, error) {
	return getSchedule(ctx, c.GetClient().Get().Resource("clustereffectivebindings").Name(name))
}
