package cluster

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestAPartialSourceFollowsAKindThatMovesAndThenGoes(t *testing.T) {
	whole := synced(t)
	f := &fixture{
		WithT: whole.WithT, server: whole.server, store: store.NewPartial(),
		lost: map[model.Key]bool{}, seen: map[model.Key]bool{},
	}
	p, err := NewPartial(t.Context(), &rest.Config{Host: f.http.URL}, f.update)
	f.Expect(err).NotTo(HaveOccurred())
	f.Expect(p.Kinds()).To(And(
		ContainElement(HaveField("Kind", "Widget")), Not(ContainElement(HaveField("Kind", "Lease")))))
	gearAfter := func(change func()) string {
		f.edit(change)
		f.Expect(p.discover()).To(Succeed())
		f.Expect(p.Read(t.Context(), []store.Range{store.RangeOf(gear.GroupKind(), "")})).To(Succeed())
		return f.versionOf(gear)()
	}
	f.Expect(gearAfter(func() {})).To(Equal("example.io/v1beta1"))
	f.Expect(gearAfter(func() { f.brokenGroup = "example.io" })).To(Equal("example.io/v1beta1"))
	f.Expect(f.everLost(gear)).To(BeFalse())
	f.Expect(gearAfter(func() {
		f.brokenGroup = ""
		f.resources[newWidgets] = &resource{kind: "Widget", objects: f.resources[widgets].objects}
		delete(f.resources, widgets)
	})).To(Equal("example.io/v1"))
	f.Expect(gearAfter(func() { delete(f.resources, newWidgets) })).To(BeEmpty())
	f.Expect(p.Kinds()).NotTo(ContainElement(HaveField("Kind", "Widget")))
}
