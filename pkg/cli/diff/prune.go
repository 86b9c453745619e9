package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/cli/display"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// pruneRelease deletes what the release had, or what has its labels or is its application's, and the files lack.
func (d *diff) pruneRelease(
	ctx context.Context, c *change, answers *connect.Client, objects *connect.Objects,
	namespace string, documents, previous []*files.Document,
) error {
	had := map[model.Key]*metav1.PartialObjectMetadata{}
	if len(previous) > 0 {
		d.tool.Previous = map[model.Key]*unstructured.Unstructured{}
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
		listing, err := objects.Select(ctx, answers, connect.Filter{Namespace: namespace, Labels: *d.labels})
		if err != nil {
			return fmt.Errorf("--selector: %w", err)
		}
		maps.Copy(had, listing.Found)
		if len(listing.Found) == 0 {
			c.noteNoMatch(ctx, objects, documents, "No object in "+namespace+" has the labels "+*d.labels,
				"Mend the selector. Argo CD 3 sets no label: name the application with --argocd-app.")
		} else if d.application == "" {
			if err := c.noteUnlabelled(ctx, answers, objects, namespace, listing.Found, documents); err != nil {
				return fmt.Errorf("--selector: %w", err)
			}
		}
	}
	prunes := anyToolPrunes
	if d.application != "" {
		prunes = argoCDPrunes
		tracked, err := d.trackedObjects(ctx, c, answers, objects, namespace)
		if err != nil {
			return fmt.Errorf("--argocd-app: %w", err)
		}
		maps.Copy(had, tracked)
		if len(tracked) == 0 {
			c.noteNoMatch(ctx, objects, documents, "No object has the tracking annotation of the application "+d.application,
				"Give a namespace only for an application outside Argo CD's own. If Argo CD tracks by label, pass --prune -l.")
		}
	}
	for _, document := range documents {
		delete(had, kinds.KeyOf(document))
	}
	for _, key := range slices.SortedFunc(maps.Keys(had), model.Key.Compare) {
		if prunes(key, had[key]) {
			kind, _ := objects.Catalog.Get(key.GroupKind())
			c.remove(kind.Preferred().String(), key)
		}
	}
	return nil
}

// trackedObjects returns those of the Argo CD application, which may be in any namespace or in none.
func (d *diff) trackedObjects(
	ctx context.Context, c *change, answers *connect.Client, objects *connect.Objects, namespace string,
) (map[model.Key]*metav1.PartialObjectMetadata, error) {
	listing, err := objects.Select(ctx, answers, connect.Filter{})
	if apierrors.IsForbidden(err) {
		c.gaps = append(c.gaps, prism.Gap{
			Reason:  prism.GapNotVisible,
			Message: "You may not list what the application " + d.application + " has outside " + namespace + ", so a deletion there is not shown.",
			Remedy:  "Pass the application's present manifests with --previous in place of --argocd-app.",
		})
		listing, err = objects.Select(ctx, answers, connect.Filter{Namespace: namespace})
	}
	name := strings.Replace(d.application, "/", "_", 1)
	maps.DeleteFunc(listing.Found, func(key model.Key, live *metav1.PartialObjectMetadata) bool {
		return applicationOf(key, live) != name
	})
	return listing.Found, err
}

// noteUnlabelled tells if Argo CD would prune more than the selector found, as when a chart labels only some objects.
func (c *change) noteUnlabelled(
	ctx context.Context, answers *connect.Client, objects *connect.Objects,
	namespace string, selected map[model.Key]*metav1.PartialObjectMetadata, documents []*files.Document,
) error {
	applications := sets.New[string]()
	for key, live := range selected {
		applications.Insert(applicationOf(key, live))
	}
	if applications.Delete("").Len() == 0 {
		return nil
	}
	listing, err := objects.Select(ctx, answers, connect.Filter{Namespace: namespace})
	for _, document := range documents {
		delete(listing.Found, kinds.KeyOf(document))
	}
	var missed []string
	for key, live := range listing.Found {
		if selected[key] == nil && applications.Has(applicationOf(key, live)) && argoCDPrunes(key, live) {
			missed = append(missed, key.String())
		}
	}
	if slices.Sort(missed); len(missed) > 0 {
		c.gaps = append(c.gaps, prism.Gap{
			Reason:  prism.GapNotRead,
			Message: "The same Argo CD application has " + words.Some(missed) + ", which the selector misses, so Prism cannot tell what is pruned.",
			Remedy:  "Name the application with --argocd-app.",
		})
	}
	return err
}

// noteNoMatch tells of a release that was not found. That is no gap for a first install, of which nothing exists yet.
func (c *change) noteNoMatch(ctx context.Context, objects *connect.Objects, documents []*files.Document, what, remedy string) {
	isNew := len(documents) > 0 && !slices.ContainsFunc(documents, func(document *files.Document) bool {
		_, err := objects.Meta(ctx, kinds.KeyOf(document))
		return !kinds.KeyOf(document).IsNamespace() && !apierrors.IsNotFound(err)
	})
	if isNew {
		c.notes.Add(what+", so this is taken for a first install of", display.Count(len(documents), "object"))
		return
	}
	c.gaps = append(c.gaps, prism.Gap{Reason: prism.GapNotRead, Message: what + ", so Prism cannot tell what is pruned.", Remedy: remedy})
}
