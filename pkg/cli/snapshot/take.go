package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/cli/session"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/history/archive"
	"github.com/karmada-prism/prism/pkg/redact"
)

// snapshot is a control plane's inputs.
type snapshot struct {
	marker *offline.Marker
	// objects are sorted by kind, and then as the server lists them.
	objects []*unstructured.Unstructured
}

// take reads every object that can bear on propagation. If the caller may not
// list some kind it fails, since a gap would read as "there is none".
// Even a whole snapshot masks Secret values.
func take(ctx context.Context, from *session.Session, whole bool) (*snapshot, error) {
	answers, err := from.Connect()
	if err != nil {
		return nil, err
	}
	flags, err := answers.ServerFlags(ctx)
	if err != nil {
		return nil, err
	}
	catalog, err := answers.Kinds()
	if err != nil {
		return nil, err
	}
	if groups := strings.Join(catalog.Undiscovered, ", "); len(catalog.Undiscovered) > 0 {
		from.Err.Warn("discovery fails for " + groups + "; the snapshot marks their objects as unknown")
	}
	client, err := dynamic.NewForConfig(answers.Config)
	if err != nil {
		return nil, err
	}
	s := &snapshot{marker: offline.NewMarker(catalog, flags)}
	for _, kind := range s.marker.Kinds {
		if slices.Contains([]string{"Event", "Event.events.k8s.io", "Lease.coordination.k8s.io"}, kind.GroupKind().String()) {
			continue
		}
		resource := client.Resource(kind.Preferred().WithResource(kind.Resource))
		list, _, err := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		}).List(ctx, metav1.ListOptions{})
		if apierrors.IsNotFound(err) {
			// Its CRD has gone since discovery.
			continue
		}
		if err == nil {
			err = meta.EachListItem(list, s.add)
		}
		if err != nil {
			return nil, fmt.Errorf("a snapshot needs every %s: %w", kind.GroupKind(), err)
		}
	}
	mask := func(objects []*unstructured.Unstructured) error {
		return redact.SnapshotToShare(objects, match.Selects)
	}
	if whole {
		mask = redact.Snapshot
	}
	if err := mask(s.objects); err != nil {
		return nil, err
	}
	for _, object := range s.objects {
		if redact.HoldsMask(object) {
			// No API server takes this value, so applying a snapshot cannot put masks in place of content.
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{prism.MaskedLabel: redact.Masked}))
		}
	}
	return s, nil
}

func (s *snapshot) add(item runtime.Object) error {
	object, ok := item.(*unstructured.Unstructured)
	if !ok {
		return errors.New("the server's answer is not a list of objects")
	}
	// The history bears on no answer, and names users.
	if object.GetAPIVersion() == "v1" && object.GetKind() == "ConfigMap" && archive.IsSegment(object) {
		return nil
	}
	object.SetManagedFields(nil)
	s.objects = append(s.objects, object)
	return nil
}
