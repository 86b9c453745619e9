package settings

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/state"
)

// CRDKeys are those of the CRDs that tell the version.
func CRDKeys() (keys []state.Key) {
	for _, name := range slices.Sorted(maps.Keys(karmada.SpecTypes)) {
		keys = append(keys, state.Key{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name})
	}
	return keys
}

// findVersion sets the version from the CRDs. It says why Prism does not support this Karmada, if it does not.
func (all values) findVersion(r *state.Reader) (doubt string) {
	setting := all[karmada.VersionFlag]
	var unknown []string
	for _, key := range CRDKeys() {
		crd := r.Template(key)
		if crd == nil {
			continue
		}
		for _, field := range karmada.UnknownFields(crd.JSON, karmada.SpecTypes[key.Name]) {
			unknown = append(unknown, gjson.GetBytes(crd.JSON, "spec.names.kind").Str+" "+field)
		}
		if key.Name == karmada.BindingCRD {
			shown, because := karmada.VersionOf(crd.JSON)
			if stated, _ := karmada.ParseVersion(setting.Value); stated == shown {
				setting.Value = shown.String()
			}
			all.weigh(evidence{
				setting: karmada.VersionFlag, value: shown.String(), message: "The CRD " + key.Name + " " + because + ".",
			}, false)
		}
	}
	version, _ := karmada.ParseVersion(setting.Value) // Find has checked it.
	switch {
	case len(unknown) > 0:
		doubt = "This Karmada is newer than Prism: it has " + finding.Some(unknown)
	case karmada.Newest.Before(version):
		doubt = "Karmada " + version.String() + " is newer than Prism"
	case version.Before(karmada.Oldest):
		doubt = "Karmada " + version.String() + " is older than Prism supports"
	default:
		return ""
	}
	setting.Problem = fmt.Sprintf("%s. This Prism supports %s to %s; upgrade the older of the two.",
		doubt, karmada.Oldest, karmada.Newest)
	return doubt + ". Prism may describe it wrongly"
}
