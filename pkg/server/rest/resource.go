package rest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/storage"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/server/watchcache"
)

// resource serves get, list and watch for one kind of view. It must never offer
// delete: that verb is what makes the garbage collector, the namespace
// controller and Karmada's detector take an interest.
type resource[T any] struct {
	kind[T]
	backend Backend
	store   *watchcache.Store[T]
}

var _ interface {
	rest.Storage
	rest.Scoper
	rest.Getter
	rest.Lister
	rest.Watcher
	rest.SingularNameProvider
	rest.ShortNamesProvider
	rest.CategoriesProvider
} = (*resource[binding])(nil)

func newResource[T any](backend Backend, history int, k kind[T]) *resource[T] {
	return &resource[T]{k, backend, watchcache.New(history, k.size)}
}

func (r *resource[T]) New() runtime.Object     { return r.object(r.empty) }
func (r *resource[T]) Destroy()                {}
func (r *resource[T]) NamespaceScoped() bool   { return r.namespaced }
func (r *resource[T]) GetSingularName() string { return strings.ToLower(r.name) }
func (r *resource[T]) ShortNames() []string    { return strings.Fields(r.shortName) }

// Categories leaves the settings and the history out of `kubectl get prism`, which is about objects.
func (r *resource[T]) Categories() []string {
	if r.shortName == "" {
		return nil
	}
	return []string{"prism"}
}

func (r *resource[T]) NewList() runtime.Object { return r.emptyList.DeepCopyObject() }

func (r *resource[T]) Get(ctx context.Context, name string, options *metav1.GetOptions) (runtime.Object, error) {
	namespace := request.NamespaceValue(ctx)
	_, gaps, err := r.extent(ctx, engine.Scope{Namespace: namespace})
	if err != nil {
		return nil, err
	}
	r.refresh(namespace, name)
	if err := r.notOlderThan(options.ResourceVersion); err != nil {
		return nil, err
	}
	item := r.store.Get(watchcache.Key{Namespace: namespace, Name: name})
	if item == nil {
		return nil, r.notFound(namespace, name)
	}
	return withGaps(r.versioned(item.Value, item.Version), gaps), nil
}

func (r *resource[T]) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	filter := r.filter(ctx, options)
	scope := engine.Scope{Namespace: filter.Namespace, Selectors: engine.AllPolicies}
	since, gaps, err := r.extent(ctx, scope)
	if err != nil {
		return nil, err
	}
	snapshot, from, err := r.snapshot(filter.Namespace, options)
	if err != nil {
		return nil, err
	}
	var page []runtime.Object
	var next string
	var remaining int64
	for item := range snapshot.Items(filter, from) {
		if options.Limit <= 0 || int64(len(page)) < options.Limit {
			page = append(page, r.versioned(item.Value, item.Version))
			continue
		}
		if next == "" {
			next = watchcache.Cursor{Version: snapshot.Version, From: item.Key}.String()
		}
		if filter.Match != nil {
			break // Kubernetes gives no count under a selector.
		}
		remaining++
	}

	list := r.NewList()
	listMeta := list.(metav1.ListInterface)
	listMeta.SetResourceVersion(watchcache.FormatVersion(snapshot.Version))
	listMeta.SetContinue(next)
	if remaining > 0 {
		listMeta.SetRemainingItemCount(&remaining)
	}
	return withGaps(withSince(list, since), gaps), meta.SetList(list, page)
}

// extent is gapsOnceReady for views. For the history it also says how far back that goes.
func (r *resource[T]) extent(ctx context.Context, scope engine.Scope) (since *metav1.Time, gaps []prism.Gap, err error) {
	if !r.recorded || !r.backend.Ready() {
		gaps, err = gapsOnceReady(ctx, r.backend, scope)
		return nil, gaps, err
	}
	since, gaps = coverage(r.backend, archive.Scope{Namespace: scope.Namespace, AllNamespaces: r.namespaced && scope.Namespace == ""})
	return since, warnOf(ctx, gaps), nil
}

// snapshot returns the content that a list asks for, and where in it to start.
func (r *resource[T]) snapshot(namespace string, options *internalversion.ListOptions) (snapshot watchcache.Snapshot[T], from watchcache.Key, err error) {
	version, err := watchcache.ParseVersion(options.ResourceVersion)
	switch {
	case err != nil:
	case options.Continue != "" && version != 0:
		err = apierrors.NewBadRequest("a continue token cannot be combined with a resourceVersion")
	case options.Continue != "":
		var cursor watchcache.Cursor
		if cursor, err = watchcache.ParseCursor(options.Continue); err == nil {
			from = cursor.From
			snapshot, err = r.store.SnapshotAt(cursor.Version)
		}
	case options.ResourceVersionMatch == metav1.ResourceVersionMatchExact,
		options.ResourceVersionMatch == "" && version != 0 && options.Limit > 0:
		snapshot, err = r.store.SnapshotAt(version)
	default:
		r.refresh(namespace, selectedName(options))
		snapshot, err = r.store.Snapshot(), r.notOlderThan(options.ResourceVersion)
	}
	return snapshot, from, err
}

// refresh brings up to date all that a read can see. name may be empty.
func (r *resource[T]) refresh(namespace, name string) {
	switch {
	case r.recorded:
	case namespace == "" && (r.namespaced || r.summary):
		r.backend.Flush()
	case name == "" || r.summary:
		r.backend.Sync(namespace)
	default:
		r.backend.SyncName(namespace, name)
	}
}

func (r *resource[T]) notOlderThan(resourceVersion string) error {
	version, err := watchcache.ParseVersion(resourceVersion)
	if err != nil {
		return err
	}
	if current := r.store.Version(); version > current {
		return storage.NewTooLargeResourceVersionError(version, current, 0)
	}
	return nil
}

func (r *resource[T]) versioned(view T, version uint64) runtime.Object {
	object := r.object(view)
	object.(metav1.Object).SetResourceVersion(watchcache.FormatVersion(version))
	return object
}

// notFound names the views that the caller may have meant.
func (r *resource[T]) notFound(namespace, name string) error {
	const maxSuggestions = 5
	bare := name
	if _, after, found := strings.Cut(name, ":"); found {
		bare = after
	}
	r.refresh(namespace, "")
	meant := watchcache.Filter[T]{Namespace: namespace, Match: func(item *watchcache.Item[T]) bool {
		return slices.ContainsFunc(r.aliases(item.Value), func(alias string) bool {
			return strings.EqualFold(alias, name) || strings.EqualFold(alias, bare)
		})
	}}
	var suggestions []string
	for item := range r.store.Snapshot().Items(meant, watchcache.Key{}) {
		if suggestions = append(suggestions, fmt.Sprintf("%q", item.Name)); len(suggestions) == maxSuggestions {
			break
		}
	}
	err := apierrors.NewNotFound(prism.Resource(r.plural), name)
	if len(suggestions) > 0 {
		err.ErrStatus.Message += "; did you mean " + strings.Join(suggestions, " or ") + "?"
	} else if bare == name && r.example != "" {
		err.ErrStatus.Message += fmt.Sprintf("; names look like %q", r.example)
	}
	return err
}
