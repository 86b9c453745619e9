package connect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/input/members"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// inFlight is how many requests a command makes at once.
const inFlight = 8

// Objects reads the objects themselves, not Prism's views of them, with the caller's rights.
type Objects struct {
	*members.Access
	Metadata metadata.Interface
}

// NewObjects reads from a Karmada API server, and from members through its clusters/proxy.
func NewObjects(config *rest.Config, catalog *kinds.Catalog) (*Objects, error) {
	access, err := members.NewAccess(config, catalog)
	if err != nil {
		return nil, err
	}
	client, err := metadata.NewForConfig(config)
	return &Objects{access, client}, err
}

// Meta returns the metadata of an object on the control plane.
func (o *Objects) Meta(ctx context.Context, key model.Key) (*metav1.PartialObjectMetadata, error) {
	resource, err := o.Resource(key.GroupKind())
	if err != nil {
		return nil, err
	}
	return o.Metadata.Resource(resource).Namespace(key.Namespace).Get(ctx, key.Name, metav1.GetOptions{})
}

// Listing is the metadata of some objects on the control plane.
type Listing struct {
	Found map[model.Key]*metav1.PartialObjectMetadata
	// Unlisted holds, for each kind that is missing from Found, the cause.
	Unlisted map[schema.GroupKind]error
}

// List returns the objects of these kinds that pass the filter, whose Name is that of an object.
// The filter's namespace does not narrow cluster-scoped kinds.
func (o *Objects) List(ctx context.Context, of []kinds.Kind, filter Filter) Listing {
	lists, errs := make([]*metav1.PartialObjectMetadataList, len(of)), make([]error, len(of))
	Each(of, func(i int, kind kinds.Kind) {
		namespace := ""
		if kind.Namespaced {
			namespace = filter.Namespace
		}
		client := o.Metadata.Resource(kind.Preferred().WithResource(kind.Resource)).Namespace(namespace)
		lists[i], errs[i] = client.List(ctx, filter.listOptions())
	})
	listing := Listing{map[model.Key]*metav1.PartialObjectMetadata{}, map[schema.GroupKind]error{}}
	for i, kind := range of {
		if errs[i] != nil {
			listing.Unlisted[kind.GroupKind()] = errs[i]
			continue
		}
		for j := range lists[i].Items {
			item := &lists[i].Items[j]
			key := model.Key{Group: kind.Group, Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name}
			listing.Found[key] = item
		}
	}
	return listing
}

// Select returns the templates and policies that pass the filter. It asks the control plane, because views lack the
// labels by which deployment tools know their objects. It fails if a kind that Karmada propagates cannot be listed.
func (o *Objects) Select(ctx context.Context, answers Views, filter Filter) (Listing, error) {
	selectable := slices.DeleteFunc(o.Catalog.All(), func(kind kinds.Kind) bool {
		stays := karmada.NeverPropagated(kind.Preferred().WithKind(kind.Kind)) && !IsPolicy(kind.GroupKind())
		return stays || filter.Namespace != "" && !kind.Namespaced
	})
	listing := o.List(ctx, selectable, filter)
	if len(listing.Unlisted)+len(o.Catalog.Undiscovered) == 0 {
		return listing, nil
	}
	views, err := answers.Bindings(ctx, Filter{Namespace: filter.Namespace})
	if err != nil {
		return listing, err
	}
	for i := range views {
		resource := views[i].Spec.Resource
		kind := schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind).GroupKind()
		cause := listing.Unlisted[kind]
		if slices.Contains(o.Catalog.Undiscovered, kind.Group) {
			cause = errors.New("its discovery failed")
		}
		if cause != nil && (views[i].Status.Policy != nil || len(views[i].Status.Clusters) > 0) {
			return listing, fmt.Errorf("cannot tell whether the selector covers a %s: %w", kind, cause)
		}
	}
	for kind, cause := range listing.Unlisted {
		if IsPolicy(kind) && !apierrors.IsForbidden(cause) {
			return listing, cause
		}
	}
	return listing, nil
}

// IsPolicy reports whether a kind has a PolicyMatch.
func IsPolicy(kind schema.GroupKind) bool {
	propagates := kind.Kind == karmada.KindPropagationPolicy || kind.Kind == karmada.KindClusterPropagationPolicy
	return kind.Group == policyv1alpha1.GroupName && (propagates || karmada.IsOverride(kind.Kind))
}

// Each calls do for all items, inFlight at a time.
func Each[T any](items []T, do func(index int, item T)) {
	workqueue.ParallelizeUntil(context.Background(), inFlight, len(items), func(i int) { do(i, items[i]) })
}
