package preview_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/whatif/preview"
)

var (
	web     = deployment("web", "app: web", 2)
	both    = policy("p", "app: web", "m1, m2", "")
	zero    = override("OverridePolicy", "zero", "", "/spec/replicas", "0")
	nothing = []string{}
)

func TestEffects(t *testing.T) {
	follows := policy("p", "app: web", "m1", "propagateDeps: true")
	lazy := policy("p", "app: web", "m1", "activationPreference: Lazy")
	cleaning := func(choice string) string {
		return strings.Replace(both, "name: p}", "name: p, annotations: {karmada-prism.io/on-unmatch: "+choice+"}}", 1)
	}
	byLabel := override("OverridePolicy", "big", "labelSelector: {matchLabels: {size: big}}", "/spec/replicas", "9")
	wildcard := strings.Replace(both, "apiVersion: apps/v1, kind: Deployment, ", "", 1)
	namespace := `{apiVersion: v1, kind: Namespace, metadata: {name: ns}}`
	for name, c := range map[string]struct {
		base, change []string
		// want holds in every mode, unless withPrism says otherwise for assist and full.
		want, withPrism []string
	}{
		"nothing":                {base: []string{web, both}, want: nothing},
		"the same objects again": {base: []string{web, both, zero}, change: []string{web, both, zero, cluster("m1", "", "")}, want: nothing},
		"a first policy":         {base: []string{web}, change: []string{both}, want: []string{"web Propagated by:p m1 m2"}},
		"a narrower placement": {base: []string{web, both}, change: []string{policy("p", "app: web", "m2", "")},
			want: []string{"web Propagated by:p m2 RemovedFromCluster@m1"}},
		"fewer replicas": {base: []string{web, both}, change: []string{deployment("web", "app: web", 1)},
			want: []string{"web Propagated by:p m1 m2 ScaledDown@m1 ScaledDown@m2"}},
		"deleting a policy and its override scales up": {base: []string{web, both, zero}, change: []string{gone(zero), gone(both)},
			want: []string{"web Stale m1 m2 ScaledUp@m1 ScaledUp@m2 LosesAllPolicies"}},
		"a policy that needs a second label": {
			base:   []string{web, deployment("api", "app: web, tier: a", 2), both},
			change: []string{gone(both), policy("q", "app: web, tier: a", "m2", "")},
			want:   []string{"api Propagated by:q m2 RemovedFromCluster@m1", "web Stale m1 m2 LosesAllPolicies"}},
		"a narrower selector": {base: []string{web, both}, change: []string{policy("p", "app: api", "m1", "")},
			want: []string{"web Stale m1 m2 LosesAllPolicies"}},
		"a claim sticks": {base: []string{web, both}, change: []string{policy("q", "app: web", "m1", "priority: 9")},
			want: []string{"web Propagated by:p m1 m2"}},
		"a Lazy policy waits": {base: []string{both, web}, change: []string{lazy}, want: []string{"web Pending by:p m1 m2 RemovedFromCluster@m2"}},
		"a Lazy policy acts on an edit": {base: []string{both, web}, change: []string{lazy, deployment("web", "app: web, v: b", 2)},
			want: []string{"web Propagated by:p m1 RemovedFromCluster@m2"}},
		"a dependency overwrites": {base: []string{web, settings}, change: []string{policy("p", "app: web", "m1", "propagateDeps: true, conflictResolution: Overwrite")},
			want: []string{"settings Propagated m1 Overwrites@m1", "web Propagated by:p m1 Overwrites@m1"}},
		"a deleted template takes its dependency": {base: []string{web, settings, follows}, change: []string{gone(web)},
			want: []string{"settings Unmatched RemovedFromCluster@m1", "web RemovedFromCluster@m1"}},
		"a parent that fits nowhere": {base: []string{web, settings, follows}, change: []string{policy("p", "app: web", "m9", "propagateDeps: true")},
			want: []string{"settings Unmatched RemovedFromCluster@m1", "web Failed by:p RemovedFromCluster@m1"}},
		"a deleted namespace": {base: []string{namespace, web, both}, change: []string{gone(namespace)},
			want: []string{"ns DeletesData@m1 DeletesData@m2 RemovedFromCluster@m1 RemovedFromCluster@m2", "web RemovedFromCluster@m1 RemovedFromCluster@m2"}},
		"a removed cluster": {base: []string{web, both}, change: []string{gone(cluster("m2", "", ""))},
			want: []string{"web Propagated by:p m1 RemovedFromCluster@m2"}},
		"a new cluster": {base: []string{web, policy("p", "app: web", "m1, m3", "")},
			change: []string{`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m3}}`}, want: []string{"web Propagated by:p m1 m3"}},
		"a cluster label that an override targets": {base: []string{web, both, byLabel}, change: []string{cluster("m1", "size: big", "")},
			want: []string{"web Drifted by:p m1 m2"}, withPrism: []string{"web Propagated by:p m1 m2 ScaledUp@m1"}},
		"a wildcard": {base: []string{web}, change: []string{wildcard},
			want: []string{"web Pending by:p m1 m2"}, withPrism: []string{"web Propagated by:p m1 m2"}},
		"cleanup by Delete": {base: []string{web, cleaning("Delete")}, change: []string{gone(both)},
			want: []string{"web Stale m1 m2 LosesAllPolicies"}, withPrism: []string{"web Unmatched RemovedFromCluster@m1 RemovedFromCluster@m2 LosesAllPolicies"}},
		"cleanup by Preserve": {base: []string{web, cleaning("Preserve")}, change: []string{gone(both)},
			want: []string{"web Stale m1 m2 LosesAllPolicies"}, withPrism: []string{"web Unmatched LosesAllPolicies"}},
	} {
		for _, mode := range []prism.Mode{prism.ModeObserve, prism.ModeAssist, prism.ModeFull} {
			t.Run(name+"/"+string(mode), func(t *testing.T) {
				w := newWorld(t, mode, c.base...)
				want := c.want
				if mode != prism.ModeObserve && c.withPrism != nil {
					want = c.withPrism
				}
				status := w.preview(c.change...)
				w.Expect(outline(status)).To(Equal(want))
				w.Expect(status.Summary.Mode).To(Equal(mode))
				w.Expect(w.preview(c.change...)).To(Equal(status), "a preview leaves the state as it is")
			})
		}
	}
}

func TestDetails(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, policy("p", "app: web", "m1", ""))
	object := w.preview(zero).Objects[0]
	w.Expect(object.Manifests).To(ConsistOf(HaveField("Differences", []prism.Difference{{Path: "/spec/replicas", Before: "2", After: "0"}})))
	w.Expect(object.Risks).To(ConsistOf(HaveField("Message", "It scales down in m1, from 2 to 0.")))
	w.Expect(object.After.Predicted).To(BeFalse())
	w.Expect(w.preview(both).Objects[0].After.Predicted).To(BeTrue())

	broken := override("OverridePolicy", "broken", "", "/no/such", "1")
	status := w.preview(broken)
	w.Expect(status.Objects[0].FindingsIntroduced).To(ConsistOf(HaveField("Severity", prism.SeverityError)))
	w.Expect(status.Summary).To(Equal(prism.PreviewSummary{Affected: 1, FindingsIntroduced: 1, Mode: prism.ModeObserve}))
	w.Expect(newWorld(t, prism.ModeObserve, web, both, broken).preview(gone(broken)).Summary.FindingsFixed).To(BeNumerically(">", 0))
}

func TestNoExecuteEvictsOnlyWithEverySwitchOn(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, both)
	tainted := cluster("m1", "", "{key: down, effect: NoExecute}")
	w.Expect(w.preview(tainted).Summary.Risks).To(BeEmpty())
	settings := &w.views.Engine().Settings
	settings.Gates = karmada.Gates{karmada.Failover: true}
	w.Expect(w.preview(tainted)).To(And(HaveField("Summary.Risks", BeEmpty()), HaveField("Incomplete", false)))
	settings.Assumed = sets.New(karmada.EvictionFlag)
	w.Expect(w.preview(tainted)).To(And(HaveField("Summary.Risks", BeEmpty()), HaveField("Incomplete", true),
		HaveField("Warnings", ContainElement(ContainSubstring("not known whether Karmada has --enable-no-execute")))))
	settings.Eviction.OnNoExecuteTaint = true
	w.Expect(outline(w.preview(tainted))).To(ConsistOf("web Propagated by:p m2 RemovedFromCluster@m1"))
}

func TestACustomKindComesWithItsCRD(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, strings.Replace(both, "apps/v1, kind: Deployment", "example.com/v1, kind: Widget", 1))
	widget := `{apiVersion: example.com/v1, kind: Widget, metadata: {namespace: ns, name: w, labels: {app: web}}}`
	w.Expect(w.try(widget)).Error().To(MatchError(ContainSubstring("add its CRD")))
	w.Expect(outline(w.preview(widget, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true}]}}`))).To(ContainElement("w Propagated by:p m1 m2"))
}

func TestBadRequests(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web)
	w.Expect(w.try(both, gone(both))).Error().To(MatchError("spec.delete[0]: PropagationPolicy ns/p is in the change twice"))
	w.Expect(w.try(strings.Replace(web, "namespace: ns, ", "", 1))).Error().To(MatchError("spec.apply[0]: Deployment web needs a namespace"))
	w.Expect(w.try(web, policy("p", "", "m1", "preemption: Now"))).Error().To(And(MatchError(apierrors.IsInvalid, "IsInvalid"), MatchError(HavePrefix("spec.apply[1]: "))))
	w.Expect(w.try(gone(`{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding, metadata: {namespace: ns, name: b}}`))).Error().To(MatchError(ContainSubstring("derived")))
	w.Expect(w.preview(gone(both)).Warnings).To(ConsistOf("Not found, so there is nothing to delete: PropagationPolicy ns/p."))
	w.Expect(w.preview(strings.Replace(web, "apps/v1", "apps/v1beta2", 1)).Warnings).To(ConsistOf(ContainSubstring("preferred version, apps/v1")))
}

func TestLimits(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, deployment("a", "app: web", 0), deployment("b", "app: web", 0), web, both)
	change := []string{zero, policy("p", "app: web", "m1, m2", "conflictResolution: Overwrite")}
	whole := w.preview(change...)
	w.Expect(whole.Objects).To(HaveLen(3))
	w.Expect(whole.Truncated).To(BeFalse())
	for _, w.options.Limits = range []preview.Limits{{AnswerObjects: 1}, {AnswerBytes: 1}} {
		cut := w.preview(change...)
		w.Expect(cut.Objects).To(ConsistOf(HaveField("Resource.Name", "web")), "the riskiest is kept")
		w.Expect(cut.Truncated).To(BeTrue())
		w.Expect(cut.Summary).To(Equal(whole.Summary))
	}
	for _, w.options.Limits = range []preview.Limits{{RequestObjects: 1}, {RequestBytes: 10}} {
		w.Expect(w.try(change...)).Error().To(MatchError(apierrors.IsRequestEntityTooLargeError, "too large"))
	}
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	w.Expect(preview.Run(expired, w.views, w.change(change...), preview.Options{})).Error().To(MatchError(apierrors.IsTimeout, "IsTimeout"))
}

func BenchmarkOverrideOf10000Works(b *testing.B) {
	base := []string{both}
	for i := range 5000 {
		base = append(base, deployment(fmt.Sprint("web-", i), "app: web", 2))
	}
	w := newWorld(b, prism.ModeObserve, base...)
	for b.Loop() {
		w.Expect(w.preview(zero).Summary.ManifestsChanged).To(BeEquivalentTo(10000))
	}
}
