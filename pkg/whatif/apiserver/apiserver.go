// Package apiserver does to an object what `kubectl apply` and the control plane
// would: it merges, defaults and refuses, with no server. The UIDs and permanent
// IDs that it hands out depend only on the object's name.
package apiserver

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	clusterv1alpha1 "github.com/karmada-io/karmada/pkg/apis/cluster/v1alpha1"
	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// Object returns data as the control plane would store it when applied over old,
// which is nil for a new object. A new object keeps the status and the UID that
// it comes with, so that one exported from a server stays itself. Errors are API
// errors.
func Object(version karmada.Version, data []byte, old model.Object) ([]byte, error) {
	return admit(version, data, old, merge)
}

// Admit is Object, decoded.
func Admit(version karmada.Version, data []byte, old model.Object) (model.Object, error) {
	return decoded(Object(version, data, old))
}

// AdmitReplacement is Admit for data that takes the place of old, whole, as with `kubectl replace`.
func AdmitReplacement(version karmada.Version, data []byte, old model.Object) (model.Object, error) {
	return decoded(admit(version, data, old, keepServerFields))
}

func decoded(admitted []byte, err error) (model.Object, error) {
	if err != nil {
		return nil, err
	}
	return model.Decode(admitted)
}

// Stored returns the error with which a version would refuse a policy that another has stored.
func Stored(version karmada.Version, p *model.Policy) error {
	data, err := model.Encode(p)
	if err == nil {
		_, err = admit(version, data, p, keepServerFields)
	}
	return err
}

// combine makes one object of the one that a user sends and the one that is stored.
type combine func(wanted, stored *unstructured.Unstructured) (*unstructured.Unstructured, error)

func admit(version karmada.Version, data []byte, old model.Object, combine combine) (admitted []byte, err error) {
	object, err := Parse(data)
	if err != nil {
		return nil, err
	}
	key := model.KeyOfObject(object)
	if err := Changeable(key); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			admitted, err = nil, apierrors.NewBadRequest(fmt.Sprintf("%s cannot be admitted: %v", key, cause))
		}
		err = redact.Refusal(key, err)
	}()
	var stored *unstructured.Unstructured
	if old != nil {
		if stored, err = unstructure(old); err != nil {
			return nil, apierrors.NewInternalError(err)
		}
		if object, err = combine(object, stored); err != nil {
			return nil, apierrors.NewBadRequest(fmt.Sprintf("%s cannot be applied: %v", key, err))
		}
	}
	switch {
	case isPolicy(key):
		err = admitPolicy(version, object, stored)
	case isCluster(key):
		err = admitCluster(object)
	case key.GroupKind() == model.RuleKind:
		err = admitRule(object)
	default:
		err = admitTemplate(object)
	}
	if err != nil {
		return nil, err
	}
	stamp(object, stored)
	return json.Marshal(object.Object)
}

// Relabelled returns a copy of t, which is old with other labels and annotations,
// with the generation that the API server would give it.
func Relabelled(t, old *model.Template) *model.Template {
	relabelled := *t
	if !countsAnnotations(t.Key) || t.Annotations == old.Annotations {
		return &relabelled
	}
	relabelled.Generation = old.Generation + 1
	return t.WithMetadata(relabelled.Meta)
}

// Deletion returns the error with which the control plane would refuse to delete old.
func Deletion(old model.Object) error {
	stored, err := unstructure(old)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	return checkDeletionProtection(stored)
}

// Changeable refuses what is not a user's input: objects that Karmada derives,
// and those that would have a script run or a webhook called.
func Changeable(key model.Key) error {
	switch key.Group {
	case configv1alpha1.GroupName:
		return apierrors.NewBadRequest(fmt.Sprintf("%s cannot be previewed: Prism runs no script and calls no webhook that a request supplies", key))
	case workv1alpha2.GroupName:
		return apierrors.NewBadRequest(fmt.Sprintf("%s cannot be previewed: bindings and Works are derived, so change the template or the policy", key))
	}
	return nil
}

// Parse reads one JSON object that has an apiVersion, a kind and a name.
func Parse(data []byte) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(data, &object.Object); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("not a JSON object: %v", err))
	}
	if object.GetAPIVersion() == "" || object.GroupVersionKind().Kind == "" || object.GetName() == "" {
		return nil, apierrors.NewBadRequest("an object needs a valid apiVersion, kind and metadata.name")
	}
	if _, _, err := objectmeta.GetObjectMeta(object.Object, false); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("%s: metadata: %v", model.KeyOfObject(object), err))
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	return object, nil
}

// Namespaced reports the scope of a policy or Cluster. For a template, known is false.
func Namespaced(key model.Key) (namespaced, known bool) {
	if isPolicy(key) {
		kind, _ := karmada.InputKindOf(key.GroupKind())
		return kind.Namespaced, true
	}
	return false, isCluster(key)
}

func isPolicy(key model.Key) bool {
	_, known := policyKinds[key.Kind]
	return known && key.Group == policyv1alpha1.GroupName
}

func isCluster(key model.Key) bool {
	return key.Group == clusterv1alpha1.GroupName && key.Kind == karmada.KindCluster
}

func unstructure(object model.Object) (*unstructured.Unstructured, error) {
	data, err := model.Encode(object)
	if err != nil {
		return nil, err
	}
	result := &unstructured.Unstructured{}
	return result, utiljson.Unmarshal(data, &result.Object)
}

func validateMetadata(object *unstructured.Unstructured, name metavalidation.ValidateNameFunc, namespaced bool) field.ErrorList {
	return metavalidation.ValidateObjectMetaAccessor(object, namespaced, name, field.NewPath("metadata"))
}

func invalid(object *unstructured.Unstructured, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(object.GroupVersionKind().GroupKind(), object.GetName(), errs)
}

// undecodable words a decoding error as the API server does.
func undecodable(object *unstructured.Unstructured, cause error) error {
	kind := object.GroupVersionKind()
	return apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %s: %v", kind.Kind, kind.Version, kind.Kind, cause))
}

// stamp sets the metadata that the server owns, but for the resource version.
func stamp(object, stored *unstructured.Unstructured) {
	if stored == nil {
		if object.GetUID() == "" {
			object.SetUID(model.SimulatedUID(model.KeyOfObject(object)))
			if _, hasSpec := object.Object["spec"]; hasSpec && model.KeyOfObject(object).Group != "" {
				object.SetGeneration(1)
			}
		}
		return
	}
	if stored.GetGeneration() > 0 && !reflect.DeepEqual(generated(object), generated(stored)) {
		object.SetGeneration(stored.GetGeneration() + 1)
	}
}

// generated returns the parts whose change raises an object's generation.
func generated(object *unstructured.Unstructured) map[string]any {
	parts := maps.Clone(object.Object)
	delete(parts, "metadata")
	delete(parts, "status")
	if countsAnnotations(model.KeyOfObject(object)) {
		parts["metadata"] = object.GetAnnotations()
	}
	return parts
}

func countsAnnotations(key model.Key) bool { return key.Group == "apps" && key.Kind == "Deployment" }
