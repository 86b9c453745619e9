package apiserver

import (
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/helper"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// LatestTaker returns the latest version that takes an object, and what Object gives on it. That is nil if none does.
func LatestTaker(data []byte, old model.Object) (karmada.Version, []byte) {
	for version := karmada.Linked; version >= karmada.Oldest; version-- {
		if admitted, err := Object(version, data, old); err == nil {
			return version, admitted
		}
	}
	return 0, nil
}

// translate returns a policy that the linked version's validating webhook judges as version's would judge object.
func translate(version karmada.Version, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if !version.Before(karmada.Linked) {
		return object, nil
	}
	if karmada.IsOverride(object.GetKind()) {
		return withSpec(object, version.TranslateOverride)
	}
	return withSpec(object, version.TranslatePropagation)
}

func withSpec[T any](object *unstructured.Unstructured, edit func(namespace string, spec *T)) (*unstructured.Unstructured, error) {
	edited, spec := object.DeepCopy(), new(T)
	fields, _ := edited.Object["spec"].(map[string]any)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, spec)
	if err != nil {
		return nil, err
	}
	edit(object.GetNamespace(), spec)
	edited.Object["spec"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	return edited, err
}

// defaultOldGracePeriod does for a purge mode's old name what the linked mutating webhook does for its new one.
func defaultOldGracePeriod(version karmada.Version, object *unstructured.Unstructured) {
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "failover", "application")
	application, _ := found.(map[string]any)
	if !version.Behavior().OldPurgeModes || application == nil || application["gracePeriodSeconds"] != nil {
		return
	}
	mode, _ := application["purgeMode"].(string)
	renamed := policyv1alpha1.ApplicationFailoverBehavior{PurgeMode: karmada.RenamedPurgeModes[policyv1alpha1.PurgeMode(mode)]}
	helper.SetDefaultGracePeriodSeconds(&renamed)
	if renamed.GracePeriodSeconds != nil {
		application["gracePeriodSeconds"] = int64(*renamed.GracePeriodSeconds)
	}
}
