package settings

import (
	"fmt"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// VersionCRD is the key of the CRD that tells the version.
var VersionCRD = model.CRDKey(karmada.BindingCRD)

// findVersion holds the stated version against the CRD. It returns the one to go by, and the one to compare it with.
func (all values) findVersion(r *store.Reader, next karmada.Version) (karmada.Version, karmada.Comparison) {
	v := all[karmada.VersionFlag]
	stated, _ := karmada.ParseVersion(v.Value) // Find has checked it.
	v.Value = stated.String()
	if crd := r.Template(VersionCRD); crd != nil {
		shown, because := karmada.VersionOf(crd.JSON)
		all.weigh(evidence{
			setting: karmada.VersionFlag, value: shown.String(), message: "The CRD " + crd.Name + " " + because + ".",
			outlasts: shown == karmada.Linked && karmada.Linked.Before(stated),
		})
	}
	version, _ := karmada.ParseVersion(v.Value)
	if v.Source != prism.SourceDefault {
		return version, karmada.Comparison{With: next, Next: next}
	}
	// Nothing says which version runs now, so it may be any.
	if next != 0 {
		version, v.Value, v.Source = next, next.String(), prism.SourceFlag
	}
	return version, karmada.Comparison{With: karmada.Oldest, Next: next}
}

// tooOld returns the gap of a version that is not supported. A later version than Prism knows has none: what is new
// in it shows in the objects that use it.
func (all values) tooOld(version karmada.Version) []prism.Gap {
	if !version.Before(karmada.Oldest) {
		return nil
	}
	doubt := "Karmada " + version.String() + " is older than Prism supports"
	remedy := fmt.Sprintf("Upgrade it to %s or later.", karmada.Oldest)
	all[karmada.VersionFlag].Problem = doubt + ". " + remedy
	return []prism.Gap{{Reason: prism.GapNotUnderstood, Message: doubt + ". Prism may describe it wrongly.", Remedy: remedy}}
}
