package engine_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/store"
)

func TestTheLoserIsToldTheRule(t *testing.T) {
	for rule, policies := range map[string][]string{
		"Concrete":    {cpp("winner", byKind, ""), pp("loser", byWildcard, "priority: 9")},
		"Namespaced":  {pp("winner", byKind, ""), cpp("loser", byName, "priority: 9")},
		"Priority":    {pp("winner", byKind, "priority: 1"), pp("loser", byName, "")},
		"Specificity": {pp("winner", byName, ""), pp("loser", byLabel, "")},
		"NameOrder":   {pp("a-winner", byName, ""), pp("loser", byName, "")},
	} {
		t.Run(rule, func(t *testing.T) {
			p := newPlane(t, prism.ModeObserve, append(policies, webYAML)...)
			p.Expect(p.status(web).Candidates).To(HaveExactElements(
				And(HaveField("Policy.Name", HaveSuffix("winner")), HaveField("Outcome", prism.OutcomeWon), HaveField("Rule", rule)),
				And(HaveField("Policy.Name", "loser"), HaveField("Outcome", prism.OutcomeLost), HaveField("Rule", rule)),
			))
			p.Expect(p.match("loser")).To(And(HaveField("Matched", int32(1)), HaveField("Lost", int32(1)), HaveField("Held", int32(0))))
		})
	}
}

func TestNearMissesAreSlipsAndNotOtherObjectsSelectors(t *testing.T) {
	for selector, field := range map[string]string{
		`{apiVersion: apps/v1beta1, kind: Deployment, name: web}`:                                       "apiVersion",
		`{apiVersion: apps/v1, kind: deployment}`:                                                       "kind",
		`{apiVersion: apps/v1, kind: Deployment, name: Web}`:                                            "name",
		`{apiVersion: apps/v1, kind: Deployment, name: web, namespace: other}`:                          "namespace",
		`{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: Web}}}`:             "labelSelector",
		`{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: web, tier: back}}}`: "labelSelector",
		`{apiVersion: apps/v1, kind: Deployment, labelSelector: {matchLabels: {app: db, tier: front}}}`: "",
		`{apiVersion: apps/v1, kind: Deployment, name: db}`:                                             "",
		`{apiVersion: apps/v1beta1, kind: Deployment, name: Web}`:                                       "",
	} {
		p := newPlane(t, prism.ModeObserve, webYAML, cpp("p", selector, ""))
		if field == "" {
			p.Expect(p.status(web).Candidates).To(BeEmpty(), selector)
		} else {
			p.Expect(p.status(web).Candidates).To(ConsistOf(And(HaveField("Outcome", prism.OutcomeNearMiss), HaveField("Rule", field))), selector)
		}
	}
}

func TestWildcardsLeaveSomeObjectsAlone(t *testing.T) {
	p := newPlane(t, prism.ModeAssist, webYAML, cpp("bundle", byWildcard, ""), cpp("all", `{apiVersion: "*", kind: "*"}`, ""),
		`{apiVersion: v1, kind: Namespace, metadata: {name: ns, labels: {app: web}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: skipped, labels: {app: web}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: kube-root-ca.crt, labels: {app: web}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: ns, name: owned, labels: {app: web}, ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: u, controller: true}]}}`)
	p.Expect(p.match("bundle").Objects).To(ConsistOf(
		And(HaveField("Resource.Name", "web"), HaveField("Held", true)),
		And(HaveField("Resource.Name", "skipped"), HaveField("State", prism.StateSkipped)),
	))
	p.Expect(p.match("bundle")).To(haveFinding("Skipped", "kube-system/skipped", "--wildcard-namespaces"))
	p.Expect(p.match("all")).To(And(HaveField("Matched", int32(0)), haveFinding("WildcardTooBroad")))
}

func TestAFailingOverrideIsNamedWithoutItsValues(t *testing.T) {
	for overrider, place := range map[string]string{
		`plaintext: [{operator: add, path: /spec/x, value: hush}, {operator: replace, path: /data/k, value: hush}]`:                     "plaintext[1] (replace /data/k)",
		`imageOverrider: [{component: Tag, operator: replace, value: hush, predicate: {path: /spec/template/spec/containers/5/image}}]`: "containers/5/image",
		`imageOverrider: [{component: Registry, operator: replace, value: "hush !"}, {component: Tag, operator: remove}]`:               "imageOverrider[1]",
	} {
		p := newPlane(t, prism.ModeObserve, webYAML, pp("p", byName, ""),
			`{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: o}, spec: {overrideRules: [{overriders: {`+overrider+`}}]}}`)
		p.Expect(p.status(web)).To(And(HaveField("State", prism.StateFailed), haveFinding("OverrideFailed", "m1", "ns/o", "rule 0", place)))
		p.Expect(json.Marshal([]any{p.status(web), p.match("o")})).NotTo(ContainSubstring("hush"))
	}
}

func TestAnOverrideIsNotRenderedUntilItsOldChangesAreGone(t *testing.T) {
	override := `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: ns, name: o}, spec: {resourceSelectors: [` + byName +
		`, {apiVersion: v1, kind: ConfigMap}], overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}}]}}`
	p := newPlane(t, prism.ModeFull, webYAML, configYAML, override, pp("p", byName, "propagateDeps: true"))
	rendered := func() string { return string(p.match("o").Conditions[0].Status) }
	p.converge()
	p.Expect(rendered()).To(Equal("True"))
	p.apply(strings.Replace(override, "name: web", "name: db", 1))
	p.Expect(p.match("o").Matched).To(BeEquivalentTo(1))
	p.Expect(rendered()).To(Equal("False"))
	p.converge()
	p.Expect(rendered()).To(Equal("True"))
}

func TestViewsDropTheLabelsThatTrackOwnership(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, strings.Replace(webYAML, "tier: front",
		"app.kubernetes.io/instance: a, app.kubernetes.io/managed-by: Helm, kustomize.toolkit.fluxcd.io/name: b, applyset.kubernetes.io/part-of: c", 1))
	p.Expect(p.views.Result(web).View.Labels).To(Equal(map[string]string{"app": "web"}))
}

func TestAnUnsyncedKindIsUnknownAndNotGone(t *testing.T) {
	p := newPlane(t, prism.ModeFull, webYAML, pp("p", byName, ""))
	p.converge()
	p.change(func(s *store.Store) {
		s.RemoveKind(web.GroupKind())
		s.SetUndiscovered([]string{web.Group})
	})
	p.Expect(p.status(web)).To(And(HaveField("State", prism.StateUnknown), HaveField("Actions", BeEmpty())))
	p.change(func(s *store.Store) { s.SetUndiscovered(nil) })
	p.Expect(p.status(web)).To(And(HaveField("State", prism.StateOrphaned), haveFinding("TemplateGone")))
}

func TestADeletedBindingIsSaidToWaitForAnEdit(t *testing.T) {
	p := newPlane(t, prism.ModeObserve, webYAML, pp("p", byName, ""))
	p.Expect(p.status(web)).NotTo(haveFinding("BindingAwaitsEdit"))
	p.converge()
	works := p.works(web)
	p.change(func(s *store.Store) {
		s.Delete(works[0].Key)
		s.Delete(works[0].BindingKey())
	})
	p.Expect(p.status(web)).To(And(HaveField("State", prism.StatePending), haveFinding("BindingAwaitsEdit", "ns/p")))
}

func TestParentsThatComeToDisagreeAreNoticedWithoutAWrite(t *testing.T) {
	other := `{apiVersion: apps/v1, kind: Deployment, name: other}`
	preserving := "propagateDeps: true, preserveResourcesOnDeletion: true"
	p := newPlane(t, prism.ModeFull, webYAML, strings.Replace(webYAML, "name: web", "name: other", 1), configYAML, pp("a", byName, preserving), pp("b", other, preserving))
	p.converge()
	before := p.views.Result(config)
	p.Expect(before.Notices).To(BeEmpty())
	p.apply(pp("b", other, "propagateDeps: true, preserveResourcesOnDeletion: false"))
	p.converge()
	after := p.views.Result(config)
	p.Expect(after.Binding.Generation).To(Equal(before.Binding.Generation))
	p.Expect(after.Notices).To(ConsistOf(HaveField("Reason", "DependencyPolicyConflict")))
}
