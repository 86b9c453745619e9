package render_test

import (
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestAPredictionIsRenderedBesideTheRealSchedule(t *testing.T) {
	g := NewWithT(t)
	in := render.Input{Template: storetest.Web(t, ""), Binding: storetest.Binding(t, "", "clusters: [{name: m1}]")}
	predicted := []workv1alpha2.TargetCluster{{Name: "m2"}}
	rendering := render.Render(storetest.Reader(t), in, predicted, true, nil)
	g.Expect(rendering.Shown).To(ConsistOf(HaveField("Name", "m2")))
	g.Expect(rendering.Scheduled).To(ConsistOf(HaveField("Name", "m1")))

	again := render.Render(storetest.Reader(t), in, predicted, true, rendering.Variants)
	g.Expect(again.Variants).To(ConsistOf(BeIdenticalTo(rendering.Variants[0])))
}
