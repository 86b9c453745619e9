package stock

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/karmada-io/karmada/pkg/util/fedinformer/genericmanager"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/test/parity/world"
)

// The clients below implement only what the controllers call. They stand in for
// controller-runtime's fake client, which is too slow for thousands of worlds.

type typedClient struct {
	client.Client
	server *Server
}

func kindOf(o runtime.Object) schema.GroupVersionKind {
	kind, err := apiutil.GVKForObject(o, scheme)
	if err != nil {
		panic(err)
	}
	return kind
}

func copyInto(o client.Object, stored *Stored) error {
	if reflect.TypeOf(o) != reflect.TypeOf(stored.Object) {
		return json.Unmarshal(stored.JSON, o)
	}
	reflect.ValueOf(o).Elem().Set(reflect.ValueOf(stored.Object.DeepCopyObject()).Elem())
	return nil
}

func (c typedClient) Get(_ context.Context, name client.ObjectKey, o client.Object, _ ...client.GetOption) error {
	kind := kindOf(o)
	key := model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: name.Namespace, Name: name.Name}
	if stored := c.server.Get(key); stored != nil {
		return copyInto(o, stored)
	}
	return notFound(key)
}

func (c typedClient) List(_ context.Context, list client.ObjectList, opts ...client.ListOption) error {
	options := (&client.ListOptions{}).ApplyOptions(opts)
	selector := options.LabelSelector
	if options.FieldSelector != nil {
		// The only field indexes in use find Works by their binding's ID.
		index := options.FieldSelector.Requirements()[0]
		label := idLabels[strings.TrimSuffix(strings.TrimPrefix(index.Field, "WorkIndexByLabel"), "ID")]
		selector = labels.SelectorFromSet(labels.Set{label: index.Value})
	}
	return meta.SetList(list, c.server.selected(strings.TrimSuffix(kindOf(list).Kind, "List"), options.Namespace, selector))
}

func (s *Server) selected(kind, namespace string, selector labels.Selector) []runtime.Object {
	var items []runtime.Object
	for _, stored := range s.List(kind) {
		if (namespace == "" || namespace == stored.Key.Namespace) && (selector == nil || selector.Matches(labels.Set(stored.Object.GetLabels()))) {
			items = append(items, stored.Object.DeepCopyObject())
		}
	}
	return items
}

func (c typedClient) Create(ctx context.Context, o client.Object, _ ...client.CreateOption) error {
	return c.Update(ctx, o)
}

func (c typedClient) Update(_ context.Context, o client.Object, _ ...client.UpdateOption) error {
	o.GetObjectKind().SetGroupVersionKind(kindOf(o))
	stored, err := c.server.Put(Encode(o))
	if err != nil {
		return err
	}
	return copyInto(o, stored)
}

func (c typedClient) Delete(_ context.Context, o client.Object, _ ...client.DeleteOption) error {
	return c.server.Delete(keyOf(o))
}

var mapper = func() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range world.Kinds {
		scope := meta.RESTScopeRoot
		if kind.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		mapper.Add(kind.WithVersion(kind.Version), scope)
	}
	mapper.Add(world.WidgetRules.GroupVersionKind(), meta.RESTScopeRoot)
	return mapper
}()

// informers never lag: they read the server itself.
type informers struct {
	genericmanager.SingleClusterInformerManager
	server *Server
}

func (informers) ForResource(schema.GroupVersionResource, cache.ResourceEventHandler) {}
func (informers) IsHandlerExist(schema.GroupVersionResource, cache.ResourceEventHandler) bool {
	return true
}
func (informers) IsInformerSynced(schema.GroupVersionResource) bool      { return true }
func (informers) Start()                                                 {}
func (informers) WaitForCacheSync() map[schema.GroupVersionResource]bool { return nil }

func (i informers) Lister(resource schema.GroupVersionResource) cache.GenericLister {
	return i.lister(resource)
}

func (i informers) lister(resource schema.GroupVersionResource) lister {
	// A resource that no world holds has no kind, and lists as empty.
	kind, _ := mapper.KindFor(resource)
	return lister{i.server, model.Key{Group: kind.Group, Kind: kind.Kind}}
}

func (i informers) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return dynamicResource{lister: i.lister(resource)}
}

type lister struct {
	server *Server
	key    model.Key
}

func (l lister) ByNamespace(namespace string) cache.GenericNamespaceLister {
	l.key.Namespace = namespace
	return l
}

func (l lister) List(selector labels.Selector) ([]runtime.Object, error) {
	return l.server.selected(l.key.Kind, l.key.Namespace, selector), nil
}

func (l lister) Get(name string) (runtime.Object, error) {
	l.key.Name = name
	if namespace, rest, found := strings.Cut(name, "/"); found {
		l.key.Namespace, l.key.Name = namespace, rest
	}
	if stored := l.server.Get(l.key); stored != nil {
		return stored.Object, nil
	}
	return nil, notFound(l.key)
}

// dynamicResource is read only after a lister found nothing, so it finds nothing.
type dynamicResource struct {
	dynamic.ResourceInterface
	lister lister
}

func (r dynamicResource) Namespace(string) dynamic.ResourceInterface { return r }

func (r dynamicResource) Get(context.Context, string, metav1.GetOptions, ...string) (*unstructured.Unstructured, error) {
	return nil, notFound(r.lister.key)
}

func (dynamicResource) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return &unstructured.UnstructuredList{}, nil
}

func (r dynamicResource) Update(_ context.Context, o *unstructured.Unstructured, _ metav1.UpdateOptions, _ ...string) (*unstructured.Unstructured, error) {
	_, err := r.lister.server.Put(Encode(o))
	return o, err
}
