package writer

import (
	"context"
	"encoding/json"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/karmada-prism/prism/pkg/model"
)

// RecordAt returns the place of one of Prism's own ConfigMaps.
func RecordAt(key model.Key) Location {
	return Location{corev1.SchemeGroupVersion.WithResource("configmaps"), key.Namespace, key.Name}
}

// ApplyRecord applies, since unlike a create, that can be allowed for one name alone.
func ApplyRecord(ctx context.Context, client API, key model.Key, data map[string]string) error {
	return PatchRecord(ctx, client, key, types.ApplyYAMLPatchType, map[string]any{
		"apiVersion": "v1", "kind": key.Kind, "data": data,
		"metadata": map[string]any{"name": key.Name, "labels": map[string]string{"app.kubernetes.io/name": Component}},
	})
}

// PatchRecord patches one of Prism's own ConfigMaps.
func PatchRecord(ctx context.Context, client API, key model.Key, patchType types.PatchType, patch any) error {
	body, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	req := &Request{Location: RecordAt(key), Method: http.MethodPatch, PatchType: patchType, Body: body}
	_, err = client.Send(ctx, req)
	return err
}
