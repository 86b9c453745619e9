package display

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestTheCommandThatLiftsTheBrakeFitsOneList(t *testing.T) {
	g := NewWithT(t)
	held := func(namespace, name, why string) DueObject {
		return DueObject{
			Resource:    prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: namespace, Name: name},
			HeldByBrake: true, Actions: []prism.Action{{Type: "StartCleanup", Message: why, Guarded: true}},
		}
	}
	command := func(objects ...DueObject) string { return (&Due{Objects: objects}).liftCommand() }
	a, b := held("shop", "a", "says Preserve"), held("shop", "b", "says Preserve")

	g.Expect(command(a, b)).To(HavePrefix("kubectl prism actions -n shop --lift-brake=2-"))
	g.Expect(command(a, held("", "b", ""))).To(HavePrefix("kubectl prism actions --lift-brake=2-"))
	g.Expect(command(b, DueObject{}, a)).To(Equal(command(a, b)))
	g.Expect(command(a, held("shop", "c", "says Preserve"))).NotTo(Equal(command(a, b)))
	g.Expect(command(a, held("shop", "b", "says Delete"))).NotTo(Equal(command(a, b)))
}
