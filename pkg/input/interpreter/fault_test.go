package interpreter

import (
	"errors"
	"slices"
	"testing"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	. "github.com/onsi/gomega"

	stage "github.com/karmada-prism/prism/pkg/engine/interpret"
)

func faultIn(err error) (fault *stage.Fault) {
	errors.As(err, &fault)
	return fault
}

func TestOnlyAScriptThatRanToItsEndIsAtFault(t *testing.T) {
	f := newFixture(t)
	for script, atFault := range map[string]bool{`error("no")`: true, `return "many"`: true, `return 1, 2`: true, endless: false} {
		_, _, err := Offline(scripted("example.io/v1", "Widget", script)).Replicas(widget("gear"))
		f.Expect(err).To(HaveOccurred())
		f.Expect(faultIn(err) != nil).To(Equal(atFault), script)
	}
	f.broken.Store(true)
	_, _, err := f.Waiting().Replicas(deployment("web", 1))
	f.Expect(err).To(HaveOccurred())
	f.Expect(faultIn(err)).To(Succeed())
}

func TestTheDependencyScriptThatThrowsIsNamed(t *testing.T) {
	names := []string{"a", "b", "c"}
	for _, broken := range names {
		var all []*customization
		for _, name := range slices.Backward(names) {
			c, body := &customization{}, map[bool]string{true: `error("no")`, false: "return {}"}[name == broken]
			c.Name, c.Spec.Target = name, configv1alpha1.CustomizationTarget{APIVersion: "example.io/v1", Kind: "Widget"}
			c.Spec.Customizations.DependencyInterpretation = &configv1alpha1.DependencyInterpretation{LuaScript: "function GetDependencies(o) " + body + " end"}
			all = append(all, c)
		}
		_, err := Offline(all).Dependencies(widget("gear"))
		NewWithT(t).Expect(faultIn(err)).To(HaveField("Script.Customization", broken))
	}
}

func TestRecount(t *testing.T) {
	g := NewWithT(t)
	recount := func(getReplicas string) error {
		return Offline(scripted("example.io/v1", "Widget", getReplicas)).Recount(widget("gear"), 2)
	}
	g.Expect(recount("return o.spec.size")).To(Succeed())
	g.Expect(faultIn(recount("return 7"))).To(And(HaveField("Misrevised", true), MatchError(ContainSubstring("has 7"))))
	g.Expect(faultIn(recount("assert(o.spec.size == 3) return 3"))).To(HaveField("Misrevised", true))
	g.Expect(faultIn(recount(`error("always")`))).To(HaveField("Misrevised", false))

	secret := template("v1", "Secret", "db", `"spec":{"a":1},"data":{"pin":"4711"}`)
	for _, script := range []string{"return tonumber(o.data.pin)", "assert(not o.spec.size, o.data.pin) return 1"} {
		g.Expect(faultIn(Offline(scripted("v1", "Secret", script)).Recount(secret, 2))).
			To(And(HaveField("Misrevised", true), MatchError(Not(ContainSubstring("4711")))))
	}
}
