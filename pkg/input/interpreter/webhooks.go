package interpreter

import (
	"fmt"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/webhook"
	"github.com/karmada-io/karmada/pkg/util/fedinformer/genericmanager"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

// ServiceGetter finds the Service that a webhook's clientConfig names.
type ServiceGetter func(namespace, name string) (*corev1.Service, error)

func (r rules) withHooks(configurations []*configv1alpha1.ResourceInterpreterWebhookConfiguration, services ServiceGetter) (*rules, error) {
	r.hooks, r.hookDigest = nil, 0
	if len(configurations) == 0 {
		return &r, nil
	}
	hooks, err := webhook.NewCustomizedInterpreter(noInformers{}, serviceLister{get: services})
	if err != nil {
		return nil, fmt.Errorf("setting up interpreter webhooks: %w", err)
	}
	hooks.LoadConfig(slices.Clone(configurations))
	r.hooks = hooks
	for _, c := range configurations {
		r.hookDigest += digest(c.Name, c.Webhooks)
	}
	return &r, nil
}

// noInformers stands in for the informers that Karmada's webhook client insists
// on, and never reads once it has been given its configuration.
type noInformers struct {
	genericmanager.SingleClusterInformerManager
}

func (noInformers) Lister(schema.GroupVersionResource) cache.GenericLister              { return nil }
func (noInformers) ForResource(schema.GroupVersionResource, cache.ResourceEventHandler) {}

// serviceLister has the one path that Karmada's service resolver takes.
type serviceLister struct {
	corelisters.ServiceNamespaceLister
	namespace string
	get       ServiceGetter
}

func (l serviceLister) Services(namespace string) corelisters.ServiceNamespaceLister {
	l.namespace = namespace
	return l
}

func (l serviceLister) Get(name string) (*corev1.Service, error) { return l.get(l.namespace, name) }
