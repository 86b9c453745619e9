package offline

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/verdict"
	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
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

// NewMarker returns that of a control plane with these kinds, and a server with these flags.
func NewMarker(catalog *kinds.Catalog, flags map[string]string) *Marker {
	m := &Marker{Settings: flags, Kinds: catalog.All(), UndiscoveredGroups: catalog.Undiscovered}
	m.SetGroupVersionKind(markerKind)
	m.Name = "snapshot"
	return m
}

// catalog returns the kinds that the control plane served.
func (m *Marker) catalog() *kinds.Catalog {
	catalog := kinds.New(m.Kinds)
	catalog.Undiscovered = m.UndiscoveredGroups
	return catalog
}

// flags returns the settings with the version. Snapshots of formats 1 and 2 leave that out for v1.18.
func (m *Marker) flags() map[string]string {
	flags := map[string]string{karmada.VersionFlag: "v1.18"}
	maps.Copy(flags, m.Settings)
	return flags
}

// separate returns the marker among documents, or nil, and all the others. It takes the label off masked objects.
func separate(documents []*files.Document) (marker *Marker, rest []*files.Document, err error) {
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

// IsSnapshot reports whether some files are a snapshot.
func IsSnapshot(read files.Reading) bool {
	return slices.ContainsFunc(read.Documents, func(d *files.Document) bool { return d.GroupVersionKind() == markerKind })
}

// Compare returns what differs between two snapshots that Load has read.
func Compare(ctx context.Context, before, after *Files) (prism.PropagationPreviewStatus, error) {
	status, err := preview.Between(ctx, before.views, after.views, limits.Limits)
	masked := prism.Gap{
		Reason: prism.GapNotVisible, Message: "These were written between the snapshots, which mask values of theirs.",
		Remedy: "For all but Secrets, take both with --whole.",
	}
	var gaps []prism.Gap
	for _, key := range slices.SortedFunc(maps.Keys(after.Documents), model.Key.Compare) {
		old, next := before.Documents[key], after.Documents[key]
		if old == nil || !redact.HoldsMask(next.Unstructured) {
			continue
		}
		written := old.GetUID() != next.GetUID() || old.GetGeneration() != next.GetGeneration() ||
			next.GetGeneration() == 0 && old.GetResourceVersion() != next.GetResourceVersion()
		if result := after.views.Result(key); written && (karmada.IsOverride(key.Kind) || result != nil && result.Binding != nil) {
			gaps = append(gaps, masked.On(key.Reference()))
		}
	}
	verdict.OnPreview(&status, nil, gaps...)
	return status, err
}
