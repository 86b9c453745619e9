package drift

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/native"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/default/thirdparty"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/model"
)

var (
	bundled = sync.OnceValue(thirdparty.NewConfigurableInterpreter)
	builtIn = sync.OnceValue(native.NewDefaultInterpreter)
)

// retain returns the manifest with the fields that Karmada leaves to the member, as its interpreters decide.
func retain(
	scripts *declarative.ConfigurableInterpreter, manifest, live *unstructured.Unstructured,
) (retained *unstructured.Unstructured, err error) {
	// Karmada's code takes the shape of some fields on trust.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	live = live.DeepCopy()
	if retained, enabled, err := scripts.Retain(manifest, live); enabled || err != nil {
		return retained, err
	}
	if retained, enabled, err := bundled().Retain(manifest, live); enabled || err != nil {
		return retained, err
	}
	if builtIn().HookEnabled(manifest.GroupVersionKind(), configv1alpha1.InterpreterOperationRetain) {
		return builtIn().Retain(manifest, live)
	}
	return manifest, nil
}

// canonicalize spells a manifest of a built-in kind as an API server stores it: 0.5 CPUs are 500m, and an empty
// field is absent. Only what an override wrote is not so already.
func canonicalize(manifest *unstructured.Unstructured) {
	values, found, _ := unstructured.NestedStringMap(manifest.Object, "stringData")
	if found && manifest.GetKind() == "Secret" {
		for name, value := range values {
			if !isMasked(value) {
				value = base64.StdEncoding.EncodeToString([]byte(value))
			}
			// This fails only if data is no map, which a member refuses.
			_ = unstructured.SetNestedField(manifest.Object, value, "data", name)
		}
		delete(manifest.Object, "stringData")
	}
	typed, err := model.BuiltinTypes.New(manifest.GroupVersionKind())
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, typed) != nil {
		return
	}
	stored, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return
	}
	replaceLeaves(manifest.Object, stored, func(leaf, stored any) any {
		// A field that is newer than this program is not stored either, and is kept.
		if stored == nil && !reflect.ValueOf(leaf).IsZero() {
			return leaf
		}
		return stored
	})
}

// unmask fills in a manifest's masked values from a document that has them.
func unmask(manifest *unstructured.Unstructured, source map[string]any) {
	replaceLeaves(manifest.Object, source, func(leaf, known any) any {
		if isMasked(leaf) && known != nil {
			return known
		}
		return leaf
	})
}

// replaceLeaves replaces each leaf of value, given what other has in the same place.
func replaceLeaves(value, other any, replace func(leaf, other any) any) any {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		others, _ := other.(map[string]any)
		for name := range value {
			value[name] = replaceLeaves(value[name], others[name], replace)
		}
	case []any:
		others, _ := other.([]any)
		for i := range min(len(value), len(others)) {
			value[i] = replaceLeaves(value[i], others[i], replace)
		}
	default:
		return replace(value, other)
	}
	return value
}

// dropNulls takes out the fields that an API server does not store.
func dropNulls(value any) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if dropNulls(field); field == nil {
				delete(value, name)
			}
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// sortMergedLists sorts a ServiceAccount's Secrets, as Karmada merges the member's with the manifest's in an order of its own.
func sortMergedLists(objects ...*unstructured.Unstructured) {
	for _, object := range objects {
		if object.GetAPIVersion() != "v1" || object.GetKind() != "ServiceAccount" {
			continue
		}
		for _, field := range []string{"secrets", "imagePullSecrets"} {
			list, _ := object.Object[field].([]any)
			slices.SortFunc(list, func(a, b any) int { return strings.Compare(text(a), text(b)) })
		}
	}
}
