package test

import (
	"context"
	"errors"
	"fmt"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// expectHealth runs InterpretHealth on the object as a member would have it.
func (r *testRun) expectHealth(ctx context.Context, e Expectation, view *prism.EffectiveBinding) error {
	kind := schema.FromAPIVersionAndKind(view.Spec.Resource.APIVersion, view.Spec.Resource.Kind)
	if len(e.Health) > 0 && !r.Files.Interpreter.HookEnabled(kind, configv1alpha1.InterpreterOperationInterpretHealth) {
		return errors.New("health: its kind has no healthInterpretation script, so Karmada calls it healthy whatever its status")
	}
	for i, h := range e.Health {
		manifests, err := r.manifests(ctx, view, h.Cluster)
		if err != nil {
			return err
		}
		for _, m := range manifests {
			if m.Manifest == nil {
				return fmt.Errorf("%s gets no manifest: %s", m.Cluster, m.Error)
			}
			object, err := inMember(m.Manifest.Raw, h.Status)
			if err != nil {
				return fmt.Errorf("health[%d]: %w", i, err)
			}
			healthy, err := r.Files.Interpreter.Healthy(ctx, object)
			if err != nil {
				r.failf("%s: health[%d] in %s: %v", e.Object, i, m.Cluster, err)
				continue
			}
			r.compare(e, fmt.Sprintf("health[%d] in %s gives healthy:", i, m.Cluster), healthy, *h.Healthy)
		}
	}
	return nil
}

// inMember returns a manifest as a member has it after creating it, with a status.
func inMember(manifest []byte, status map[string]any) (*model.Template, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(manifest); err != nil {
		return nil, err
	}
	object.SetGeneration(1)
	if status != nil {
		object.Object["status"] = status
	}
	data, err := object.MarshalJSON()
	key := model.KeyOf(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
	return &model.Template{Meta: model.Meta{Key: key, APIVersion: object.GetAPIVersion()}, JSON: data}, err
}
