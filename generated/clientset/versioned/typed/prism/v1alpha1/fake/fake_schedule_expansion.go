package fake

import (
	"context"
	"fmt"

	"k8s.io/client-go/testing"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func (c *fakeEffectiveBindings) GetSchedule(_ context.Context, name string) (*prismv1alpha1.Schedule, error) {
	return getSchedule(c.Fake, testing.NewGetSubresourceAction(c.Resource(), c.Namespace(), "schedule", name))
}

func (c *fakeClusterEffectiveBindings) GetSchedule(_ context.Context, name string) (*prismv1alpha1.Schedule, error) {
	return getSchedule(c.Fake, testing.NewRootGetSubresourceAction(c.Resource(), "schedule", name))
}

func getSchedule(fake *FakePrismV1alpha1, action testing.Action) (*prismv1alpha1.Schedule, error) {
	object, err := fake.Invokes(action, &prismv1alpha1.Schedule{})
	if err != nil {
		return nil, err
	}
	schedule, ok := object.(*prismv1alpha1.Schedule)
	if !ok {
		return nil, fmt.Errorf("got a %T: add a reactor that returns a Schedule for the schedule subresource", object)
	}
	return schedule, nil
}
