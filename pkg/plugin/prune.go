package plugin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/entries"
	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/backend"
	"github.com/karmada-prism/prism/pkg/plugin/dryrun"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
	"github.com/karmada-prism/prism/pkg/state"
)

// pruneRelease deletes what the release had, or what has its labels, and the files lack.
func (d *diff) pruneRelease(
	ctx context.Context, c *change, answers backend.Backend, objects *backend.Objects,
	namespace string, documents, previous []*files.Document,
) error {
	had := map[state.Key]*metav1.PartialObjectMetadata{}
	if len(previous) > 0 {
		d.tool.Previous = map[state.Key]*unstructured.Unstructured{}
	}
	for _, document := range previous {
		key := kinds.KeyOf(document)
		d.tool.Previous[key] = document.Unstructured
		live, err := objects.Meta(ctx, key)
		if err == nil {
			had[key] = live
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("--previous: %w", err)
		}
	}
	if *d.labels != "" {
		listing, err := objects.Select(ctx, answers, backend.Filter{Namespace: namespace, Labels: *d.labels})
		if err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		maps.Copy(had, listing.Found)
	}
	for _, document := range documents {
		delete(had, kinds.KeyOf(document))
	}
	for _, key := range slices.SortedFunc(maps.Keys(had), state.Key.Compare) {
		live := had[key]
		if dryrun.Prunes(&state.Meta{Key: key, Labels: entries.Of(live.Labels), Annotations: entries.Of(live.Annotations), Owners: live.OwnerReferences}) {
			kind, _ := objects.Catalog.Get(key.GroupKind())
			c.remove(kind.Preferred().String(), key)
		}
	}
	return nil
}
