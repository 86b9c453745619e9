package bind_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/interpret"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/plan"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

const inM1 = "placement: {clusterAffinity: {clusterNames: [m1]}}"

func decide(t *testing.T, choice match.Choice, objects ...model.Object) bind.Decision {
	r := storetest.Reader(t, objects...)
	return bind.Decide(r, bind.Input{
		Subject: storetest.Subject(t, r), Choice: &choice, Answers: interpret.Answers{Size: &interpret.Size{Replicas: 2}},
	})
}

func TestAWinnerClaimsAndBinds(t *testing.T) {
	g := NewWithT(t)
	winner := &match.Fit{Policy: storetest.Policy(t, "p", "", inM1), Concrete: 1}
	d := decide(t, match.Choice{Winner: winner}, storetest.Web(t, ""))
	g.Expect(d.Writes).To(HaveExactElements(HaveField("Type", plan.Claim), HaveField("Type", plan.CreateBinding)))
	g.Expect(d.ToRender()).To(And(HaveField("Spec.Replicas", int32(2)), HaveField("Claim()", winner.Policy.NewClaim())))
}

func TestAReleaseIsGuardedOnlyIfTheSuccessorTakesSomethingOut(t *testing.T) {
	old := storetest.Policy(t, "old", "matchLabels: {team: a}", inM1)
	for clusters, want := range map[string]plan.Brake{"m1": plan.Unbraked, "m1, m2": plan.Unbraked, "m2": plan.Removal} {
		next := storetest.Policy(t, "next", "", "placement: {clusterAffinity: {clusterNames: ["+clusters+"]}}")
		d := decide(t, match.Choice{StaleClaim: true, Claim: old.NewClaim(), Claimant: old, Successor: &match.Fit{Policy: next, Concrete: 1}},
			storetest.Web(t, storetest.ClaimOf("old")), storetest.Binding(t, storetest.ClaimOf("old"), inM1+", clusters: [{name: m1}]"))
		NewWithT(t).Expect(d.Writes).To(And(HaveLen(2), HaveEach(HaveField("Brake", want))), clusters)
	}
}

func TestOnlyABindingWithAnotherOwnerIsWaitedFor(t *testing.T) {
	winner := &match.Fit{Policy: storetest.Policy(t, "p", "", inM1), Concrete: 1}
	for owners, want := range map[string]bind.Outcome{"": bind.Follows, "{uid: earlier, controller: true}": bind.Waits} {
		earlier := storetest.Binding(t, "ownerReferences: ["+owners+"]", inM1)
		earlier.Spec.Resource.UID = "earlier"
		NewWithT(t).Expect(decide(t, match.Choice{Winner: winner}, storetest.Web(t, ""), earlier).Outcome).To(Equal(want))
	}
}

func TestACascadingDeletionIsNotUndone(t *testing.T) {
	g := NewWithT(t)
	choice := match.Choice{Winner: &match.Fit{Policy: storetest.Policy(t, "p", "", inM1), Concrete: 1}}
	deleted := func(finalizer string) *model.Template {
		return storetest.Web(t, "deletionTimestamp: '2025-01-01T00:00:00Z', finalizers: ["+finalizer+"]")
	}
	ownerless := storetest.Binding(t, "ownerReferences: []", inM1)
	g.Expect(decide(t, choice, deleted("orphan"), ownerless).Desired.Owners).To(BeEmpty())
	g.Expect(decide(t, choice, deleted("foregroundDeletion")).Desired).To(BeNil())

	// Any other finalizer may stay for long, and Karmada goes on propagating meanwhile.
	g.Expect(decide(t, choice, deleted("example.io/backup"), ownerless).Desired.Owners).To(HaveLen(1))
	g.Expect(decide(t, choice, deleted("example.io/backup")).Desired).NotTo(BeNil())
}
