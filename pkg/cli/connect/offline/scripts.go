package offline

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// interpreter runs the customizations of base that Karmada would take. A preview judges those of the change.
func (l *loader) interpreter(base, change []entry) engine.Interpreter {
	var customizations []*configv1alpha1.ResourceInterpreterCustomization
	// Those of a snapshot came first, so a conflict is the other's error.
	for _, stored := range []bool{true, false} {
		for _, e := range base {
			if e.stored != stored || e.key().Group != configv1alpha1.GroupName {
				continue
			}
			if e.key().Kind != karmada.KindCustomization {
				l.Warn(e.document.Errorf("", "%s is ignored: offline, no webhook is called", e.key()).Error())
				continue
			}
			customization, data := &configv1alpha1.ResourceInterpreterCustomization{}, e.object.(*model.Template).JSON
			err := json.Unmarshal(data, customization)
			if !stored {
				err = interpreter.Validate(data, customizations)
			}
			if err != nil {
				refusal := e.document.Blame(fmt.Errorf("%s: %w", e.key(), err))
				if !slices.ContainsFunc(change, e.isEditedBy) {
					l.errs = append(l.errs, refusal)
					continue
				}
				// The change that mends it must be able to pass.
				l.Warn("in the base, " + refusal.Error())
			}
			customizations = append(customizations, customization)
		}
	}
	return interpreter.Offline(customizations)
}

func (e entry) isEditedBy(other entry) bool {
	return other.key() == e.key() && !reflect.DeepEqual(other.document.Object, e.document.Object)
}

// uncalledHooks returns the kinds that a webhook would interpret. Offline, none is called.
func uncalledHooks(entries []entry) (unread []store.Unread) {
	for _, e := range entries {
		if e.key().GroupKind() != (schema.GroupKind{Group: configv1alpha1.GroupName, Kind: karmada.KindWebhookConfiguration}) {
			continue
		}
		for _, kind := range gjson.GetBytes(e.object.(*model.Template).JSON, "webhooks.#.rules.#.kinds|@flatten|@flatten").Array() {
			unread = append(unread, store.Unread{Key: model.Key{Kind: kind.Str}, Steers: kind.Str == "*", Gap: prism.Gap{
				Reason: prism.GapInterpreterFailed, Message: fmt.Sprintf("%s interprets the kind %s, and offline no webhook is called.", e.key(), kind.Str),
				Remedy: "Ask the control plane.",
			}})
		}
	}
	return unread
}
