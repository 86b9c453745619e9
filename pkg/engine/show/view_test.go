package show_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/bind"
	"github.com/karmada-prism/prism/pkg/engine/depend"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/engine/place"
	"github.com/karmada-prism/prism/pkg/engine/render"
	"github.com/karmada-prism/prism/pkg/engine/show"
	"github.com/karmada-prism/prism/pkg/engine/works"
	"github.com/karmada-prism/prism/pkg/store/storetest"
)

func TestTheStateIsTheFirstThatTheFactsCallFor(t *testing.T) {
	for _, test := range []struct {
		outcome  bind.Outcome
		schedule place.Schedule
		work     prism.WorkState
		want     prism.State
		rendered metav1.ConditionStatus
	}{
		{bind.Follows, place.Schedule{}, prism.WorkRendered, prism.StatePropagated, "True"},
		{bind.Follows, place.Schedule{}, prism.WorkHeld, prism.StatePropagated, "False"},
		{bind.Follows, place.Schedule{Predicted: true}, prism.WorkRendered, prism.StatePending, "False"},
		{bind.Follows, place.Schedule{Predicted: true}, prism.WorkDrifted, prism.StateDrifted, "False"},
		{bind.Blocked, place.Schedule{Failed: true}, prism.WorkRendered, prism.StateBlocked, "False"},
		{bind.LeftOver, place.Schedule{}, prism.WorkUnknown, prism.StateUnknown, "Unknown"},
	} {
		b := storetest.Binding(t, "", "")
		shown := show.Object(show.Input{
			Subject: storetest.Subject(t, storetest.Reader(t, storetest.Web(t, ""), b)), Choice: &match.Choice{}, Listing: &depend.Listing{},
			Decision: &bind.Decision{Draft: bind.Draft{Desired: b}, Outcome: test.outcome, Usable: true},
			Schedule: test.schedule, Copies: []works.Copy{{Cluster: "m1", State: test.work, Variant: &render.Variant{}}},
		})
		NewWithT(t).Expect(shown.View.Status).To(And(HaveField("State", test.want), HaveField("Conditions",
			ContainElement(And(HaveField("Type", prism.ConditionRendered), HaveField("Status", test.rendered))))), "%v", test)
	}
}
