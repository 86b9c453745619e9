package drill_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/input/settings"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
	"github.com/karmada-prism/prism/pkg/whatif/drill"
)

var (
	evicting = map[string]string{karmada.GatesFlag: "Failover=true", karmada.EvictionFlag: "true"}
	keeping  = map[string]string{karmada.GatesFlag: "Failover=false", karmada.EvictionFlag: "false"}
	loseM1   = prism.DrillSpec{Clusters: []string{"m1"}}
)

const (
	divided = "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Weighted}"

	taintPolicy = `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterTaintPolicy, metadata: {name: down}, spec: {
  addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}],
  taints: [{key: down, effect: NoExecute}]}}`
)

// workload returns a StatefulSet whose replicas ask for one CPU each, and its policy. more adds to its spec.
func workload(name string, replicas int, clusters, placement, more string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: ns, name: %s}, spec: {
  replicas: %d, template: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}, %[5]s}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: ns, name: %[1]s}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet, name: %[1]s}],
  placement: {clusterAffinity: {clusterNames: [%[3]s]}, %[4]s}}}`, name, replicas, clusters, placement, more)
}

// converged returns a control plane with m1 and m2 in the region eu, and m3 in us. Each has 10 CPUs.
func converged(t *testing.T, flags map[string]string, documents ...string) *memo.Views {
	g, s := NewWithT(t), store.New()
	s.SetKind(model.Kind{
		GroupKind: schema.GroupKind{Group: "apps", Kind: "StatefulSet"}, Version: "v1", Namespaced: true, Synced: true,
	})
	for i, region := range []string{"eu", "eu", "us"} {
		documents = append(documents, fmt.Sprintf(`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster,
  metadata: {name: m%d}, spec: {region: %s}, status: {conditions: [{type: Ready, status: "True"}],
  resourceSummary: {allocatable: {cpu: 10, pods: 100}},
  apiEnablements: [{groupVersion: apps/v1, resources: [{name: statefulsets, kind: StatefulSet}]}]}}`, i+1, region))
	}
	for document := range strings.SplitSeq(strings.Join(documents, "---"), "---") {
		data, err := yaml.YAMLToJSON([]byte(document))
		g.Expect(err).NotTo(HaveOccurred())
		object, err := apiserver.Admit(karmada.Linked, data, nil)
		g.Expect(err).NotTo(HaveOccurred())
		controllers.Put(s, object)
	}
	found, err := (&settings.Finder{Given: flags}).Find(s.Reader())
	g.Expect(err).NotTo(HaveOccurred())
	v := memo.New(&engine.Engine{Settings: found.Settings, Interpreter: interpreter.Offline(nil)}, s)
	g.Expect(controllers.Converge(t.Context(), v)).To(BeEmpty())
	return v
}

func run(t *testing.T, v *memo.Views, spec prism.DrillSpec) prism.DrillStatus {
	status, err := drill.Run(t.Context(), v, spec, nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return status
}

func fates(outcome prism.DrillOutcome) (lines []string) {
	for _, object := range outcome.Objects {
		lines = append(lines, object.Resource.Name+" "+string(object.Fate))
	}
	return lines
}

func TestALossIsPlayedAsConfiguredAndWithEviction(t *testing.T) {
	g := NewWithT(t)
	v := converged(t, keeping, workload("copied", 1, "m1, m2", "", ""), workload("divided", 2, "m1, m2", divided, ""),
		workload("pinned", 1, "m1", "", ""), workload("elsewhere", 1, "m3", "", ""))
	status := run(t, v, loseM1)
	g.Expect(status.Verdict).To(Equal(prism.VerdictFail))
	g.Expect(status.SwitchesOff).To(ConsistOf(
		ContainSubstring("Failover"), ContainSubstring(karmada.EvictionFlag), ContainSubstring("ClusterTaintPolicy")))
	scenario := status.Scenarios[0]
	g.Expect(scenario.Undecided).To(BeFalse())
	g.Expect(fates(scenario.AsConfigured)).To(Equal([]string{"pinned Nowhere", "copied Stranded", "divided Stranded"}))
	g.Expect(scenario.AsConfigured.OnlyCopies).To(BeEquivalentTo(1))
	g.Expect(fates(*scenario.WithEviction)).To(Equal([]string{"pinned Nowhere", "copied Reduced", "divided Moved"}))
	g.Expect(run(t, v, loseM1)).To(Equal(status), "a drill leaves the views as they are")
}

func TestEvictionFollowsTheTaintPolicyAndTolerations(t *testing.T) {
	g := NewWithT(t)
	tolerates := func(more string) string {
		return divided + ", clusterTolerations: [{key: down, operator: Exists, effect: NoExecute" + more + "}]"
	}
	status := run(t, converged(t, evicting, taintPolicy, workload("stays", 2, "m1, m2", tolerates(""), ""),
		workload("waits", 2, "m1, m2", tolerates(", tolerationSeconds: 90"), "")), loseM1)
	g.Expect(status.Verdict).To(Equal(prism.VerdictPass))
	g.Expect(status.SwitchesOff).To(BeEmpty())
	g.Expect(status.Scenarios[0].WithEviction).To(BeNil())
	outcome := status.Scenarios[0].AsConfigured
	g.Expect(fates(outcome)).To(Equal([]string{"stays Stranded", "waits Moved"}))
	g.Expect(outcome.Evictions).To(BeEquivalentTo(1))
	g.Expect(outcome.EvictionSeconds).To(BeEquivalentTo(90))
}

func TestSwitchesThatNothingToldLeaveTheScenarioUndecided(t *testing.T) {
	g := NewWithT(t)
	status := run(t, converged(t, nil, taintPolicy, workload("web", 2, "m1, m2", divided, "")), loseM1)
	g.Expect(status.SwitchesOff).To(BeEmpty())
	g.Expect(status.SwitchesUnknown).To(HaveLen(2))
	g.Expect(status.Scenarios[0].Undecided).To(BeTrue())
	g.Expect(fates(*status.Scenarios[0].WithEviction)).To(Equal([]string{"web Moved"}))
}

func TestWhatMovesFailsTheDrillIfItLosesDataOrDoesNotFit(t *testing.T) {
	g := NewWithT(t)
	moved := func(replicas int, more string) prism.DrillOutcome {
		v := converged(t, evicting, taintPolicy, workload("db", replicas, "m1, m2", divided, more))
		outcome := run(t, v, loseM1).Scenarios[0].AsConfigured
		g.Expect(fates(outcome)).To(Equal([]string{"db Moved"}))
		return outcome
	}
	g.Expect(moved(10, "").Survives).To(BeTrue())
	g.Expect(moved(2, "volumeClaimTemplates: [{metadata: {name: data}}]")).
		To(And(HaveField("Survives", false), HaveField("DataLost", int32(1))))
	crowded := moved(12, "")
	g.Expect(crowded.Survives).To(BeFalse())
	g.Expect(crowded.Survivors[0].Resources).To(ContainElement(prism.DrillResource{
		Name: "cpu", Before: "6", After: "12", Allocatable: "10", PercentBefore: 60, PercentAfter: 120, Overflows: true,
	}))
}

func TestTheSpecChoosesWhatIsLostTogether(t *testing.T) {
	g, v := NewWithT(t), converged(t, keeping)
	for want, spec := range map[string]prism.DrillSpec{
		"[[m1] [m2] [m3]]": {Each: drill.EachCluster},
		"[[m1 m2] [m3]]":   {Each: "region"},
		"[[m1] [m2]]":      {Each: drill.EachCluster, Selector: "region=eu"},
		"[[m1 m3]]":        {Clusters: []string{"m1"}, Selector: "region=us"},
	} {
		var lost [][]string
		for _, scenario := range run(t, v, spec).Scenarios {
			lost = append(lost, scenario.Lost)
		}
		g.Expect(fmt.Sprint(lost)).To(Equal(want))
	}
	for cause, spec := range map[string]prism.DrillSpec{
		"say which clusters are lost":      {},
		`no cluster named "m4"`:            {Clusters: []string{"m4"}},
		"no cluster matches":               {Clusters: []string{"m1"}, Selector: "region=mars"},
		"the selector":                     {Selector: "region in"},
		`there is no "zone" on m1, m2, m3`: {Each: "zone"},
	} {
		g.Expect(drill.Run(t.Context(), v, spec, nil)).Error().
			To(And(MatchError(apierrors.IsBadRequest, "IsBadRequest"), MatchError(ContainSubstring(cause))))
	}
}
