package model

import (
	"cmp"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// BindingID returns the ID of the Work's binding, empty if it never had one.
func (w *Work) BindingID() string {
	return cmp.Or(w.Labels.Get(workv1alpha2.ResourceBindingPermanentIDLabel),
		w.Labels.Get(workv1alpha2.ClusterResourceBindingPermanentIDLabel))
}

// Standalone reports whether a Work without a binding sends an object of a user's: it
// was written by hand, or for a Namespace or a FederatedResourceQuota. The others
// are Karmada's own business, such as the rights and endpoints that it syncs.
func (w *Work) Standalone() bool {
	if w.BindingID() != "" || karmada.OwnsGroup(w.Identity.Group) || w.Identity.Kind == "EndpointSlice" {
		return false
	}
	return w.ManifestMeta().Labels.Get(util.KarmadaSystemLabel) != util.KarmadaSystemLabelValue
}

// BindingKey returns the key of the binding that the Work names.
func (w *Work) BindingKey() Key {
	if name := w.Annotations.Get(workv1alpha2.ClusterResourceBindingAnnotationKey); name != "" {
		return BindingKey("", name)
	}
	return BindingKey(w.Annotations.Get(workv1alpha2.ResourceBindingNamespaceAnnotationKey),
		w.Annotations.Get(workv1alpha2.ResourceBindingNameAnnotationKey))
}

// Renamed reports whether the manifest's identity does not fit the binding that
// the Work names. Once that binding is gone, its template cannot be told.
func (w *Work) Renamed() bool {
	return w.BindingID() != "" && w.BindingKey() != BindingKeyFor(w.Identity, w.Identity.Namespace)
}

// ManifestMeta returns the identity, labels and annotations in the Work's manifest.
func (w *Work) ManifestMeta() *Meta {
	m := &Meta{Key: w.Identity, APIVersion: w.IdentityVersion}
	metadata := gjson.Get(w.Manifest.Text(), "metadata")
	m.Labels, m.Annotations = entriesIn(metadata.Get("labels")), entriesIn(metadata.Get("annotations"))
	return m
}

// entriesIn reads labels or annotations. An override can write a value that is no string, which counts as empty.
func entriesIn(object gjson.Result) entries.Set {
	var list []entries.Entry
	for key, value := range object.Map() {
		list = append(list, entries.Entry{Key: key, Value: value.Str})
	}
	return entries.New(list...)
}
