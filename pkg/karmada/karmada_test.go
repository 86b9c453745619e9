package karmada_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

func TestGatesAreReadAsTheControllerManagerReadsThem(t *testing.T) {
	g := NewWithT(t)
	named, err := karmada.ParseGates("AllAlpha=true, PropagateDeps=false", "WorkloadAffinity=false")
	g.Expect(err).NotTo(HaveOccurred())
	gates := named.On(karmada.Linked)
	g.Expect(gates.Enabled(karmada.PolicyPreemption)).To(BeTrue())
	g.Expect(gates.Enabled(karmada.WorkloadAffinity)).To(BeFalse())
	g.Expect(gates.Enabled(karmada.PropagateDeps)).To(BeFalse())
	g.Expect(karmada.Gates(nil).Enabled(karmada.PropagateDeps)).To(BeTrue())
}

func TestEveryBadFlagIsNamed(t *testing.T) {
	_, err := karmada.Flags{Gates: []string{"Failovr=true"}, SkippedNamespaces: []string{"("}}.Settings()
	NewWithT(t).Expect(err).To(MatchError(And(
		ContainSubstring("--feature-gates"), ContainSubstring("did you mean Failover?"), ContainSubstring("--skipped-propagating-namespaces"))))
}

func TestAClaimNeedsItsLabelAndItsAnnotations(t *testing.T) {
	g := NewWithT(t)
	claim := &karmada.Claim{Policy: prism.PolicyReference{Kind: karmada.KindPropagationPolicy, Namespace: "ns", Name: "p"}, ID: "id"}
	labels, annotations := karmada.WithClaim(entries.Set{}, entries.Set{}, claim)
	g.Expect(karmada.ClaimOn(labels, annotations)).To(Equal(claim))
	g.Expect(karmada.ClaimOn(labels, entries.Set{})).To(BeNil())
	g.Expect(karmada.ClaimOn(entries.Set{}, annotations)).To(BeNil())
}

func TestAMalformedListOfOverridesIsIncomplete(t *testing.T) {
	g := NewWithT(t)
	policies, complete := karmada.AppliedOverrides(entries.Of(map[string]string{
		"policy.karmada.io/applied-overrides":         `[{"policyName":"o"}]`,
		"policy.karmada.io/applied-cluster-overrides": `[{"policyName":"cut off`,
	}), "ns")
	g.Expect(policies).To(ConsistOf(prism.PolicyReference{Kind: karmada.KindOverridePolicy, Namespace: "ns", Name: "o"}))
	g.Expect(complete).To(BeFalse())

	_, complete = karmada.AppliedOverrides(entries.Set{}, "ns")
	g.Expect(complete).To(BeTrue())
}
