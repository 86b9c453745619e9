package preview_test

import (
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/state"
	"github.com/karmada-prism/prism/pkg/views"
)

func TestANewClusterHasRoomForDynamicWeights(t *testing.T) {
	const (
		hungry = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ns, name: train}, spec: {replicas: 6, template: {spec: {
  containers: [{name: c, image: c, resources: {requests: {cpu: 8, example.com/gpu: 1}}}]}}}}`
		dynamic = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: p}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {clusterAffinity: {clusterNames: [m3]},
  replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}}}}`
		bare = `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m3}}`
	)
	w := newWorld(t, prism.ModeObserve, hungry)
	status := w.preview(bare, dynamic)
	w.Expect(outline(status)).To(Equal([]string{"train Propagated by:p m3"}))
	w.Expect(status.Objects[0].After.Clusters[0].Replicas).To(HaveValue(BeEquivalentTo(6)))
	w.Expect(status.Warnings).To(ConsistOf(And(ContainSubstring("room for anything"), HaveSuffix(": Cluster m3."))))
}

func TestWhatIsLeftOutIsNamedOnlyToThoseWhoMaySeeIt(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, deployment("other", "app: web", 2))
	w.options.Unknown = func(*views.Views) map[state.Key]string {
		return map[state.Key]string{{Group: "apps", Kind: "Deployment", Namespace: "ns", Name: "other"}: "Left out"}
	}
	status := w.preview(one)
	w.Expect(outline(status)).To(Equal([]string{"web Propagated by:p m1"}))
	w.Expect(status.Warnings).To(ConsistOf("Left out: Deployment ns/other."))

	w.options.May = tenant
	w.Expect(w.text(w.preview(one))).NotTo(ContainSubstring("other"))
}
