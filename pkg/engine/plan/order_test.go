package plan_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestWritesToABindingMergeOnlyWhereOneWriterMakesBothAtOnce(t *testing.T) {
	g := NewWithT(t)
	stored, followed, recorded := storetest.Binding(t, "", ""), storetest.Binding(t, "", ""), storetest.Binding(t, "", "")
	follow := plan.ByKarmada(plan.UpdateBinding, "follow").Changing(stored, followed)
	create := plan.ByKarmada(plan.CreateBinding, "follow").Changing(nil, followed)
	record := plan.ByAssist(plan.RecordPolicy, prism.JobCleanup, "record").Changing(followed, recorded)
	assist, full := plan.Mode{Name: prism.ModeAssist}, plan.Mode{Name: prism.ModeFull}

	g.Expect(plan.Order(full, []plan.Write{follow, record})).To(ConsistOf(And(
		HaveField("New", BeIdenticalTo(recorded)), HaveField("By", plan.Full))))
	g.Expect(plan.Order(assist, []plan.Write{follow, record})).To(HaveLen(2))
	g.Expect(plan.Order(full, []plan.Write{follow, record.Guarded()})).To(HaveLen(2))
	g.Expect(plan.Order(assist, []plan.Write{create, record})).To(ConsistOf(HaveField("New", BeIdenticalTo(followed))))
}
