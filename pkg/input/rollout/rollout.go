// Package rollout compares the customizations in artifacts/interpreters, which carry members' rollout status, with
// the interpreters that a control plane has.
package rollout

import (
	"context"
	"fmt"
	"io/fs"

	config "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/interpreter"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/artifacts/interpreters"
)

// Customization is a set of Lua scripts for one kind.
type Customization = config.ResourceInterpreterCustomization

type webhookConfiguration = config.ResourceInterpreterWebhookConfiguration

// The resources that interpreters are stored as.
var (
	Customizations = schema.GroupVersion(config.GroupVersion).
			WithResource(config.ResourcePluralResourceInterpreterCustomization)
	Webhooks = schema.GroupVersion(config.GroupVersion).
			WithResource(config.ResourcePluralResourceInterpreterWebhookConfiguration)
)

// Kind is how one of the shipped customizations stands.
type Kind struct {
	Shipped *Customization
	// Installed has the same name and target, whoever applied it. It is nil if there is none.
	Installed *Customization
	// Rival names a user's interpreter of this kind's status, or what else has taken the name. A webhook counts,
	// because Karmada silently prefers a customization to it.
	Rival string
}

// Outdated reports whether the installed scripts are not the shipped ones.
func (k Kind) Outdated() bool {
	return k.Installed != nil && !equality.Semantic.DeepEqual(k.Installed.Spec, k.Shipped.Spec)
}

// Survey returns how each shipped customization stands on a control plane.
func Survey(ctx context.Context, client dynamic.Interface) ([]Kind, error) {
	all, err := Shipped()
	if err != nil {
		return nil, err
	}
	stored, err := Stored(ctx, client)
	if err != nil {
		return nil, err
	}
	webhooks, err := list[webhookConfiguration](ctx, client, Webhooks)
	if err != nil {
		return nil, err
	}
	var kinds []Kind
	for _, shipped := range all {
		kind := Kind{Shipped: shipped}
		for _, c := range stored {
			switch named, aimed := c.Name == shipped.Name, c.Spec.Target == shipped.Spec.Target; {
			case named && aimed:
				kind.Installed = c
			case named, aimed && hasStatusScript(c):
				kind.Rival = "the customization " + c.Name
			}
		}
		for _, configuration := range webhooks {
			if interpretsStatus(configuration, shipped.Spec.Target) {
				kind.Rival = "the webhook configuration " + configuration.Name
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds, nil
}

// Stored returns all of a control plane's customizations.
func Stored(ctx context.Context, client dynamic.Interface) ([]*Customization, error) {
	return list[Customization](ctx, client, Customizations)
}

// Shipped returns the customizations of this version of Prism.
func Shipped() ([]*Customization, error) {
	files, err := fs.Glob(interpreters.Manifests, "*.yaml")
	if err != nil {
		return nil, err
	}
	var all []*Customization
	for _, file := range files {
		content, err := interpreters.Manifests.ReadFile(file)
		if err != nil {
			return nil, err
		}
		c := &Customization{}
		if err := yaml.Unmarshal(content, c); err != nil {
			return nil, fmt.Errorf("reading the embedded %s: %w", file, err)
		}
		all = append(all, c)
	}
	return all, nil
}

func hasStatusScript(c *Customization) bool {
	rules := c.Spec.Customizations
	return rules.StatusReflection != nil && rules.StatusReflection.LuaScript != "" ||
		rules.StatusAggregation != nil && rules.StatusAggregation.LuaScript != ""
}

func interpretsStatus(configuration *webhookConfiguration, target config.CustomizationTarget) bool {
	kind := schema.FromAPIVersionAndKind(target.APIVersion, target.Kind)
	for _, webhook := range configuration.Webhooks {
		for _, rule := range webhook.Rules {
			has := func(operation config.InterpreterOperation) bool {
				return (&interpreter.Matcher{ObjGVK: kind, Rule: rule, Operation: operation}).Matches()
			}
			if has(config.InterpreterOperationInterpretStatus) || has(config.InterpreterOperationAggregateStatus) {
				return true
			}
		}
	}
	return false
}

func list[T any](ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource) ([]*T, error) {
	found, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", resource.Resource, err)
	}
	all := make([]*T, len(found.Items))
	for i, item := range found.Items {
		all[i] = new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, all[i]); err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", item.GetKind(), item.GetName(), err)
		}
	}
	return all, nil
}
