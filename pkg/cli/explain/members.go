package explain

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/input/inquiry"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/model"
)

// diagnosed is a view with what members say. That is no part of the API, as it is read with the caller's rights.
type diagnosed struct {
	*prism.EffectiveBinding `json:",inline"`
	InMembers               *inquiry.Answer `json:"inMembers"`
}

// askMembers replaces the views of the objects of which members have something to say.
func askMembers(ctx context.Context, s *session.Session, answers *connect.Client, views []runtime.Object) error {
	var unwell []*prism.EffectiveBinding
	for _, view := range views {
		if object, _ := view.(*prism.EffectiveBinding); object != nil && inquiry.Needed(object) {
			unwell = append(unwell, object)
		}
	}
	if offline := answers.Config == nil; offline || len(unwell) == 0 {
		return nil
	}
	catalog, err := answers.Kinds()
	if err != nil {
		return err
	}
	config, err := s.RESTConfig()
	if err != nil {
		return err
	}
	objects, err := members.NewAccess(config, catalog)
	if err != nil {
		return err
	}
	found := inquiry.Ask(ctx, answers, objects, members.Patience, unwell)
	for i, view := range views {
		if object, _ := view.(*prism.EffectiveBinding); object != nil {
			if answer := found[model.KeyFor(object.Spec.Resource)]; answer != nil {
				views[i] = diagnosed{object, answer}
			}
		}
	}
	return ctx.Err()
}
