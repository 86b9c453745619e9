package snapshot

import (
	"encoding/json"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	karmadautil "github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/reveal"
	"github.com/karmada-prism/prism/pkg/state"
)

// mask hides Secret values wherever the control plane keeps them: in Secrets,
// in their Works, and in the overrides that write them. All get the same mask,
// so that a Work still equals what its template and overrides render to.
func mask(objects []*unstructured.Unstructured) error {
	var secrets []*state.Meta
	for _, object := range objects {
		if isSecret(object.Object) {
			secrets = append(secrets, &state.Meta{
				Key: state.KeyOf("v1", "Secret", object.GetNamespace(), object.GetName()), APIVersion: "v1", Labels: object.GetLabels(),
			})
		}
	}
	for _, object := range objects {
		var err error
		switch kind := object.GroupVersionKind(); {
		case isSecret(object.Object):
			object.Object, err = maskSecret(object.Object)
		case kind.Group == workv1alpha1.GroupName && kind.Kind == karmada.KindWork:
			err = maskWork(object)
		case kind.Group == workv1alpha1.GroupName:
			// A binding repeats its members' errors, which may quote values. Prism reads the Works'.
			unstructured.RemoveNestedField(object.Object, "status", "aggregatedStatus")
		case kind.Group == policyv1alpha1.GroupName && strings.HasSuffix(kind.Kind, karmada.KindOverridePolicy):
			err = maskPolicy(object, secrets)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isSecret(object map[string]any) bool {
	return object["apiVersion"] == "v1" && object["kind"] == "Secret"
}

func maskSecret(secret map[string]any) (masked map[string]any, err error) {
	data, err := json.Marshal(secret)
	if err != nil {
		return nil, err
	}
	err = utiljson.Unmarshal(reveal.MaskSecret(data), &masked)
	return masked, err
}

func maskWork(work *unstructured.Unstructured) (err error) {
	value, _, _ := unstructured.NestedFieldNoCopy(work.Object, "spec", "workload", "manifests")
	manifests, _ := value.([]any)
	holdsSecret := false
	for i, item := range manifests {
		if manifest, ok := item.(map[string]any); ok && isSecret(manifest) {
			holdsSecret = true
			if manifests[i], err = maskSecret(manifest); err != nil {
				return err
			}
		}
	}
	if !holdsSecret {
		return nil
	}
	value, _, _ = unstructured.NestedFieldNoCopy(work.Object, "status", "conditions")
	conditions, _ := value.([]any)
	for _, item := range conditions {
		if condition, ok := item.(map[string]any); ok && condition["status"] != "True" {
			condition["message"] = reveal.Masked
		}
	}
	annotations := work.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	for _, key := range []string{karmadautil.AppliedOverrides, karmadautil.AppliedClusterOverrides} {
		if record, ok := annotations[key]; ok {
			annotations[key] = maskRecord(record)
		}
	}
	work.SetAnnotations(annotations)
	return nil
}

// maskRecord masks Karmada's note of the overrides that it applied.
func maskRecord(record string) string {
	var loose any
	if json.Unmarshal([]byte(record), &loose) != nil {
		return reveal.Masked
	}
	maskOverriders(loose)
	// Karmada's own type restores its order of fields.
	var typed []overridemanager.OverridePolicyShadow
	data, err := json.Marshal(loose)
	if err != nil || json.Unmarshal(data, &typed) != nil {
		return reveal.Masked
	}
	if data, err = json.Marshal(typed); err != nil {
		return reveal.Masked
	}
	return string(data)
}

func maskPolicy(object *unstructured.Unstructured, secrets []*state.Meta) error {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	decoded, err := state.Decode(data)
	if err != nil {
		return err
	}
	policy, ok := decoded.(*state.Policy)
	reachesSecrets := !ok ||
		slices.ContainsFunc(policy.Selectors, func(s state.Selector) bool { return strings.EqualFold(s.Kind, "Secret") }) ||
		slices.ContainsFunc(secrets, func(secret *state.Meta) bool { return match.Selects(policy, secret) })
	if reachesSecrets && maskOverriders(object.Object["spec"]) {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	return nil
}

// maskOverriders masks the values that overriders anywhere in value write into
// a Secret's data, and reports whether there were any.
func maskOverriders(value any) (masked bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			masked = maskOverriders(item) || masked
		}
	case map[string]any:
		if writesData(value["path"]) || writesData(value["fieldPath"]) {
			return maskValues(value)
		}
		for _, entry := range value {
			masked = maskOverriders(entry) || masked
		}
	}
	return masked
}

func writesData(path any) bool {
	pointer, ok := path.(string)
	field, _, _ := strings.Cut(strings.TrimPrefix(pointer, "/"), "/")
	return ok && (field == "" || field == "data" || field == "stringData")
}

// maskValues masks an overrider's value, or those of a field overrider's steps.
func maskValues(overrider map[string]any) (masked bool) {
	if entries, ok := overrider["value"].(map[string]any); ok {
		for key := range entries {
			entries[key], masked = reveal.Masked, true
		}
	} else if overrider["value"] != nil {
		overrider["value"], masked = reveal.Masked, true
	}
	for _, format := range []string{"json", "yaml"} {
		steps, _ := overrider[format].([]any)
		for _, step := range steps {
			if fields, ok := step.(map[string]any); ok {
				masked = maskValues(fields) || masked
			}
		}
	}
	return masked
}
