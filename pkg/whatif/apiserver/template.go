package apiserver

import (
	"encoding/base64"
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	strictjson "sigs.k8s.io/json"
)

// admitTemplate checks the metadata, and the fields and types of a built-in kind.
// Of the API server's defaults it sets those that propagation depends on.
func admitTemplate(object *unstructured.Unstructured) error {
	if isSecret(object) {
		// Not decoded: a snapshot's masked values are not base64.
		foldStringData(object)
		setDefault(object, "Opaque", "type")
	} else if typed, err := Types.New(object.GroupVersionKind()); err == nil {
		if err := decodeStrictly(object, typed); err != nil {
			return err
		}
		if err := replace(object, typed); err != nil {
			return err
		}
		defaultReplicas(object)
		if err := callWebhooks(object); err != nil {
			return err
		}
	}
	return invalid(object, validateMetadata(object, validName, object.GetNamespace() != ""))
}

// validName is the rule that every kind's names keep to.
func validName(name string, prefix bool) []string {
	if prefix {
		return content.IsPathSegmentPrefix(name)
	}
	return content.IsPathSegmentName(name)
}

func decodeStrictly(object *unstructured.Unstructured, into runtime.Object) error {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return undecodable(object, err)
	}
	unknown, err := strictjson.UnmarshalStrict(data, into)
	if err != nil {
		return undecodable(object, err)
	}
	if len(unknown) > 0 {
		return undecodable(object, runtime.NewStrictDecodingError(unknown))
	}
	return nil
}

// replace sets object to the canonical form of typed, in which 0.5 CPUs are 500m.
func replace(object *unstructured.Unstructured, typed runtime.Object) error {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return undecodable(object, err)
	}
	kind := object.GroupVersionKind()
	object.Object = content
	object.SetGroupVersionKind(kind)
	return nil
}

func defaultReplicas(object *unstructured.Unstructured) {
	switch object.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps", "ReplicationController":
		setDefault(object, int64(1), "spec", "replicas")
	case "Job.batch":
		if setDefault(object, int64(1), "spec", "parallelism") {
			setDefault(object, int64(1), "spec", "completions")
		}
	}
}

// setDefault sets a field that is absent, and reports whether it did.
func setDefault(object *unstructured.Unstructured, value any, fields ...string) bool {
	current, _, _ := unstructured.NestedFieldNoCopy(object.Object, fields...)
	return current == nil && unstructured.SetNestedField(object.Object, value, fields...) == nil
}

func isSecret(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}

// foldStringData moves a Secret's stringData into its data.
func foldStringData(object *unstructured.Unstructured) {
	values, found, _ := unstructured.NestedStringMap(object.Object, "stringData")
	if !found || !isSecret(object) {
		return
	}
	data, ok := object.Object["data"].(map[string]any)
	if !ok {
		data = map[string]any{}
	}
	for name, value := range values {
		data[name] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	object.Object["data"] = data
	delete(object.Object, "stringData")
}
