package preview

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

var customizationKind = schema.GroupKind{Group: configv1alpha1.GroupName, Kind: karmada.KindCustomization}

// isScript reports whether an object is a customization, and the request may change those.
func (q *request) isScript(key state.Key) bool {
	return q.Scripts != nil && key.GroupKind() == customizationKind
}

func admitScript(_ karmada.Version, data []byte, _ state.Object) (state.Object, error) {
	return state.Decode(data)
}

// readScripts makes the interpreter for after the change, if that has a customization.
func (q *request) readScripts() error {
	if !q.changes(karmada.KindCustomization) {
		return nil
	}
	var stored []state.Object
	q.views.Read(func(r *state.Reader) { stored = slices.Collect(r.All()) })
	final, targets := map[state.Key]*configv1alpha1.ResourceInterpreterCustomization{}, sets.New[schema.GroupKind]()
	for _, object := range slices.Concat(stored, q.apply) {
		key := object.Metadata().Key
		if !q.isScript(key) {
			continue
		}
		final[key] = &configv1alpha1.ResourceInterpreterCustomization{}
		if err := json.Unmarshal(object.(*state.Template).JSON, final[key]); err != nil {
			return apierrors.NewBadRequest(fmt.Sprintf("%s: %v", key, err))
		}
		if target := final[key].Spec.Target; q.changed[key] {
			targets.Insert(schema.FromAPIVersionAndKind(target.APIVersion, target.Kind).GroupKind())
			q.warn(key, "Karmada runs a changed script for an object only when it next acts on that. The answer shows what follows then")
		}
	}
	for _, key := range q.delete {
		delete(final, key)
	}
	q.newInterpreter = q.Scripts(slices.Collect(maps.Values(final)))
	for _, object := range stored {
		if key := object.Metadata().Key; targets.Has(key.GroupKind()) {
			q.reinterpreted = append(q.reinterpreted, key)
		}
	}
	return nil
}
