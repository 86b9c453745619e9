package guard

import (
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/model"
)

// Occasion is something that happens to an object in a member.
type Occasion string

// The first two are named as in a StatefulSet's retention policy.
const (
	WhenDeleted     Occasion = "whenDeleted"
	WhenScaled      Occasion = "whenScaled"
	WhenClusterLost Occasion = "whenClusterLost"
)

// RetentionPolicy is the field of a spec that has them.
const RetentionPolicy = "persistentVolumeClaimRetentionPolicy"

// DataLoss says what data a member loses with an object on an occasion. It is empty if there is none.
func DataLoss(kind schema.GroupKind, manifest []byte, when Occasion) string {
	switch kind.String() {
	case "PersistentVolumeClaim":
		return unless(when == WhenScaled, "the data in its volume, unless that is retained")
	case "PersistentVolume":
		return unless(when == WhenScaled, "its data, unless that is retained")
	case "Namespace":
		return unless(when != WhenDeleted, "everything in it")
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return unless(when != WhenDeleted, "every object of its kind")
	}
	// Kinds modelled on StatefulSet, such as OpenKruise's, have the same two fields.
	spec := gjson.GetBytes(manifest, "spec")
	if !spec.Get("volumeClaimTemplates.0").Exists() {
		return ""
	}
	if when == WhenClusterLost {
		return "the data in its claims"
	}
	retained := spec.Get(RetentionPolicy+"."+string(when)).Str != "Delete"
	return unless(retained, "the data in its claims, as its retention policy says Delete")
}

func unless(spared bool, loss string) string {
	if spared {
		return ""
	}
	return loss
}

// Protection says why Prism never deletes an object from a member. It is empty
// if there is no such reason. Either argument may be nil: the manifest counts as
// well as the template, as an override can add a mark and the template can be gone.
func Protection(template *model.Template, work *model.Work) string {
	if template != nil {
		if why := protectionOf(&template.Meta, template.JSON); why != "" {
			return why
		}
	}
	if work != nil {
		return protectionOf(work.ManifestMeta(), work.Manifest.JSON())
	}
	return ""
}

func protectionOf(m *model.Meta, manifest []byte) string {
	if lost := DataLoss(m.GroupKind(), manifest, WhenDeleted); lost != "" {
		return "deleting it would lose " + lost
	}
	if mark := m.KeepMark(); mark != "" {
		return "it is marked " + mark
	}
	return ""
}
