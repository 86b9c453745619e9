package connect

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/history/topic"
)

// ErrNoHistory is the error of a server that does not have the resource.
var ErrNoHistory = errors.New("this Prism server is older than the history, and records none: upgrade it")

// quietKey marks a request whose warnings the user is not told.
type quietKey struct{}

// Changes lists the entries of the history that bear on all the topics, each with just the effects that do.
// The server's warnings are not passed on, as the list has them as gaps.
func (c *Client) Changes(ctx context.Context, scope archive.Scope, topics ...topic.Topic) (*prism.PropagationChangeList, error) {
	ctx = context.WithValue(ctx, quietKey{}, true)
	answer, err := c.changesIn(scope, topics).ListWithContext(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, ErrNoHistory
	}
	if err != nil {
		return nil, err
	}
	list, namespaced := answer.(*prism.PropagationChangeList)
	if !namespaced {
		twin := answer.(*prism.ClusterPropagationChangeList)
		list = &prism.PropagationChangeList{Since: twin.Since, Gaps: twin.Gaps}
		for _, entry := range twin.Items {
			list.Items = append(list.Items, prism.PropagationChange(entry))
		}
	}
	whole := list.Items
	list.Items = nil
	for _, entry := range whole {
		if narrow(&entry, topics) {
			list.Items = append(list.Items, entry)
		}
	}
	return list, nil
}

// FollowChanges tells of what Changes would list, and of each entry again when it may have grown, until ctx ends.
// It tries again after any error.
func (c *Client) FollowChanges(
	ctx context.Context, scope archive.Scope, topics []topic.Topic, tell func(prism.PropagationChange), failed func(error),
) {
	take := func(object any) {
		entry, namespaced := object.(*prism.PropagationChange)
		if !namespaced {
			entry = (*prism.PropagationChange)(object.(*prism.ClusterPropagationChange))
		}
		if narrowed := *entry; narrow(&narrowed, topics) {
			tell(narrowed)
		}
	}
	informer := cache.NewSharedInformer(c.changesIn(scope, topics), nil, 0)
	// Neither fails for an informer that has yet to start.
	_ = informer.SetWatchErrorHandler(func(_ *cache.Reflector, err error) {
		if ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
			failed(err)
		}
	})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: take, UpdateFunc: func(_, object any) { take(object) }})
	informer.RunWithContext(ctx)
}

func (c *Client) changesIn(scope archive.Scope, topics []topic.Topic) *cache.ListWatch {
	var terms []fields.Selector
	for _, t := range topics {
		terms = append(terms, fields.OneTermEqualSelector(t.Field, t.Value))
	}
	selector := fields.AndSelectors(terms...).String()
	if scope == (archive.Scope{}) {
		return listWatch(c.API.ClusterPropagationChanges(), selector)
	}
	return listWatch(c.API.PropagationChanges(scope.Namespace), selector)
}

type listerWatcher[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

func listWatch[List runtime.Object](client listerWatcher[List], fieldSelector string) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = fieldSelector
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = fieldSelector
			return client.Watch(ctx, options)
		},
	}
}

// narrow leaves an entry the effects that bear on all the topics, and reports whether there are any.
func narrow(entry *prism.PropagationChange, topics []topic.Topic) bool {
	entry.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind(twinKind(entry.Namespace, "PropagationChange")))
	for _, t := range topics {
		entry.Status.Effects = t.Effects(&entry.Status)
	}
	return len(entry.Status.Effects) > 0
}

// SystemNamespace returns the namespace in which Prism keeps its records.
func SystemNamespace(ctx context.Context, client dynamic.Interface) (string, error) {
	apiServices := schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}
	registration, err := client.Resource(apiServices).Get(ctx, prism.SchemeGroupVersion.Version+"."+prism.GroupName, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("finding Prism's namespace: %w", err)
	}
	namespace, _, _ := unstructured.NestedString(registration.Object, "spec", "service", "namespace")
	return namespace, nil
}
