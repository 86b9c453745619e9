package preview_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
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
	w := newWorld(t, prism.ModeObserve, web, deployment("other", "app: unplaced", 2))
	w.views.Update(func(s *store.Store) { s.AssumeClusters() })
	byLabel := strings.Replace(policy("q", "app: unplaced", "m1", ""), "clusterNames: [m1]", "labelSelector: {matchLabels: {a: b}}", 1)
	status := w.preview(one, byLabel)
	w.Expect(outline(status)).To(Equal([]string{"web Propagated by:p m1"}))
	w.Expect(status.Gaps).To(ConsistOf(And(HaveField("Reason", prism.GapClustersUnknown), HaveField("Objects", ConsistOf(HaveField("Name", "other"))))))
	w.options.May = tenant
	w.Expect(w.text(w.preview(one, byLabel))).NotTo(ContainSubstring("other"))
}

func TestReplicasThatGoToADeadClusterAreARisk(t *testing.T) {
	w := newWorld(t, prism.ModeObserve, web, both)
	w.views.Update(func(s *store.Store) {
		dead := *s.Reader().Cluster("m2")
		dead.Object = dead.Object.DeepCopy()
		dead.Object.Status.Conditions = []metav1.Condition{{Type: "Ready", Status: metav1.ConditionFalse}}
		controllers.Put(s, &dead)
	})
	w.Expect(outline(w.preview(deployment("web", "app: web", 9)))).To(ConsistOf(HaveSuffix(" GoesToDeadCluster@m2 ScaledUp@m1 ScaledUp@m2")))
	fewer := w.preview(deployment("web", "app: web", 1))
	w.Expect(outline(fewer)).To(ConsistOf(HaveSuffix("m2 ScaledDown@m1 ScaledDown@m2")))
	w.Expect(fewer.Warnings).To(ConsistOf(HaveSuffix("once they are back: Cluster m2.")))
}

func TestOnlyAFileMayLeaveOutSyncMode(t *testing.T) {
	named := func(name, more string) string {
		return `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: ` + name + `}, ` + more + `}`
	}
	w := newWorld(t, prism.ModeObserve, web, both, named("joined, uid: u", "spec: {syncMode: Pull}"))
	w.Expect(w.try(named("m3", ""))).Error().NotTo(HaveOccurred())
	w.options.OnControlPlane = true
	w.Expect(w.try(named("m3", ""))).Error().To(MatchError(ContainSubstring("spec.syncMode: Required value")))
	// The last apply set that of m1, so this one takes it away. The other's stays.
	w.Expect(w.try(named("m1", ""))).Error().To(MatchError(ContainSubstring("spec.syncMode: Required value")))
	w.Expect(w.try(named("joined", ""), named("m3", "spec: {syncMode: Pull}"))).Error().NotTo(HaveOccurred())
}
