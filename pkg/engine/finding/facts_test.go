package finding_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestAMessageIsMadeFromTheFacts(t *testing.T) {
	g := NewWithT(t)
	odd := &model.Meta{Key: model.Key{Kind: "Role", Namespace: "ns", Name: "100%s{clusters}"}}
	f := finding.NearMiss.On(storetest.Web(t, "")).At("spec.a[%d]", 1).With(odd).In("m2", "m1").
		Says("{field} of {object} and {related} in {clusters}: %s", "{object}")
	g.Expect(f.Message).To(Equal("a[1] of Deployment ns/web and Role ns/100%s{clusters} in m1, m2: {object}"))
	g.Expect(f.Details).To(And(HaveField("Object.APIVersion", "apps/v1"), HaveField("Field", "spec.a[1]")))
}

func TestAFaultKeepsItsIDWhenItsClustersOrWordsChange(t *testing.T) {
	g := NewWithT(t)
	facts := finding.DependencyMissing.On(storetest.Web(t, ""))
	a, b := facts.With(model.ClusterKey("a")), facts.With(model.ClusterKey("b"))
	g.Expect(finding.ID(a.In("m1").Says("one"))).To(Equal(finding.ID(a.In("m2").Says("another"))))
	g.Expect(finding.ID(a.Says("one"))).NotTo(Equal(finding.ID(b.Says("one"))))
}
