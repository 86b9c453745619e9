package rules_test

import (
	"strings"
	"testing"

	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

const violated, atRisk = "RuleViolated", "RuleAtRisk"

func TestEachFindingNamesItsWayAndItsFixWorks(t *testing.T) {
	const (
		twoRegions = "minRegions: 2"
		spread     = "spreadConstraints: [{spreadByField: region, minGroups: 2, maxGroups: 2}, {spreadByField: cluster, maxGroups: 2}], "
	)
	terms := func(first, second string) string {
		return "clusterAffinities: [{affinityName: a, clusterNames: [" + first +
			"]}, {affinityName: b, clusterNames: [" + second + "]}], "
	}
	for name, c := range map[string]struct {
		rule, placement, reason, says, fixed string
		replicas, fixedReplicas              int
	}{
		"its policy": {inEU, "", violated, "goes to us1, which PlacementRule pci forbids: its placement sends it there. " +
			"In spec.placement.clusterAffinity of PropagationPolicy ns/web, select only clusters that the rule allows: eu1, eu2.",
			in("eu1, eu2"), 2, 2},
		"no share today": {inEU, packed, atRisk, "at a failover or a rebalance", in("eu1, eu2") + packed, 2, 2},
		"no weight": {inEU, weights("eu1=1"), atRisk, "once no cluster with a weight is left", in("eu1, eu2") +
			weights("eu1=1"), 2, 2},
		"a fallback term": {inEU, terms("eu1", "us1"), atRisk,
			`falls back to the term "b". In spec.placement.clusterAffinities[1] `,
			terms("eu1", "eu2"), 2, 2},
		"an overflow group": {inEU, "clusterAffinities: [{affinityName: a, clusterNames: [eu1], overflowAffinities: " +
			"[{affinityName: o, clusterNames: [us1]}]}], " + packed, atRisk,
			"clusterAffinities[0].overflowAffinities[0]", in("eu1") + packed, 2, 2},
		"one region": {twoRegions, in("eu1, eu2"), violated,
			"is in 1 region (eu), and PlacementRule pci asks for 2: the affinity has only 1",
			in("eu1, us1"), 2, 2},
		"too few replicas": {"minClusters: 3", equally, violated, "run at least 3 replicas", equally, 2, 3},
		"no replicas":      {"minClusters: 1", "", violated, "it has no replicas", "", 0, 1},
		"division by room": {twoRegions, spread + byRoom, atRisk, "spread constraints only pick the candidates",
			spread, 4, 4},
		"an ignored spread": {twoRegions, spread + weights("eu1=3 eu2=3 us1=1"), violated, "ignores spreadConstraints",
			spread + weights("eu1=3 eu2=3 us1=1"), 2, 3},
		"a narrow fallback": {twoRegions, terms("eu1, us1", "eu2"), atRisk, "select at least 2 regions",
			terms("eu1, us1", "eu2, us1"), 2, 2},
		"a spread by cluster": {twoRegions, "spreadConstraints: [{spreadByField: cluster, maxGroups: 2}]", violated,
			"spreadByField: region, minGroups: 2", spread, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlane(t, rule(ofWeb+c.rule), policy("web", c.placement), deployment("web", c.replicas))
			p.Expect(p.findings(web)).To(finds(c.reason, c.says))
			p.apply(policy("web", c.fixed), deployment("web", c.fixedReplicas))
			p.Expect(p.findings(web)).To(BeEmpty())
		})
	}
}

func TestOrdinarySetUpsHaveNoFindingAtAnyStep(t *testing.T) {
	for _, placement := range []string{
		"", in("eu1, us1"), in("eu1, us1") + equally, equally, weights("eu1=2 us1=1"),
		"spreadConstraints: [{spreadByField: region, minGroups: 2, maxGroups: 2}, {spreadByField: cluster, minGroups: 2, maxGroups: 2}]",
	} {
		p := newPlane(t, rule(`resourceSelectors: [{apiVersion: "*", kind: "*", namespace: ns}], minClusters: 2,
  minRegions: 2,
  onlyIn: {clusterNames: [eu1, eu2, us1]}`), policy("web", placement))
		p.views.Subscribe(func(c memo.Change) {
			p.Expect(c.New.Findings()).NotTo(ContainElement(HaveField("Reason", HavePrefix("Rule"))), "%s: %s", placement, c.Key)
		})
		p.apply(cardYAML, deployment("web", 4))
		p.Expect(len(p.views.Result(card).Copies)).To(BeNumerically(">=", 2))
		p.delete(web)
	}
}

func TestADependencyIsJudgedByItsParents(t *testing.T) {
	p := newPlane(t, rule(byLabel+inEU), cardYAML, deployment("web", 2))
	p.Expect(p.findings(card)).To(BeEmpty(), "it goes nowhere")
	p.apply(policy("web", in("us1")))
	p.Expect(p.findings(card)).To(finds(violated, "Secret ns/card goes to us1", "Deployment ns/web takes it along",
		"of PropagationPolicy ns/web"))
	p.Expect(p.findings(web)).To(BeEmpty())
	p.apply(policy("web", weights("eu1=1")))
	p.Expect(p.findings(card)).To(finds(atRisk, "could follow Deployment ns/web, and go to us1"))
	p.apply(policy("web", in("eu1")), rule(byLabel+"minRegions: 2"))
	p.Expect(p.findings(card)).To(finds(violated, "it follows Deployment ns/web"))
	p.apply(policy("till", in("us1")), deployment("till", 1))
	p.Expect(p.findings(card)).To(BeEmpty(), "two parents keep it in a region each")
}

func TestATaintIsNoFence(t *testing.T) {
	p := newPlane(t, cluster("us1", 100, "taints: [{key: closed, effect: NoSchedule}]"))
	p.apply(rule(ofWeb+inEU), policy("web", ""), deployment("web", 2))
	p.Expect(p.findings(web)).To(finds(atRisk, "once a taint is lifted"))
}

func TestWhatNoPlacementSendsAnyMoreStillViolates(t *testing.T) {
	inUS := func(more ...string) *plane {
		return newPlane(t, rule(ofWeb+inEU), policy("web", in("us1"), more...), deployment("web", 2))
	}
	p := inUS()
	p.delete(model.PolicyKey(prism.PolicyReference{Kind: "PropagationPolicy", Namespace: "ns", Name: "web"}))
	p.Expect(p.findings(web)).To(finds(violated, "No policy selects it any more", "delete that binding"))
	p.delete(model.BindingKeyFor(web, "ns"))
	p.Expect(p.findings(web)).To(BeEmpty())

	p = inUS()
	p.write(policy("web", in("eu1")))
	p.Expect(p.findings(web)).To(finds(violated, "is still in us1", "has not gone"))

	p = inUS()
	b := *p.views.Result(web).Binding
	b.Spec = *b.Spec.DeepCopy()
	b.Spec.GracefulEvictCluster("us1", workv1alpha2.NewTaskOptions())
	p.views.Update(func(s *store.Store) { s.Put(&b) })
	p.Expect(p.findings(web)).To(ContainElement(And(HaveField("Reason", violated), HaveField("Message",
		ContainSubstring("graceful eviction")))))

	const lazy = "activationPreference: Lazy"
	p = inUS(lazy)
	p.apply(policy("web", in("eu1"), lazy))
	p.Expect(p.findings(web)).To(finds(violated, "That policy is Lazy, so edit it"))
	p.apply(deployment("web", 3))
	p.Expect(p.findings(web)).To(BeEmpty())
	p.apply(policy("web", in("us1"), lazy))
	p.Expect(p.findings(web)).To(finds(atRisk, "as it may on a restart"))
}

func TestAClusterThatChangesItsRegionKeepsDividedReplicas(t *testing.T) {
	placement := strings.Replace(inEU, "onlyIn", "clusterAffinity", 1) + ", " + equally
	p := newPlane(t, rule(ofWeb+inEU), policy("web", placement), deployment("web", 2))
	p.apply(cluster("eu2", 100, "region: uk"))
	p.Expect(p.findings(web)).To(finds(violated, "goes to eu2", "WorkloadRebalancer"))
	p.rebalance()
	p.Expect(p.findings(web)).To(BeEmpty())
}

func TestWhatHasNoBindingIsJudgedToo(t *testing.T) {
	namespace := func(more string) string {
		return `{apiVersion: v1, kind: Namespace, metadata: {name: pay, labels: {pci: "true"` + more + `}}}`
	}
	p, key := newPlane(t, rule(byLabel+inEU), namespace("")), model.Key{Kind: "Namespace", Name: "pay"}
	p.Expect(p.findings(key)).To(finds(violated, "goes to us1", "skip-auto-propagation=true"))
	p.apply(namespace(`, namespace.karmada.io/skip-auto-propagation: "true"`))
	p.Expect(p.findings(key)).To(BeEmpty())

	p = newPlane(t, rule(byLabel+inEU))
	p.put(`{apiVersion: work.karmada.io/v1alpha1, kind: Work, metadata: {namespace: karmada-es-us1, name: by-hand},
  spec: {workload: {manifests: [` + cardYAML + `]}}}`)
	p.Expect(p.findings(card)).To(finds(violated, "the Work by-hand has no binding"))
	p.Expect(p.findings(ruleKey)).To(BeEmpty(), "the rule selects something")
	p.apply(rule(byLabel + "minClusters: 2"))
	p.Expect(p.findings(card)).To(finds(violated, "is in 1 cluster (us1)"))
}

func TestOnlyReadyClustersWithReplicasCount(t *testing.T) {
	p := newPlane(t, rule(ofWeb+"minClusters: 2"), deployment("web", 2))
	p.Expect(p.findings(web)).To(finds(violated, "is in no cluster", "no policy selects it"))
	p.apply(policy("web", in("eu1, us1")), silencingOverride)
	p.Expect(p.findings(web)).To(finds(violated, "it has no replicas in us1"))
	p.delete(model.PolicyKey(prism.PolicyReference{Kind: "OverridePolicy", Namespace: "ns", Name: "standby"}))
	p.Expect(p.findings(web)).To(BeEmpty())
	p.put(strings.Replace(cluster("us1", 100, ""), `"True"`, `"False"`, 1))
	p.Expect(p.findings(web)).To(finds(violated, "us1 is not ready"))
}

const silencingOverride = `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy,
  metadata: {namespace: ns, name: standby}, spec: {` +
	ofWeb + `overrideRules: [{targetCluster: {clusterNames: [us1]}, overriders: {plaintext: [{path: /spec/replicas,
  operator: replace, value: 0}]}}]}}`

func TestOnlyTheRuleCanMakeAnException(t *testing.T) {
	ignoring := func(document string) string {
		return strings.Replace(document, "metadata: {",
			"metadata: {annotations: {"+prism.IgnoreAnnotation+": RuleViolated}, ", 1)
	}
	p := newPlane(t, rule(byLabel+inEU), ignoring(cardYAML), ignoring(deployment("web", 2)), ignoring(policy("web",
		in("us1"))))
	p.Expect(p.findings(card)).To(ConsistOf(HaveField("Ignored", false)))
	p.apply(ignoring(rule(byLabel + inEU)))
	p.Expect(p.findings(card)).To(ConsistOf(HaveField("Ignored", true)))
	p.apply(rule(byLabel + inEU + ", except: [{apiVersion: v1, kind: Secret, namespace: ns, name: card}]"))
	p.Expect(p.findings(card)).To(BeEmpty())
	p.Expect(p.views.Result(ruleKey).View.Status).To(And(HaveField("State", prism.StateControlPlane),
		HaveField("Effects", []string{"Allows eu1, eu2", "Forbids us1", "Excepts Secret card in ns"})))
}

func TestARuleThatCannotWorkSaysSo(t *testing.T) {
	p := newPlane(t, rule(byLabel+inEU))
	p.Expect(p.findings(ruleKey)).To(finds("RuleSelectsNothing", "selects no object"))
	p.apply(cardYAML)
	p.Expect(p.findings(ruleKey)).To(BeEmpty())
	p.apply(strings.Replace(cardYAML, "pci:", "pic:", 1))
	p.Expect(p.findings(ruleKey)).To(finds("RuleSelectsNothing"))
	p.apply(rule(`resourceSelectors: [{apiVersion: v1, kind: Secret}, {apiVersion: apps/v1, kind: Deploymnet}], ` + inEU))
	p.Expect(p.findings(ruleKey)).To(finds("RuleSelectsNothing", "resourceSelectors[1]"))
	p.apply(rule(`resourceSelectors: [{apiVersion: v1, kind: Secret}], onlyIn: {exclude: [us-1]}`))
	p.Expect(p.findings(ruleKey)).To(finds("ClusterUnknown", "is allowed", "did you mean us1?"))
	p.Expect(p.views.Unseen(engine.Scope{Namespace: "ns"})).To(BeEmpty())

	unjudged := ConsistOf(HaveField("Reason", prism.GapRulesUnjudged))
	p.put(rule(`resourceSelectors: [{apiVersion: v1, kind: Secret, labelSelector: {matchLabels: {"a b": c}}}], ` + inEU))
	p.Expect(p.findings(ruleKey)).To(finds("RuleInvalid", "resourceSelectors[0].labelSelector"))
	p.Expect(p.views.Unseen(engine.Scope{Namespace: "ns"})).To(unjudged)
	p.views.Update(func(s *store.Store) { s.RemoveKind(model.RuleKind) })
	p.Expect(p.views.Unseen(engine.Scope{})).To(BeEmpty(), "without the CRD there are no rules")
	p.views.Update(func(s *store.Store) { s.SetKind(model.Kind{GroupKind: model.RuleKind}) })
	p.Expect(p.views.Unseen(engine.Scope{})).To(unjudged)
	p.views.Update(func(s *store.Store) {
		s.SetKind(model.Kind{GroupKind: model.RuleKind, Synced: true})
		s.AddUnread(store.Unread{Key: ruleKey})
	})
	p.Expect(p.views.Unseen(engine.Scope{})).To(unjudged)
}

func TestAWildcardDoesNotPropagateARule(t *testing.T) {
	p := newPlane(t, rule(byLabel+inEU), `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy,
  metadata: {name: all},
  spec: {resourceSelectors: [{apiVersion: "*", kind: "*", name: pci}], placement: {}}}`)
	p.Expect(p.views.Result(ruleKey).View.Status.State).To(Equal(prism.StateControlPlane))
}

func TestAClustersReportOfWhatIsAllocatedMakesNothingStale(t *testing.T) {
	p := newPlane(t, rule(ofWeb+"minRegions: 2, "+inEU), policy("web", byRoom), deployment("web", 6))
	p.Expect(p.findings(web)).To(HaveLen(2))
	before := p.views.Result(web)
	c := p.copyOf("us1")
	c.Object.Status.ResourceSummary.Allocated = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("50")}
	p.views.Update(func(s *store.Store) { s.Put(&c) })
	p.Expect(p.views.Result(web)).To(BeIdenticalTo(before))
}
