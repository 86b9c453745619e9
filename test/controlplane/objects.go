package controlplane

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
)

// Decode splits YAML or JSON documents into objects.
func Decode(text string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object != nil:
			objects = append(objects, object)
		}
	}
}

// Apply applies YAML documents in order, on the server side, and refuses unknown fields. Namespaced objects
// without a namespace go to the given one.
func (s *APIServer) Apply(ctx context.Context, namespace, text string) error {
	return s.forEach(namespace, text, func(client dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		data, err := object.MarshalJSON()
		if err != nil {
			return err
		}
		force := true
		_, err = client.Patch(ctx, object.GetName(), types.ApplyPatchType, data,
			metav1.PatchOptions{FieldManager: "local-control-plane", Force: &force, FieldValidation: metav1.FieldValidationStrict})
		return err
	})
}

// Delete deletes the objects that the YAML documents name, if they exist. It does not wait for finalizers.
func (s *APIServer) Delete(ctx context.Context, namespace, text string) error {
	return s.forEach(namespace, text, func(client dynamic.ResourceInterface, object *unstructured.Unstructured) error {
		background := metav1.DeletePropagationBackground
		err := client.Delete(ctx, object.GetName(), metav1.DeleteOptions{PropagationPolicy: &background})
		if apierrors.IsNotFound(err) {
			return nil
		}
		return err
	})
}

func (s *APIServer) forEach(namespace, text string, do func(dynamic.ResourceInterface, *unstructured.Unstructured) error) error {
	objects, err := Decode(text)
	if err != nil {
		return err
	}
	for _, object := range objects {
		objectNamespace := object.GetNamespace()
		if objectNamespace == "" {
			objectNamespace = namespace
		}
		client, err := s.Resource(object.GroupVersionKind(), objectNamespace)
		if err == nil {
			err = do(client, object)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// Resource returns a client for a kind. The namespace is ignored for a cluster-scoped one.
func (s *APIServer) Resource(kind schema.GroupVersionKind, namespace string) (dynamic.ResourceInterface, error) {
	list, err := s.Kube.Discovery().ServerResourcesForGroupVersion(kind.GroupVersion().String())
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, err
	}
	if err == nil {
		for _, resource := range list.APIResources {
			if resource.Kind != kind.Kind || strings.Contains(resource.Name, "/") {
				continue
			}
			client := s.Dynamic.Resource(kind.GroupVersion().WithResource(resource.Name))
			if resource.Namespaced {
				return client.Namespace(namespace), nil
			}
			return client, nil
		}
	}
	return nil, &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
}
