// Package snapshot copies a control plane's inputs, with their content masked,
// so that they can be evaluated offline.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/redact"
)

var markerKind = prism.SchemeGroupVersion.WithKind("Snapshot")

// Marker is the document that makes a set of files a snapshot.
type Marker struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	// Settings are the server's flags that change outcomes, by name.
	Settings map[string]string `json:"settings"`
	Kinds    []kinds.Kind      `json:"kinds"`
	// UndiscoveredGroups are those whose objects could not be read.
	UndiscoveredGroups []string `json:"undiscoveredGroups,omitempty"`
}

// Catalog returns the kinds that the control plane served.
func (m *Marker) Catalog() *kinds.Catalog {
	catalog := kinds.New(m.Kinds)
	catalog.Undiscovered = m.UndiscoveredGroups
	return catalog
}

// Flags returns the settings with the version. Snapshots of formats 1 and 2 leave that out for v1.18.
func (m *Marker) Flags() map[string]string {
	flags := map[string]string{karmada.VersionFlag: "v1.18"}
	maps.Copy(flags, m.Settings)
	return flags
}

// Separate returns the marker among documents, or nil, and all the others. It takes off the label that Take put on.
func Separate(documents []*files.Document) (marker *Marker, rest []*files.Document, err error) {
	for _, d := range documents {
		switch {
		case d.GroupVersionKind() != markerKind:
			rest = append(rest, d)
		case marker != nil:
			return nil, nil, d.Errorf("", "this is a second snapshot; give one at a time")
		default:
			marker = &Marker{}
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, marker); err != nil {
				return nil, nil, d.Blame(err)
			}
		}
	}
	for _, d := range rest {
		if kept := d.GetLabels(); marker != nil && kept[prism.MaskedLabel] == redact.Masked {
			if delete(kept, prism.MaskedLabel); len(kept) == 0 {
				kept = nil
			}
			d.SetLabels(kept)
		}
	}
	return marker, rest, nil
}

// Snapshot is a control plane's inputs.
type Snapshot struct {
	Marker Marker
	// Objects are sorted by kind, and then as the server lists them.
	Objects []*unstructured.Unstructured
}

// Take reads every object that can bear on propagation. If the caller may not
// list some kind it fails, since a gap would read as "there is none".
// Even a whole snapshot masks Secret values.
func Take(ctx context.Context, client dynamic.Interface, catalog *kinds.Catalog, settings map[string]string, whole bool) (*Snapshot, error) {
	s := &Snapshot{Marker: Marker{Settings: settings, Kinds: catalog.All(), UndiscoveredGroups: catalog.Undiscovered}}
	s.Marker.SetGroupVersionKind(markerKind)
	s.Marker.Name = "snapshot"
	for _, kind := range s.Marker.Kinds {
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
	if err := mask(s.Objects); err != nil {
		return nil, err
	}
	for _, object := range s.Objects {
		if redact.HoldsMask(object) {
			// No API server takes this value, so applying a snapshot cannot put masks in place of content.
			object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{prism.MaskedLabel: redact.Masked}))
		}
	}
	return s, nil
}

func (s *Snapshot) add(item runtime.Object) error {
	object, ok := item.(*unstructured.Unstructured)
	if !ok {
		return errors.New("the server's answer is not a list of objects")
	}
	object.SetManagedFields(nil)
	s.Objects = append(s.Objects, object)
	return nil
}
