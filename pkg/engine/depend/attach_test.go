package depend_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func dependency(t *testing.T, outcome bind.Outcome, spec string) bind.Decision {
	b := storetest.Binding(t, "", spec)
	parent := storetest.Binding(t, "", "propagateDeps: true, conflictResolution: Overwrite, clusters: [{name: m2}]")
	parent.Name = "parent"
	draft := bind.Draft{Key: b.Key, Template: storetest.Web(t, ""), Current: b, Desired: b}
	return bind.Decision{Draft: draft, Outcome: outcome, Usable: true, Parents: []*model.Binding{parent}}
}

func TestADependencyFollowsItsParent(t *testing.T) {
	g := NewWithT(t)
	d, _ := depend.Attach(storetest.Reader(t), depend.Input{Choice: &match.Choice{}}, dependency(t, bind.Follows, ""))
	g.Expect(d.Desired.Spec.RequiredBy).To(ConsistOf(HaveField("Clusters", ConsistOf(HaveField("Name", "m2")))))
	g.Expect(d.Desired.Overwrites()).To(BeTrue())

	off := depend.Input{Choice: &match.Choice{}, Gates: karmada.Gates{karmada.PropagateDeps: false}}
	d, _ = depend.Attach(storetest.Reader(t), off, dependency(t, bind.Follows, ""))
	g.Expect(d.Writes).To(BeEmpty())
}

func TestInheritedSettingsAreShownOnlyIfSomeoneWritesThem(t *testing.T) {
	for name, test := range map[string]struct {
		mode plan.Mode
		want bool
	}{
		"assist":          {plan.Mode{Name: prism.ModeAssist}, true},
		"observe":         {plan.Mode{}, false},
		"other jobs":      {plan.Mode{Name: prism.ModeAssist, Jobs: []string{"works"}}, false},
		"other namespace": {plan.Mode{Name: prism.ModeAssist, Namespaces: []string{"other"}}, false},
	} {
		in := depend.Input{Mode: test.mode, Choice: &match.Choice{}}
		d, _ := depend.Attach(storetest.Reader(t), in, dependency(t, bind.LeftOver, "placement: {}"))
		NewWithT(t).Expect(d.Desired.Overwrites()).To(Equal(test.want), name)
	}
}

func TestLettingGoOfAVanishedParentIsGuarded(t *testing.T) {
	decision := dependency(t, bind.Follows, "requiredBy: [{namespace: ns, name: vanished, clusters: [{name: m1}]}]")
	decision.Parents = nil
	in := depend.Input{Mode: plan.Mode{Name: prism.ModeFull}, Choice: &match.Choice{}}
	d, _ := depend.Attach(storetest.Reader(t), in, decision)
	NewWithT(t).Expect(d.Writes).To(ConsistOf(And(HaveField("Type", plan.DetachBinding), HaveField("Brake", plan.Removal))))
}

func TestAnOlderKarmadaLeavesPreservationUnset(t *testing.T) {
	for version, writes := range map[karmada.Version]int{16: 0, 17: 1, karmada.Linked: 1} {
		in := depend.Input{Version: version, Choice: &match.Choice{}}
		created, _ := depend.Attach(storetest.Reader(t), in, dependency(t, bind.Follows, ""))
		b := created.Desired
		b.Spec.PreserveResourcesOnDeletion = nil
		decision := dependency(t, bind.Follows, "")
		decision.Current, decision.Desired = b, b
		d, _ := depend.Attach(storetest.Reader(t), in, decision)
		NewWithT(t).Expect(d.Writes).To(HaveLen(writes), "%s", version)
	}
}
