package v1alpha1

import (
	"context"

	"k8s.io/client-go/rest"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// EffectiveBindingExpansion has the methods that client-gen cannot make.
type EffectiveBindingExpansion interface {
	// GetManifests returns what each cluster gets, or only the cluster that the options name.
	GetManifests(ctx context.Context, name string, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error)
	// GetSchedule returns the scheduler's working.
	GetSchedule(ctx context.Context, name string) (*prismv1alpha1.Schedule, error)
}

func (c *effectiveBindings) GetManifests(ctx context.Context, name string, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	return getManifests(ctx, c.GetClient().Get().Namespace(c.GetNamespace()).Resource("effectivebindings").Name(name), options)
}

func getManifests(ctx context.Context, request *rest.Request, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	if options.Cluster != "" {
		request = request.Param("cluster", options.Cluster)
	}
	manifests := &prismv1alpha1.Manifests{}
	if err := request.SubResource("manifests").Do(ctx).Into(manifests); err != nil {
		return nil, err
	}
	return manifests, nil
}

func (c *effectiveBindings) GetSchedule(ctx context.Context, name string) (*prismv1alpha1.Schedule, error) {
	return getSchedule(ctx, c.GetClient().Get().Namespace(c.GetNamespace()).Resource("effectivebindings").Name(name))
}

func getSchedule(ctx context.Context, request *rest.Request) (*prismv1alpha1.Schedule, error) {
	schedule := &prismv1alpha1.Schedule{}
	if err := request.SubResource("schedule").Do(ctx).Into(schedule); err != nil {
		return nil, err
	}
	return schedule, nil
}
