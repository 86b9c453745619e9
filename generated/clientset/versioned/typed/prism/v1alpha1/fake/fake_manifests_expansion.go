package fake

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/testing"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func (c *fakeEffectiveBindings) GetManifests(_ context.Context, name string, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	return getManifests(c.Fake, testing.NewGetSubresourceAction(c.Resource(), c.Namespace(), "manifests", name), options)
}

func (c *fakeClusterEffectiveBindings) GetManifests(_ context.Context, name string, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	return getManifests(c.Fake, testing.NewRootGetSubresourceAction(c.Resource(), "manifests", name), options)
}

func getManifests(fake *FakePrismV1alpha1, action testing.Action, options prismv1alpha1.ManifestsOptions) (*prismv1alpha1.Manifests, error) {
	object, err := fake.Invokes(action, &prismv1alpha1.Manifests{})
	if err != nil {
		return nil, err
	}
	manifests, ok := object.(*prismv1alpha1.Manifests)
	if !ok {
		return nil, fmt.Errorf("got a %T: add a reactor that returns Manifests for the manifests subresource", object)
	}
	manifests = manifests.DeepCopy()
	manifests.Items = slices.DeleteFunc(manifests.Items, func(item prismv1alpha1.ClusterManifest) bool {
		return options.Cluster != "" && item.Cluster != options.Cluster
	})
	return manifests, nil
}
