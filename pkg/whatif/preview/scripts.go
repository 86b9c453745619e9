package preview

import (
	"encoding/json"
	"fmt"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

var customizationKind = schema.GroupKind{Group: configv1alpha1.GroupName, Kind: karmada.KindCustomization}

// isScript reports whether an object is a customization, and the request may change those.
func (q *request) isScript(key model.Key) bool {
	return q.Scripts != nil && key.GroupKind() == customizationKind
}

func admitScript(_ karmada.Version, data []byte, _ model.Object) (model.Object, error) {
	return model.Decode(data)
}

// readScripts makes the interpreter for after the change, if that has a customization. entries are the objects of the request.
func (q *request) readScripts(entries []*unstructured.Unstructured, atEntry func(int, error) error) error {
	if !q.changes(karmada.KindCustomization) {
		return nil
	}
	var stored []model.Object
	q.views.Read(func(r *store.Reader) { stored = slices.Collect(r.All()) })
	var final []*configv1alpha1.ResourceInterpreterCustomization
	targets := sets.New[schema.GroupKind]()
	for i, object := range slices.Concat(stored, q.apply) {
		key, applied := object.Metadata().Key, i >= len(stored)
		if !q.isScript(key) || applied && !q.changed[key] {
			continue
		}
		c, data := &configv1alpha1.ResourceInterpreterCustomization{}, object.(*model.Template).JSON
		if applied {
			if err := interpreter.Validate(data, final); err != nil {
				entry := slices.IndexFunc(entries, func(e *unstructured.Unstructured) bool { return model.KeyOfObject(e) == key })
				return atEntry(entry, fmt.Errorf("%s: %w", key, err))
			}
		}
		// Validate took the applied one. A stored one that does not decode is on its way out.
		_ = json.Unmarshal(data, c)
		if applied || !q.changed[key] {
			final = append(final, c)
		}
		if q.changed[key] {
			targets.Insert(schema.FromAPIVersionAndKind(c.Spec.Target.APIVersion, c.Spec.Target.Kind).GroupKind())
		}
	}
	for _, key := range sorted(q.changed) {
		if q.isScript(key) && q.changed[key] {
			q.warn(key, "Karmada runs a changed script for an object only when it next acts on that. The answer shows what follows then")
		}
	}
	q.newInterpreter = q.Scripts(final)
	for _, object := range stored {
		if key := object.Metadata().Key; targets.Has(key.GroupKind()) {
			q.reinterpreted = append(q.reinterpreted, key)
		}
	}
	return nil
}
