package live

import (
	"encoding/json"
	"maps"
	"slices"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/klog/v2"

	"github.com/karmada-prism/prism/pkg/state"
)

// inputFeeds follows Karmada's own kinds, at the versions that Prism was built for.
func (s *Source) inputFeeds() []*feed {
	input := func(group, version, kind, resource string, deliver func(change)) *feed {
		return s.newFeed(state.Kind{GroupKind: schema.GroupKind{Group: group, Kind: kind}, Version: version, Resource: resource}, deliver)
	}
	store := func(c change) { s.update(c.apply) }
	webhooks := func(all []*configv1alpha1.ResourceInterpreterWebhookConfiguration) {
		if err := s.interpreter.SetWebhooks(all); err != nil {
			klog.ErrorS(err, "Keeping the earlier interpreter webhooks")
		}
	}
	return []*feed{
		input(policyv1alpha1.GroupName, "v1alpha1", state.KindPropagationPolicy, "propagationpolicies", store),
		input(policyv1alpha1.GroupName, "v1alpha1", state.KindClusterPropagationPolicy, "clusterpropagationpolicies", store),
		input(policyv1alpha1.GroupName, "v1alpha1", state.KindOverridePolicy, "overridepolicies", store),
		input(policyv1alpha1.GroupName, "v1alpha1", state.KindClusterOverridePolicy, "clusteroverridepolicies", store),
		input(workv1alpha2.GroupName, "v1alpha2", state.KindResourceBinding, "resourcebindings", store),
		input(workv1alpha2.GroupName, "v1alpha2", state.KindClusterResourceBinding, "clusterresourcebindings", store),
		input(workv1alpha1.GroupName, "v1alpha1", state.KindWork, "works", store),
		input(clusterv1alpha1.GroupName, "v1alpha1", state.KindCluster, "clusters", store),
		input(configv1alpha1.GroupName, "v1alpha1", "ResourceInterpreterCustomization", "resourceinterpretercustomizations", configuration(s.interpreter.SetCustomizations)),
		input(configv1alpha1.GroupName, "v1alpha1", "ResourceInterpreterWebhookConfiguration", "resourceinterpreterwebhookconfigurations", configuration(webhooks)),
	}
}

// configuration calls set with all objects of a kind whenever one changes.
func configuration[T any](set func([]*T)) func(change) {
	all := map[state.Key]*T{}
	return func(c change) {
		for _, key := range c.gone {
			delete(all, key)
		}
		for _, object := range c.put {
			typed, template := new(T), object.(*state.Template)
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
