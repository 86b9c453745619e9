package direct_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/connect"
	"github.com/karmada-prism/prism/pkg/input/cluster"
	"github.com/karmada-prism/prism/pkg/karmada"
)

const (
	paris = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: paris, uid: c}, status: {
  conditions: [{type: Ready, status: "True"}],
  apiEnablements: [{groupVersion: v1, resources: [{name: configmaps, kind: ConfigMap}]}]}}`
	prices = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: prices, uid: a}, data: {tea: cheap}}`
	notes  = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: lab, name: notes, uid: b}}`
	policy = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy,
  metadata: {namespace: shop, name: all, uid: p, labels: {propagationpolicy.karmada.io/permanent-id: p}},
  spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: shop}], schedulerName: default-scheduler,
    placement: {clusterAffinity: {clusterNames: [paris]}}}}`
)

func connected(t *testing.T, prepare func(*plane)) (*WithT, *plane, *connect.Client) {
	g, p := NewWithT(t), newPlane(t, paris, prices, notes, policy)
	if prepare != nil {
		prepare(p)
	}
	answers, err := p.connect(t)
	g.Expect(err).NotTo(HaveOccurred())
	return g, p, answers
}

func TestOneObjectIsAnsweredFromItsOwnNamespace(t *testing.T) {
	g, p, answers := connected(t, nil)
	view, err := answers.Binding(t.Context(), "shop", "configmap:prices")
	g.Expect(view, err).To(And(
		HaveField("Status.Policy.Name", "all"), HaveField("Status.Clusters", ConsistOf(HaveField("Name", "paris")))))
	g.Expect(answers.Manifests(t.Context(), view,
		"paris")).To(ConsistOf(HaveField("Manifest.Raw", ContainSubstring("cheap"))))
	g.Expect(answers.Binding(t.Context(), "shop", "configmap:absent")).Error().To(MatchError(apierrors.IsNotFound,
		"IsNotFound"))

	g.Expect(p.requests()).To(HaveEach(HaveField("Verb", BeElementOf("get", "list", "watch"))))
	g.Expect(p.requests()).NotTo(ContainElement(And(
		HaveField("Resource", BeElementOf("configmaps", "propagationpolicies")), HaveField("Namespace",
			BeElementOf("", "lab")))))
}

func TestListsReadAllThatTheyCover(t *testing.T) {
	g, _, answers := connected(t, nil)
	g.Expect(answers.Matches(t.Context(), connect.Filter{})).To(ConsistOf(HaveField("Status.Matched", int32(1))))
	g.Expect(answers.Bindings(t.Context(), connect.Filter{Namespace: "lab"})).To(ConsistOf(
		HaveField("Status.State", prism.StateUnmatched)))
	g.Expect(answers.Bindings(t.Context(), connect.Filter{})).To(ConsistOf(
		HaveField("Name", "configmap:notes"), HaveField("Name", "configmap:prices")))
	g.Expect(answers.Clusters(t.Context())).To(ConsistOf(HaveField("Name", "paris")))
}

func TestOtherGroupsAreAskedOfTheControlPlane(t *testing.T) {
	g, _, answers := connected(t, nil)
	g.Expect(answers.HasCluster(t.Context(), "paris")).To(BeTrue())
	g.Expect(answers.HasCluster(t.Context(), "rome")).To(BeFalse())
}

func TestWhatTheUserMayNotListIsNeverTakenForAbsent(t *testing.T) {
	forbidding := func(resource string) func(*plane) { return func(p *plane) { p.forbidden = []string{resource} } }
	forbidden := MatchError(apierrors.IsForbidden, "IsForbidden")

	g, _, answers := connected(t, forbidding("propagationpolicies"))
	g.Expect(answers.Binding(t.Context(), "shop", "configmap:prices")).To(And(
		HaveField("Status.State", prism.StateUnknown), HaveField("Status.Gaps",
			ContainElement(HaveField("Reason", prism.GapNotVisible)))))
	g.Expect(answers.Matches(t.Context(), connect.Filter{Namespace: "shop"})).Error().To(forbidden)

	_, _, answers = connected(t, forbidding("configmaps"))
	g.Expect(answers.Binding(t.Context(), "shop", "configmap:prices")).Error().To(forbidden)
	asking, gaps := connect.CollectGaps(t.Context())
	g.Expect(answers.Bindings(asking, connect.Filter{Namespace: "shop"})).To(BeEmpty())
	g.Expect(gaps()).To(ContainElement(HaveField("Reason", prism.GapNotVisible)))

	_, _, answers = connected(t, forbidding("works"))
	g.Expect(answers.Drill(t.Context(), prism.DrillSpec{Clusters: []string{"paris"}})).Error().To(forbidden)
}

func TestAnswersFollowTheControlPlane(t *testing.T) {
	edits := make(chan *unstructured.Unstructured, 1)
	g, _, answers := connected(t, func(p *plane) { p.edits["propagationpolicies"] = edits })
	ask := func() (*prism.EffectiveBinding, error) {
		return answers.Binding(t.Context(), "shop", "configmap:prices")
	}
	g.Expect(ask()).To(HaveField("Status.Policy.Name", "all"))
	edits <- stored(t, strings.Replace(policy, "kind: ConfigMap", "kind: Secret", 1), "2")
	g.Eventually(ask, time.Minute).Should(HaveField("Status.State", prism.StateUnmatched))
}

func TestAPreviewReadsWhatTheChangeAffects(t *testing.T) {
	g, _, answers := connected(t, nil)
	forLab, err := yaml.YAMLToJSON([]byte(strings.ReplaceAll(policy, "shop", "lab")))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(answers.Preview(t.Context(), prism.PropagationPreviewSpec{Apply: []runtime.RawExtension{{Raw: forLab}}})).To(
		HaveField("Status.Objects", ConsistOf(And(
			HaveField("Resource.Name", "notes"), HaveField("After.Clusters", ConsistOf(HaveField("Name", "paris")))))))
}

func TestAServerWithoutPoliciesIsRefused(t *testing.T) {
	p := newPlane(t)
	p.kinds = p.kinds[len(karmada.InputKinds):]
	NewWithT(t).Expect(p.connect(t)).Error().To(MatchError(cluster.ErrNotKarmada))
}
