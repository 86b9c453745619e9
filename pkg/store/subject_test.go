package store_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestAWorkBelongsToTheTemplateOfItsBinding(t *testing.T) {
	g := NewWithT(t)
	renamed, binding := storetest.Work(t, "m1", "StatefulSet", ""), storetest.Binding(t, "", "")
	s := store.New()
	s.Put(renamed)
	s.Put(binding)
	g.Expect(s.Reader().WorksOf(binding.Subject())).To(ConsistOf(renamed))
	g.Expect(s.Reader().WorksOf(renamed.Identity)).To(BeEmpty())

	s.TakeChanges()
	s.Delete(binding.Key)
	g.Expect(s.TakeChanges().Subjects).To(ContainElement(renamed.Identity), "the orphan must get a view")
	g.Expect(s.Reader().WorksOf(renamed.Identity)).To(ConsistOf(HaveField("Renamed()", true)))
}

func TestAClaimLabelAloneDoesNotHideAnEdit(t *testing.T) {
	labelled := storetest.Web(t, `resourceVersion: "7", labels: {propagationpolicy.karmada.io/permanent-id: p}`)
	NewWithT(t).Expect(storetest.Reader(t, labelled).Template(labelled.Key).EditedAt).To(BeEquivalentTo(7))
}
