package actions

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestALargeLiftNamesEveryObjectWithinTheLimitOnAnnotations(t *testing.T) {
	g := NewWithT(t)
	var names, named []string
	for i := range 20000 {
		names = append(names, fmt.Sprint("shop/deployment.apps:web-", i))
	}
	for _, request := range liftRequests(names) {
		var some []string
		g.Expect(json.Unmarshal([]byte(request), &some)).To(Succeed())
		g.Expect(len(request)).To(BeNumerically("<", 256<<10))
		named = append(named, some...)
	}
	g.Expect(named).To(Equal(names))
}

func TestTheCommandThatLiftsTheBrakeFitsOneList(t *testing.T) {
	g := NewWithT(t)
	braked := func(namespace, name, why string) prism.DueObject {
		return prism.DueObject{
			Resource:    prism.ObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Namespace: namespace, Name: name},
			HeldByBrake: true, Actions: []prism.Action{{Type: "StartCleanup", Message: why, Guarded: true}},
		}
	}
	command := func(objects ...prism.DueObject) string { return (&dueList{Objects: objects}).liftCommand() }
	a, b := braked("shop", "a", "says Preserve"), braked("shop", "b", "says Preserve")

	g.Expect(command(a, b)).To(HavePrefix("kubectl prism actions -n shop --lift-brake=2-"))
	g.Expect(command(a, braked("", "b", ""))).To(HavePrefix("kubectl prism actions --lift-brake=2-"))
	g.Expect(command(b, prism.DueObject{}, a)).To(Equal(command(a, b)))
	g.Expect(command(a, braked("shop", "c", "says Preserve"))).NotTo(Equal(command(a, b)))
	g.Expect(command(a, braked("shop", "b", "says Delete"))).NotTo(Equal(command(a, b)))
}
