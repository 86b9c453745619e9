package rules_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif"
)

func (p *plane) simulator(bodies ...*model.Template) *whatif.Simulator {
	fetch := func(context.Context, []model.Key) ([]*model.Template, error) { return bodies, nil }
	return whatif.New(whatif.Source{Views: p.views, Fetch: fetch}, whatif.Limits{Concurrent: 1, Timeout: time.Minute})
}

func (p *plane) change(document string) prism.PropagationPreviewSpec {
	return prism.PropagationPreviewSpec{
		Replace: []runtime.RawExtension{{Raw: p.json(document)}}, FailOn: []prism.RiskType{prism.RiskBreaksRule},
	}
}

func TestAPreviewFailsForANewViolationOnly(t *testing.T) {
	excluding := func(clusters string) string { return rule(byLabel + "onlyIn: {exclude: [" + clusters + "]}") }
	inTwo := []string{rule(ofWeb + "minClusters: 2"), policy("web", in("eu1, us1"))}
	for name, c := range map[string]struct {
		base   []string
		change string
		want   prism.Verdict
	}{
		"a policy":          {nil, policy("web", in("us1")), prism.VerdictFail},
		"a harmless policy": {nil, policy("web", in("eu2")), prism.VerdictPass},
		"a risk":            {nil, policy("web", weights("eu1=1")), prism.VerdictPass},
		"a rule":            {nil, excluding("eu1"), prism.VerdictFail},
		"a region":          {nil, cluster("eu1", 100, "region: uk"), prism.VerdictFail},
		"a label": {[]string{policy("web", in("us1")), strings.Replace(cardYAML, "true", "no", 1)},
			cardYAML, prism.VerdictFail},
		"an old violation":     {[]string{policy("web", in("us1"))}, policy("web", in("us1, eu1")), prism.VerdictPass},
		"a further cluster":    {[]string{policy("web", "")}, cluster("eu1", 100, "region: uk"), prism.VerdictFail},
		"a minimum":            {inTwo, policy("web", in("eu1")), prism.VerdictFail},
		"an override of count": {inTwo, silencingOverride, prism.VerdictFail},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlane(t, rule(byLabel+inEU), policy("web", in("eu1")), deployment("web", 2), cardYAML)
			p.apply(c.base...)
			for _, ask := range []func(context.Context, whatif.Caller, prism.PropagationPreviewSpec) (prism.PropagationPreviewStatus, error){
				p.simulator().Preview, p.simulator().Losses,
			} {
				p.Expect(ask(t.Context(), whatif.Caller{}, p.change(c.change))).To(HaveField("Verdict", c.want))
			}
		})
	}
}

func TestTheWebhooksCountFetchesASecretThatIsAboutToLeave(t *testing.T) {
	p := newPlane(t, rule(byLabel+inEU), deployment("web", 2), cardYAML)
	whole := p.views.Result(card).Template
	p.views.Update(func(s *store.Store) { s.Put(whole.WithoutBody()) })
	p.Expect(p.simulator(whole).Losses(t.Context(), whatif.Caller{}, p.change(policy("web", in("us1"))))).
		To(HaveField("Verdict", prism.VerdictFail))
}

func TestAPreviewDoesNotTellATenantWhatElseARuleSelects(t *testing.T) {
	tenant := whatif.Caller{May: func(key model.Key) bool { return key.Namespace == "ns" || key == ruleKey }}
	answer := func(documents ...string) prism.PropagationPreviewStatus {
		p := newPlane(t, append(documents, rule(byLabel+inEU), cardYAML)...)
		status, err := p.simulator().Preview(t.Context(), tenant, p.change(strings.Replace(cardYAML, "true", "no", 1)))
		p.Expect(err).NotTo(HaveOccurred())
		return status
	}
	NewWithT(t).Expect(answer()).To(Equal(answer(strings.Replace(cardYAML, "namespace: ns", "namespace: other", 1))))
}

func TestADrillFailsForALossThatNewlyViolatesARule(t *testing.T) {
	p := newPlane(t, rule(byLabel+inEU), policy("web", weights("eu1=1")), deployment("web", 2), cardYAML)
	lose := func() prism.DrillStatus {
		status, err := p.simulator().Drill(t.Context(), whatif.Caller{}, prism.DrillSpec{Clusters: []string{"eu1"}})
		p.Expect(err).NotTo(HaveOccurred())
		return status
	}
	p.Expect(*lose().Scenarios[0].WithEviction).To(And(HaveField("Survives", false), HaveField("RulesBroken", int32(1)),
		HaveField("Violations", finds(violated, "Secret ns/card goes to us1"))))
	p.apply(policy("web", equally))
	p.Expect(lose().Scenarios[0].WithEviction.Survives).To(BeTrue(), "it was violated before")
}
