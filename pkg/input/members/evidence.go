package members

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/cause"
)

const (
	// MostListed bounds each list that evidence is taken from.
	MostListed = 500
	pageSize   = 125
	// fewPods is how many have their Events asked for one by one. For more, the namespace's are listed.
	fewPods = 3
)

// The resources that evidence is taken from.
var (
	Pods   = corev1.SchemeGroupVersion.WithResource("pods")
	Events = corev1.SchemeGroupVersion.WithResource("events")
)

// ListError says which list is missing from some evidence, or cut short. What would be read after it is missing too.
type ListError struct {
	Resource schema.GroupVersionResource
	// Err is nil if the list is only cut short, which stops no further reading.
	Err error
}

func (e *ListError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("only the first %d %s were read", MostListed, e.Resource.Resource)
	}
	return e.Err.Error()
}

func (e *ListError) Unwrap() error { return e.Err }

// Evidence reads what may say why an object in a member does not run. With a ListError, it returns what it has.
func (r *Reader) Evidence(
	ctx context.Context, cluster string, object *unstructured.Unstructured,
) (cause.Evidence, error) {
	g := gathering{reader: r, namespace: object.GetNamespace()}
	g.Cluster, g.Object = cluster, object
	g.readPods(ctx)
	g.readEvents(ctx)
	if g.missed != nil {
		return g.Evidence, g.missed
	}
	return g.Evidence, nil
}

// EvidenceOfPods is for a caller who may not read the object or its ReplicaSets. See cause.Infer. It reports whether
// the pods could be listed.
func (r *Reader) EvidenceOfPods(
	ctx context.Context, cluster string, manifest *unstructured.Unstructured, exact bool,
) (cause.Evidence, bool) {
	g := gathering{reader: r, namespace: manifest.GetNamespace(), Evidence: cause.Evidence{Cluster: cluster}}
	if g.listPods(ctx, cause.SelectorInMember(manifest)); g.missed != nil {
		return cause.Evidence{}, false
	}
	g.Evidence = cause.Infer(cluster, manifest, exact, g.Pods)
	g.readEvents(ctx)
	return g.Evidence, true
}

type gathering struct {
	cause.Evidence
	reader    *Reader
	namespace string
	missed    *ListError
}

func (g *gathering) readPods(ctx context.Context) {
	kind := g.Object.GroupVersionKind().GroupKind()
	if kind == (schema.GroupKind{Kind: "Pod"}) {
		if err := appendTyped(&g.Pods, g.Object); err != nil {
			g.missed = &ListError{Pods, err}
		}
		return
	}
	var between []unstructured.Unstructured
	if resource, indirect := cause.Between(kind); indirect {
		options := metav1.ListOptions{LabelSelector: cause.Selector(g.Object)}
		g.list(ctx, resource, options, func(item *unstructured.Unstructured) error {
			if metav1.IsControlledBy(item, g.Object) {
				between = append(between, *item)
			}
			return nil
		})
		if g.missed != nil {
			// The latest may be among the rest.
			return
		}
	}
	if g.Owner = cause.OwnerOf(g.Object, between); g.Owner != nil && cause.Selector(g.Owner) != "" {
		g.listPods(ctx, cause.Selector(g.Owner))
	}
}

func (g *gathering) listPods(ctx context.Context, selector string) {
	options := metav1.ListOptions{LabelSelector: selector, FieldSelector: "status.phase!=Succeeded"}
	g.list(ctx, Pods, options, func(item *unstructured.Unstructured) error { return appendTyped(&g.Pods, item) })
}

func (g *gathering) readEvents(ctx context.Context) {
	var selectors []string
	objects, pods := g.Witnesses()
	if len(pods) > fewPods {
		// A pull shows that a pod has got past its earlier Warnings.
		selectors, pods = []string{"type=Warning,involvedObject.kind=Pod", "reason=Pulling,involvedObject.kind=Pod"}, nil
	}
	for _, uid := range append(objects, pods...) {
		selectors = append(selectors, "involvedObject.uid="+string(uid))
	}
	for _, fields := range selectors {
		g.list(ctx, Events, metav1.ListOptions{FieldSelector: fields}, func(item *unstructured.Unstructured) error {
			return appendTyped(&g.Events, item)
		})
	}
}

func (g *gathering) list(
	ctx context.Context, resource schema.GroupVersionResource, options metav1.ListOptions,
	take func(*unstructured.Unstructured) error,
) {
	if g.missed != nil && g.missed.Err != nil {
		return
	}
	options.Limit = pageSize
	for range MostListed / pageSize {
		page, err := g.reader.List(ctx, g.Cluster, resource, g.namespace, options)
		for i := 0; err == nil && i < len(page.Items); i++ {
			err = take(&page.Items[i])
		}
		if err != nil {
			g.missed = &ListError{resource, err}
			return
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return
		}
	}
	g.missed = &ListError{Resource: resource}
}

func appendTyped[T any](items *[]T, item *unstructured.Unstructured) error {
	var typed T
	unstructured.RemoveNestedField(item.Object, "metadata", "managedFields")
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &typed)
	if err == nil {
		*items = append(*items, typed)
	}
	return err
}
