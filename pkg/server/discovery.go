package server

import (
	"slices"

	apidiscoveryv2 "k8s.io/api/apidiscovery/v2"
	"k8s.io/apiserver/pkg/endpoints/discovery/aggregated"
)

// withoutWatch leaves that verb out of aggregated discovery, though watches are served. Argo CD caches every resource
// that has it there, and stops deploying to the control plane while one list fails, as Prism's do when it has just
// died or refuses Argo CD's account. A client that asks for this group's own discovery document still finds the verb.
type withoutWatch struct{ aggregated.ResourceManager }

func (d withoutWatch) AddGroupVersion(group string, version apidiscoveryv2.APIVersionDiscovery) {
	version = *version.DeepCopy()
	for i := range version.Resources {
		resource := &version.Resources[i]
		resource.Verbs = slices.DeleteFunc(resource.Verbs, func(verb string) bool { return verb == "watch" })
	}
	d.ResourceManager.AddGroupVersion(group, version)
}
