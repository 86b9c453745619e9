package cluster

import (
	"encoding/json"
	"maps"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// inputFeeds follows Karmada's own kinds, at the versions that Prism was built for.
func (s *Source) inputFeeds() []*feed {
	webhooks := func(all []*configv1alpha1.ResourceInterpreterWebhookConfiguration) {
		if err := s.interpreter.SetWebhooks(all); err != nil {
			klog.ErrorS(err, "Keeping the earlier interpreter webhooks")
		}
	}
	var feeds []*feed
	for _, input := range karmada.InputKinds {
		deliver := s.deliver
		switch input.Kind {
		case karmada.KindCustomization:
			deliver = configuration(s.interpreter.SetCustomizations)
		case karmada.KindWebhookConfiguration:
			deliver = configuration(webhooks)
		}
		kind := model.Kind{GroupKind: input.GroupKind(), Version: input.Version, Resource: input.Resource}
		feeds = append(feeds, s.fileByCRD(s.newFeed(kind, deliver)))
	}
	return feeds
}

// configuration calls set with all objects of a kind whenever one changes.
func configuration[T any](set func([]*T)) func(change) {
	all := map[model.Key]*T{}
	return func(c change) {
		for _, key := range c.gone {
			delete(all, key)
		}
		for _, object := range c.put {
			typed, template := new(T), object.(*model.Template)
			if err := json.Unmarshal(template.JSON, typed); err != nil {
				klog.ErrorS(err, "Ignoring a version of an object that does not decode", "object", template.String())
				continue
			}
			all[template.Key] = typed
		}
		if len(c.gone)+len(c.put) > 0 {
			set(slices.Collect(maps.Values(all)))
		}
	}
}
