package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli/display"
)

const withClaims = "volumeClaimTemplates: [{metadata: {name: data}}],"

func planOf(t *testing.T, files, arguments string) (status prism.PlacementPlanStatus) {
	t.Helper()
	result := run(t, files, "plan "+arguments+" --offline -f - -o json")
	NewWithT(t).Expect(json.Unmarshal([]byte(result.Out), &status)).To(Succeed(), result.Err)
	return status
}

// movesOf returns a line for each move, with the types of its risks.
func movesOf(phase prism.PlanPhase) (lines []string) {
	for _, move := range phase.Moves {
		line := move.Resource.Kind + ": " + display.Shares(move.After)
		for _, risk := range move.Risks {
			line += " " + string(risk.Type)
		}
		lines = append(lines, line)
	}
	return lines
}

func mounting(volume, placement, more string) string {
	return `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: c}], volumes: [{name: v, ` + volume + `}]}}}}
` + policy("web", selecting("apps/v1", "Deployment")+"\n  placement: {"+placement+"}\n  "+more)
}

const (
	aClaim     = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}\n"
	aConfigMap = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: data}}\n"
)

func configMapIn(placement string) string {
	return aConfigMap + policy("data", selecting("v1", "ConfigMap")+"\n  placement: {"+placement+"}")
}

func replicasInOhio(replicas int) string {
	return fmt.Sprintf(`---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: standby}, spec: {overrideRules: [
  {targetCluster: {clusterNames: [ohio]}, overriders: {plaintext: [{path: /spec/replicas, operator: replace, value: %d}]}}]}}
`, replicas)
}

func TestADrainThatIsUnderWayIsFinishedOnlyIfTheReplacementsCanRun(t *testing.T) {
	g := NewWithT(t)
	const task = "], gracefulEvictionTasks: [{fromCluster: paris, replicas: 2, reason: Drain, producer: kubectl-prism, " +
		"suppressDeletion: true, clustersBeforeFailover: [paris]}"
	cordoned := strings.Replace(twoRegions, "region: eu", "region: eu, taints: [{key: cluster.karmada.io/unschedulable, effect: NoSchedule}]", 1)
	underWay := withReal(2, parisFirst, "{name: ohio, replicas: 2}"+task, "spare")

	plan := planOf(t, cordoned+underWay, "drain paris")
	g.Expect(plan.CallsOff).To(BeTrue())
	g.Expect(plan.Forward.Steps).To(HaveExactElements(
		HaveField("Title", "Wait until they are healthy"), HaveField("Title", "Remove the old copies"), HaveField("Title", "Wait until they are gone")))
	g.Expect(movesOf(plan.Forward)).To(Equal([]string{"Deployment: ohio (2)"}))
	g.Expect(movesOf(plan.Back)).To(Equal([]string{"Deployment: paris (2)"}))

	ohioIsDown := strings.Replace(cordoned, "region: us},\n  status: {", `region: us}, status: {conditions: [{type: Ready, status: "False"}], `, 1)
	for _, files := range []string{ohioIsDown + underWay, cordoned + withReal(2, onlyParis, task, "")} {
		plan = planOf(t, files, "drain paris")
		g.Expect(plan.Forward.Stuck).To(ConsistOf(HaveField("Message", HavePrefix("Its eviction is under way"))))
		g.Expect(plan.Forward.Steps).To(BeEmpty())
	}
}

func TestTheWayBackFindsACordonThatWasThereBehindAnotherTaint(t *testing.T) {
	clusters := strings.Replace(twoRegions, "region: eu", "region: eu, taints: [{key: cluster.karmada.io/not-ready, effect: NoSchedule}, "+
		"{key: cluster.karmada.io/unschedulable, effect: NoSchedule}]", 1)
	g, plan := NewWithT(t), planOf(t, clusters+placed("Deployment", "web", 1, "", ""), "drain paris")
	g.Expect(plan.Forward.Steps[0].Commands[0].Args).To(ContainElement(holds(`"remove","path":"/spec/taints/1"`, `"add","path":"/spec/taints/0"`)))
	g.Expect(plan.Back.Steps[1].Commands[0].Args).To(ContainElement(holds(`"remove","path":"/spec/taints/0"`)))
}

func TestADrainMovesWhatItCanAndBringsItBack(t *testing.T) {
	for name, c := range map[string]struct {
		files         string
		forward, back []string
	}{
		"divided":    {placed("Deployment", "web", 4, evenly, ""), []string{"Deployment: ohio (4)"}, []string{"Deployment: ohio (2), paris (2) StopsFirst"}},
		"by room":    {placed("Deployment", "web", 4, byRoom, ""), []string{"Deployment: ohio (4)"}, []string{"Deployment: ohio (2), paris (2) StopsFirst"}},
		"duplicated": {placed("Deployment", "web", 2, "", ""), []string{"Deployment: ohio (2) ScaledDown"}, []string{"Deployment: ohio (2), paris (2)"}},
		"a fallback": {placed("Deployment", "web", 2, parisFirst, ""), []string{"Deployment: ohio (2)"}, []string{"Deployment: paris (2) StopsFirst"}},
		"any one":    {withReal(2, pickOne, "{name: paris, replicas: 2}", ""), []string{"Deployment: ohio (2)"}, []string{"Deployment: paris (2) StopsFirst"}},
		"claims that stay": {
			placed("StatefulSet", "db", 1, "", withClaims), []string{"StatefulSet: ohio (1) ScaledDown"}, []string{"StatefulSet: ohio (1), paris (1)"},
		},
		"never twice": {
			mounting("emptyDir: {}", parisFirst, "failover: {cluster: {purgeMode: Directly}}"),
			[]string{"Deployment: ohio (2) StopsFirst"}, []string{"Deployment: paris (2) StopsFirst"},
		},
		"with what it needs": {
			mounting("configMap: {name: data}", parisFirst, "") + configMapIn(parisFirst),
			[]string{"ConfigMap: ohio", "Deployment: ohio (2)"}, []string{"ConfigMap: paris", "Deployment: paris (2) StopsFirst"},
		},
		"to a smaller standby": {
			placed("Deployment", "web", 2, parisFirst, "") + replicasInOhio(1),
			[]string{"Deployment: ohio (2) ScaledDown"}, []string{"Deployment: paris (2) StopsFirst"},
		},
		"though it tolerates the cordon": {
			placed("Deployment", "web", 4, byRoom+", clusterTolerations: [{operator: Exists}]", ""),
			[]string{"Deployment: ohio (4) MayReturn"}, []string{"Deployment: ohio (2), paris (2) StopsFirst"},
		},
		"with a dependency that a policy keeps there": {
			mounting("configMap: {name: data}", parisFirst, "propagateDeps: true") + configMapIn(onlyParis),
			[]string{"ConfigMap: ohio, paris", "Deployment: ohio (2)"}, []string{"ConfigMap: paris", "Deployment: paris (2) StopsFirst"},
		},
		"without what is everywhere": {
			mounting("configMap: {name: data}", parisFirst, "") + configMapIn(""),
			[]string{"Deployment: ohio (2)"}, []string{"Deployment: paris (2) StopsFirst"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, plan := NewWithT(t), planOf(t, twoRegions+c.files, "drain paris")
			g.Expect(append(plan.Forward.Stuck, plan.Back.Stuck...)).To(BeEmpty())
			g.Expect(movesOf(plan.Forward)).To(Equal(c.forward))
			g.Expect(movesOf(plan.Back)).To(Equal(c.back))
			g.Expect(plan.Verdict).To(Equal(prism.VerdictPass))
		})
	}
}

func TestADrainLeavesAloneWhatItWouldHarm(t *testing.T) {
	job := "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: c}]}}}}\n" +
		policy("once", selecting("batch/v1", "Job")+"\n  placement: {"+parisFirst+"}")
	failsInOhio := `---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: bad}, spec: {overrideRules: [
  {targetCluster: {clusterNames: [ohio]}, overriders: {plaintext: [{path: /spec/absent/x, operator: replace, value: 1}]}}]}}
`
	for cause, files := range map[string]string{
		"No other cluster would take it":       placed("Deployment", "web", 2, onlyParis, ""),
		"are not enough":                       withReal(14, byRoom, "{name: paris, replicas: 14}", ""),
		"without its data":                     placed("StatefulSet", "db", 2, evenly, withClaims),
		"retention policy says Delete":         placed("StatefulSet", "db", 2, "", withClaims+" persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete},"),
		"without its data, as":                 mounting("persistentVolumeClaim: {claimName: data}", parisFirst, "propagateDeps: true") + aClaim,
		"which Karmada does not send":          mounting("configMap: {name: data}", parisFirst, "") + configMapIn(onlyParis),
		"tolerates the cordon":                 placed("Deployment", "web", 2, "clusterTolerations: [{operator: Exists}]", ""),
		"less than spreadConstraint.MinGroups": placed("Deployment", "web", 2, "spreadConstraints: [{spreadByField: cluster, minGroups: 2, maxGroups: 2}]", ""),
		"sets its replicas to 0":               placed("Deployment", "web", 2, parisFirst, "") + replicasInOhio(0),
		"in ohio without its data": mounting("persistentVolumeClaim: {claimName: data}", parisFirst, "") + aClaim +
			policy("data", selecting("v1", "PersistentVolumeClaim")+"\n  placement: {}"),
		"only copy that is known to work":     mounting("emptyDir: {}", "", "suspension: {dispatchingOnClusters: {clusterNames: [ohio]}}"),
		"It is Failed":                        placed("Deployment", "web", 2, "", "") + failsInOhio,
		"starts again":                        job,
		"OverrideFailed":                      placed("Deployment", "web", 2, parisFirst, "") + failsInOhio,
		"its Work would be Suspended":         mounting("emptyDir: {}", parisFirst, "suspension: {dispatchingOnClusters: {clusterNames: [ohio]}}"),
		"preserveResourcesOnDeletion":         mounting("emptyDir: {}", parisFirst, "preserveResourcesOnDeletion: true"),
		"Deployment default/web would suffer": mounting("configMap: {name: data}", onlyParis, "") + configMapIn(parisFirst),
	} {
		t.Run(cause, func(t *testing.T) {
			g, plan := NewWithT(t), planOf(t, twoRegions+files, "drain paris")
			g.Expect(plan.Forward.Stuck).To(ContainElement(HaveField("Message", ContainSubstring(cause))))
			g.Expect(plan.Forward.Moves).To(BeEmpty())
			g.Expect(plan.Forward.Steps).To(ConsistOf(HaveField("Title", HavePrefix("Cordon"))))
			g.Expect(plan.Verdict).To(Equal(prism.VerdictFail))
		})
	}
}

func TestADrainFailsIfWhatMovesDoesNotFit(t *testing.T) {
	NewWithT(t).Expect(run(t, twoRegions+placed("Deployment", "web", 12, evenly, ""), "plan drain paris --offline -f -")).
		To(exits(1, "DoesNotFit", "All pods in ohio would request 12 of cpu, and there is 10"))
}

func TestAnOlderKarmadaIsToldToGoBackToATerm(t *testing.T) {
	back := planOf(t, twoRegions+placed("Deployment", "web", 2, parisFirst, ""), "drain paris --karmada-version=v1.18").Back
	g := NewWithT(t)
	g.Expect(movesOf(back)).To(Equal([]string{"Deployment: paris (2) StopsFirst"}))
	g.Expect(back.Steps[2].Commands[0].Args).To(ContainElements("--subresource=status", ContainSubstring(`"value":"home"`)))
}

func TestARebalanceListsWhatDidNotReturn(t *testing.T) {
	g := NewWithT(t)
	away := twoRegions + withReal(6, evenly, "{name: ohio, replicas: 6}", "") + placed("Deployment", "other", 4, byRoom, "")
	g.Expect(run(t, away, "check --offline -f -")).To(exits(0, "Info NotReturned", "Deployment default/web has no replica in paris"))
	plan := planOf(t, away, "rebalance")
	g.Expect(movesOf(plan.Forward)).To(Equal([]string{"Deployment: ohio (3), paris (3) StopsFirst"}))
	g.Expect(plan.Forward.Steps[0].Commands[0].Input).To(And(holds("WorkloadRebalancer", "name: web"), Not(ContainSubstring("other"))))
	g.Expect(movesOf(plan.Back)).To(Equal([]string{"Deployment: ohio (6) StopsFirst"}))
	g.Expect(planOf(t, away, "rebalance deploy/other").Forward).To(Equal(prism.PlanPhase{Summary: "0 moves"}))
	g.Expect(planOf(t, away, "rebalance -n elsewhere").Forward).To(Equal(prism.PlanPhase{Summary: "0 moves"}))
}

func TestAPreviewShowsWhatARebalancerMoves(t *testing.T) {
	const rebalancer = `{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: back},
  spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]}}`
	away := twoRegions + withReal(6, evenly, "{name: ohio, replicas: 6}", "")
	inRepository(t, map[string]string{"away.yaml": away, "has-run.yaml": away + "---\n" + rebalancer})
	g := NewWithT(t)
	g.Expect(run(t, rebalancer, "diff --base away.yaml -f -")).To(exits(1, "scales down in ohio, from 6 to 3"))
	g.Expect(run(t, rebalancer, "diff --base has-run.yaml -f -").Out).NotTo(ContainSubstring("scales down"))
}

func TestAPlanIsSavedOnceAndLeadsToItsOwnControlPlane(t *testing.T) {
	inRepository(t, nil)
	g, line := NewWithT(t), "plan drain member2 --offline -f EXAMPLES --output-dir out --context=it's"
	g.Expect(run(t, "", line)).To(exits(0, "sh out/forward.sh", "sh out/back.sh"))
	script, err := os.ReadFile("out/back.sh")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.Count(string(script), `'--context=it'"'"'s'`)).To(Equal(strings.Count(string(script), "kubectl ")))
	g.Expect(run(t, "", line)).To(fails("has a plan already"))
}

func TestAPlanSaysWhatItCannotPlan(t *testing.T) {
	g := NewWithT(t)
	for line, cause := range map[string]string{
		"plan drain":                            "name one cluster",
		"plan drain membr2":                     "did you mean member2?",
		"plan rebalance pp/storefront":          "is a policy",
		"plan rebalance deploy/absent":          "was not found",
		"plan rebalance cm/storefront-settings": "no policy places",
	} {
		g.Expect(run(t, "", line+" --offline -f EXAMPLES")).To(fails(cause), line)
	}
	g.Expect(run(t, "", "plan")).To(fails("say what to plan"))
}

func TestAPlanCannotTellIfAQuotaMayBeEnforced(t *testing.T) {
	files := twoRegions + sizedCluster("tokyo", "jp", 10) + placed("Deployment", "web", 2, parisThenTwo, "") + cpuQuota("3")
	g := NewWithT(t)
	g.Expect(planOf(t, files, "drain paris").Verdict).To(Equal(prism.VerdictUnknown))
	g.Expect(planOf(t, files, "drain paris --feature-gates=FederatedQuotaEnforcement=false").Verdict).To(Equal(prism.VerdictPass))
}
