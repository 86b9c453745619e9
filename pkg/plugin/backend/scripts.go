package backend

import (
	"fmt"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/interpret"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

func (l *loader) interpreter(entries []entry) engine.Interpreter {
	var customizations []*configv1alpha1.ResourceInterpreterCustomization
	for _, e := range entries {
		d := e.document
		if d.GroupVersionKind().Group != configv1alpha1.GroupName {
			continue
		}
		if d.GetKind() != configv1alpha1.ResourceKindResourceInterpreterCustomization {
			l.Warn(d.Errorf("", "%s is ignored: offline, no webhook is called", e.key()).Error())
			continue
		}
		customization := &configv1alpha1.ResourceInterpreterCustomization{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, customization); err != nil {
			l.mistakes = append(l.mistakes, d.Blame(err))
			continue
		}
		customizations = append(customizations, customization)
	}
	return interpret.Offline(customizations)
}

// uncalledHooks returns the kinds that a webhook would interpret. Offline, none is called.
func uncalledHooks(entries []entry) (unread []state.Unread) {
	for _, e := range entries {
		if e.key().GroupKind() != (schema.GroupKind{Group: configv1alpha1.GroupName, Kind: karmada.KindWebhookConfiguration}) {
			continue
		}
		for _, kind := range gjson.GetBytes(e.object.(*state.Template).JSON, "webhooks.#.rules.#.kinds|@flatten|@flatten").Array() {
			unread = append(unread, state.Unread{Key: state.Key{Kind: kind.Str}, Steers: kind.Str == "*", Gap: prism.Gap{
				Reason: prism.GapInterpreterFailed, Message: fmt.Sprintf("%s interprets the kind %s, and offline no webhook is called.", e.key(), kind.Str),
				Remedy: "Ask the control plane.",
			}})
		}
	}
	return unread
}
