package works_test

import (
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func input(t *testing.T, mode prism.Mode, b *model.Binding, others ...model.Object) (*store.Reader, works.Input) {
	r := storetest.Reader(t, append(others, storetest.Web(t, ""), b)...)
	subject := storetest.Subject(t, r)
	draft := bind.Draft{Key: b.Key, Template: subject.Template, Current: subject.Binding(), Desired: subject.Binding()}
	return r, works.Input{
		Mode: plan.Mode{Name: mode}, Subject: subject, Choice: &match.Choice{},
		Decision: &bind.Decision{Draft: draft, Usable: !b.Terminating},
	}
}

func TestWorksFollowTheRealScheduleAndNotThePrediction(t *testing.T) {
	g := NewWithT(t)
	r, in := input(t, prism.ModeFull, storetest.Binding(t, "", "clusters: [{name: m1}]"), storetest.Work(t, "m1", "Deployment", ""))
	in.Rendering = render.Render(r, render.Input{Template: in.Subject.Template, Binding: in.Decision.Desired},
		[]workv1alpha2.TargetCluster{{Name: "m2"}}, true, nil)
	c := works.Compare(r, in)
	g.Expect(c.Writes).To(ConsistOf(And(HaveField("Type", plan.UpdateWork), HaveField("Cluster", "m1"))))
	g.Expect(c.Copies).To(HaveExactElements(HaveField("State", prism.WorkRemoving), HaveField("State", prism.WorkMissing)))
}

func TestAWorkTakesItsBindingsLastWordBeforeItGoes(t *testing.T) {
	for _, metadata := range []string{"", `deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [karmada.io/binding-controller]`} {
		for preserves, want := range map[string]string{"true": plan.PreserveWork, "false": plan.DeleteWork} {
			b := storetest.Binding(t, metadata, "preserveResourcesOnDeletion: "+preserves)
			r, in := input(t, prism.ModeFull, b, storetest.Work(t, "m1", "Deployment", ""))
			writes := append(works.Compare(r, in).Writes, works.Idle(r, in).Writes...)
			NewWithT(t).Expect(writes).To(ConsistOf(HaveField("Type", want)), metadata)
		}
	}
}

func TestAssistRemovesAFinalizerThatNoControllerWill(t *testing.T) {
	g := NewWithT(t)
	r, in := input(t, prism.ModeAssist, storetest.Binding(t,
		`deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [karmada.io/binding-dependencies-distributor]`, ""))
	g.Expect(works.Idle(r, in).Writes).To(ConsistOf(HaveField("By", plan.Karmada)))

	in.Gates = karmada.Gates{karmada.PropagateDeps: false}
	idle := works.Idle(r, in)
	g.Expect(idle.Writes).To(ConsistOf(And(HaveField("By", plan.Assist), HaveField("New.Finalizers", BeEmpty()))))
	g.Expect(idle.Findings).To(ConsistOf(HaveField("Reason", "DeletionBlocked")))
}

func TestAnUnreadableRecordOfOverridesStandsForAllThatSelect(t *testing.T) {
	work := storetest.Work(t, "m1", "Deployment", "")
	work.Annotations = work.Annotations.With("policy.karmada.io/applied-overrides", "[")
	selecting := storetest.Policy(t, "o", "", "")
	recorded := works.Copy{Work: work}.RecordedOverrides(work.Identity, &match.Choice{Overrides: []match.Fit{{Policy: selecting}}})
	NewWithT(t).Expect(recorded).To(ConsistOf(selecting.Key))
}
