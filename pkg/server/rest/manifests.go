package rest

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
)

// manifests serves the subresource of that name.
type manifests struct{ parent *resource[binding] }

var _ interface {
	rest.Storage
	rest.GetterWithOptions
	rest.TableConvertor
} = (*manifests)(nil)

var manifestColumns = []metav1.TableColumnDefinition{
	{Name: "Cluster", Type: "string", Description: "The cluster's name."},
	{Name: "Work", Type: "string", Description: "The state of its Work."},
	{Name: "Differences", Type: "integer", Description: "Fields in which the Work differs from the manifest."},
	{Name: "Error", Type: "string", Description: "Why there is no manifest."},
}

func (m *manifests) New() runtime.Object { return &prism.Manifests{} }
func (m *manifests) Destroy()            {}

func (m *manifests) NewGetOptions() (runtime.Object, bool, string) {
	return &prism.ManifestsOptions{}, false, ""
}

func (m *manifests) Get(ctx context.Context, name string, options runtime.Object) (runtime.Object, error) {
	namespace, cluster := request.NamespaceValue(ctx), options.(*prism.ManifestsOptions).Cluster
	if _, err := gapsOnceReady(ctx, m.parent.backend, engine.Scope{Namespace: namespace}); err != nil {
		return nil, err
	}
	result, err := m.parent.backend.Manifests(ctx, namespace, name, cluster)
	switch {
	case err != nil:
		return nil, err
	case result == nil:
		return nil, m.parent.notFound(namespace, name)
	case cluster != "" && len(result.Items) == 0:
		err := apierrors.NewNotFound(prism.Resource(m.parent.plural+"/manifests"), name)
		err.ErrStatus.Message = fmt.Sprintf("%s does not go to cluster %q", name, cluster)
		return nil, err
	}
	return result, nil
}

func (m *manifests) ConvertToTable(_ context.Context, object, options runtime.Object) (*metav1.Table, error) {
	result := newTable(manifestColumns, options)
	for _, item := range object.(*prism.Manifests).Items {
		failure := none
		if item.Error != "" {
			failure = oneLine(item.Error)
		}
		result.Rows = append(result.Rows, metav1.TableRow{
			Cells:  []any{item.Cluster, string(item.Work), int64(len(item.Differences)), failure},
			Object: runtime.RawExtension{Object: object},
		})
	}
	return result, nil
}
