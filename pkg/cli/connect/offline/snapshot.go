package offline

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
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
