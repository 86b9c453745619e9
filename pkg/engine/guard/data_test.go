package guard_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/engine/guard"
	"github.com/karmada-prism/prism/pkg/model"
)

func TestDataIsLostByKindAndByRetentionPolicy(t *testing.T) {
	const claims, retention = `"volumeClaimTemplates":[{}]`, `"persistentVolumeClaimRetentionPolicy":`
	deleted, scaled, lost := guard.WhenDeleted, guard.WhenScaled, guard.WhenClusterLost
	for _, c := range []struct {
		kind, spec string
		want       []guard.Occasion
	}{
		{"PersistentVolumeClaim", ``, []guard.Occasion{deleted, lost}},
		{"PersistentVolume", ``, []guard.Occasion{deleted, lost}},
		{"Namespace", ``, []guard.Occasion{deleted}},
		{"CustomResourceDefinition.apiextensions.k8s.io", ``, []guard.Occasion{deleted}},
		{"Namespace.example.com", ``, nil},
		{"Deployment.apps", ``, nil},
		{"StatefulSet.apps", retention + `{"whenDeleted":"Delete"}`, nil},
		{"StatefulSet.apps", claims, []guard.Occasion{lost}},
		{"StatefulSet.apps", claims + `,` + retention + `{"whenDeleted":"Retain","whenScaled":"Delete"}`, []guard.Occasion{scaled, lost}},
		{"StatefulSet.apps", claims + `,` + retention + `{"whenDeleted":"Delete"}`, []guard.Occasion{deleted, lost}},
		{"StatefulSet.apps.kruise.io", claims + `,` + retention + `{"whenDeleted":"Delete"}`, []guard.Occasion{deleted, lost}},
	} {
		g, kind, manifest := NewWithT(t), schema.ParseGroupKind(c.kind), `{"spec":{`+c.spec+`}}`
		var got []guard.Occasion
		for _, when := range []guard.Occasion{deleted, scaled, lost} {
			if guard.DataLoss(kind, []byte(manifest), when) != "" {
				got = append(got, when)
			}
		}
		g.Expect(got).To(Equal(c.want), "%s %s", c.kind, c.spec)

		key, protected := model.Key{Group: kind.Group, Kind: kind.Kind}, len(c.want) > 0 && c.want[0] == deleted
		g.Expect([]string{
			guard.Protection(&model.Template{Meta: model.Meta{Key: key}, JSON: []byte(manifest)}, nil),
			guard.Protection(nil, &model.Work{Identity: key, Manifest: model.NewManifest(manifest)}),
		}).To(HaveEach(WithTransform(isSet, Equal(protected))), "%s %s", c.kind, c.spec)
	}
}
