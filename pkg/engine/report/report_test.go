package report

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine/finding"
)

type ref prism.ObjectReference

func (r ref) Reference() prism.ObjectReference { return prism.ObjectReference(r) }

func deployment(name string) ref {
	return ref{APIVersion: "apps/v1", Kind: "Deployment", Namespace: "shop", Name: name}
}

func rule(name string) ref {
	return ref{APIVersion: "rules.karmada-prism.io/v1alpha1", Kind: "PlacementRule", Name: name}
}

func view(object ref, findings ...prism.Finding) prism.EffectiveBinding {
	return prism.EffectiveBinding{
		Spec:   prism.EffectiveBindingSpec{Resource: object.Reference()},
		Status: prism.EffectiveBindingStatus{State: prism.StatePropagated, Findings: findings},
	}
}

func TestOneCauseIsOneProblemAndHidesNothingWorse(t *testing.T) {
	g := NewWithT(t)
	outage := finding.ClusterNotReady.On(ref{APIVersion: "cluster.karmada.io/v1alpha1", Kind: "Cluster", Name: "m2"}).Says("down")
	needs := func(name, what string) prism.EffectiveBinding {
		return view(deployment(name), finding.DependencyMissing.On(deployment(name)).Says("{object} needs ConfigMap shop/%s.", what))
	}
	views := Views{Bindings: []prism.EffectiveBinding{needs("odd", "other")}}
	for i := range 7 {
		views.Bindings = append(views.Bindings, needs(fmt.Sprint("web-", i), "flags"))
	}
	views.Bindings = append(views.Bindings,
		view(deployment("bad"), finding.RuleViolated.On(rule("eu")).Says("forbidden")),
		view(deployment("a"), outage), view(deployment("b"), outage))

	status := views.Check()
	var rows []string
	for _, p := range status.Check.Problems {
		rows = append(rows, fmt.Sprint(p.Resource.Name, " ", p.Findings, " ", p.Objects))
	}
	g.Expect(rows).To(Equal([]string{"m2 1 2", "eu 1 1", "web-0 7 7", "odd 1 1"}))
	g.Expect(ProblemsOf(&views.Bindings[7])).To(ConsistOf(status.Check.Problems[2].ID))
	g.Expect(status.Verdict).To(Equal(prism.VerdictFail))
	g.Expect(status.Check.Errors + status.Check.Warnings + status.Check.Infos).To(BeEquivalentTo(10))
}

func TestNoReportPassesOnAGap(t *testing.T) {
	g := NewWithT(t)
	views := Views{Bindings: []prism.EffectiveBinding{view(rule("eu"))}}
	verdicts := func() []prism.Verdict {
		return []prism.Verdict{views.Check().Verdict, views.Actions().Verdict, views.Rules().Verdict}
	}
	g.Expect(verdicts()).To(HaveEach(prism.VerdictPass))
	views.Gaps = []prism.Gap{{Reason: prism.GapCutOff}}
	g.Expect(verdicts()).To(HaveEach(prism.VerdictUnknown))
	g.Expect(views.Rules().Rules).To(ConsistOf(HaveField("State", prism.RuleUnknown)))
}

func TestWhatTheBrakeHoldsIsListedFirstHoweverMuchIsDue(t *testing.T) {
	g := NewWithT(t)
	var views Views
	due := func(name string, guarded bool, findings ...prism.Finding) {
		v := view(deployment(name), findings...)
		v.Status.Actions = []prism.Action{{Guarded: guarded}}
		views.Bindings = append(views.Bindings, v)
	}
	for i := range maxDue {
		due(fmt.Sprint("web-", i), false)
	}
	due("waiting", true)
	due("braked", true, finding.HeldByBrake.On(deployment("braked")).Says("held"))

	actions := views.Actions().Actions
	g.Expect([]int32{actions.Due, actions.HeldByBrake, actions.Guarded}).To(Equal([]int32{maxDue + 2, 1, 1}))
	g.Expect(actions.Objects).To(HaveLen(maxDue))
	g.Expect(actions.Objects[:2]).To(HaveExactElements(HaveField("Resource.Name", "braked"), HaveField("Resource.Name", "waiting")))
}

func TestRulesComeWorstFirstAndCountEachObjectOnce(t *testing.T) {
	g := NewWithT(t)
	violated := finding.RuleViolated.On(rule("violated"))
	views := Views{Bindings: []prism.EffectiveBinding{
		view(rule("fine")), view(rule("risky")), view(rule("violated")),
		view(rule("idle"), finding.RuleSelectsNothing.On(rule("idle")).Says("idle")),
		view(deployment("web"), violated.At("spec.onlyIn").Says("there"), violated.At("spec.minClusters").Says("few"),
			finding.RuleAtRisk.On(rule("risky")).Says("could")),
	}}
	rows := func() (rows []string) {
		for _, r := range views.Rules().Rules {
			rows = append(rows, fmt.Sprint(r.Rule.Name, " ", r.State, " ", r.Violating, r.AtRisk, len(r.Breaches)))
		}
		return rows
	}
	all := []string{"violated Violated 1 0 2", "risky AtRisk 0 1 1", "idle Doubtful 0 0 0", "fine Holds 0 0 0"}
	g.Expect(rows()).To(Equal(all))
	views.Bindings = views.Bindings[4:] // A namespace has no view of a rule.
	g.Expect(rows()).To(Equal(all[:2]))
}
