package cli_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const quotaEnforced = " --feature-gates=FederatedQuotaEnforcement=true"

func cpuQuota(cpus string) string {
	return "---\n{apiVersion: policy.karmada.io/v1alpha1, kind: FederatedResourceQuota, metadata: {name: cap}, " +
		"spec: {overall: {cpu: " + cpus + "}}}\n"
}

func inParis(name string, replicas int) string {
	return placed("Deployment", name, replicas, onlyParis, "")
}

func TestAQuotaRefusesUntilItIsRaised(t *testing.T) {
	g, check := NewWithT(t), "check --offline -f -"
	tight := twoRegions + inParis("web", 3) + cpuQuota("2")
	g.Expect(run(t, tight, check+quotaEnforced)).
		To(exits(1, "QuotaExceeded", "FederatedResourceQuota default/cap refuses Deployment default/web",
			"Raise spec.overall", "1 error, 0 warnings"))
	g.Expect(run(t, twoRegions+inParis("web", 3)+cpuQuota("3"), check+quotaEnforced)).To(exits(0, "No findings"))
	g.Expect(run(t, twoRegions+inParis("web", 2)+cpuQuota("2"), check+quotaEnforced)).To(exits(0, "No findings"))
	g.Expect(run(t, tight, check+" -o json")).To(exits(1, `"verdict": "Unknown"`, "SettingUnknown"))
}

func TestAPreviewForeseesAQuotasRefusal(t *testing.T) {
	const diff = "diff --base base.yaml -f - --fail-on RemovedFromCluster"
	within := inParis("web", 2) + inParis("other", 1) + cpuQuota("3")
	heavier := strings.Replace(inParis("web", 2), `cpu: "1"`, `cpu: "2"`, 1)
	for name, c := range map[string]struct {
		base, change, flags string
		want                OmegaMatcher
		// never is what the answer must not say.
		never string
	}{
		"more replicas": {within, inParis("web", 3), quotaEnforced, exits(0, "Failed", "QuotaExceeded", "default/cap"),
			"scales up"},
		"more requests": {within, heavier, quotaEnforced, exits(0, "Failed", "QuotaExceeded", "default/cap"),
			"changed in paris"},
		"more requests, in assist": {
			within, heavier, quotaEnforced + " --reconcile=assist", exits(0, "Failed", "QuotaExceeded"),
			"changed in paris",
		},
		"a second copy": {
			within, placed("Deployment", "web", 2, "", ""), quotaEnforced, exits(0, "Failed", "QuotaExceeded"),
			"ohio  ",
		},
		"room that a deletion makes": {
			within, inParis("web", 3), quotaEnforced + " --delete deploy/other", exits(1, "scales up"), "QuotaExceeded",
		},
		"room that a later object makes": {
			within, inParis("other", 2) + inParis("web", 1), quotaEnforced, exits(0, "scales up"), "QuotaExceeded",
		},
		"a higher quota": {inParis("web", 3) + cpuQuota("2"), cpuQuota("3"), quotaEnforced, exits(0, "Propagated"),
			"Overdrawn"},
		"a lower quota": {within, cpuQuota("1"), quotaEnforced, exits(0, "QuotaOverdrawn", "Raise spec.overall"),
			"QuotaExceeded"},
		"a lower quota, and a deletion": {
			within, cpuQuota("1"), quotaEnforced + " --delete deploy/web", exits(1, "deleted from"), "QuotaOverdrawn",
		},
		"the gate is off": {within, inParis("web", 3), " --feature-gates=FederatedQuotaEnforcement=false",
			exits(0, "scales up"), "Quota"},
		"the gate is unknown": {within, inParis("web", 3), " -o json", exits(1, "refuses these if the feature gate"),
			"QuotaExceeded"},
		"that, already beyond": {inParis("web", 3) + cpuQuota("2"), inParis("web", 4), " -o json",
			exits(1, "refuses these if"), "QuotaExceeded"},
		"that, within it": {within, inParis("web", 1), "", exits(0, "scales down"), "Quota"},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, map[string]string{"base.yaml": twoRegions + c.base})
			NewWithT(t).Expect(run(t, c.change, diff+c.flags)).To(And(c.want,
				HaveField("Out", Not(ContainSubstring(c.never)))))
		})
	}
}

// parisThenTwo doubles what a Duplicated workload requests once it leaves paris.
const parisThenTwo = "clusterAffinities: [{affinityName: first, clusterNames: [paris]}, {affinityName: then, " +
	"clusterNames: [ohio, tokyo]}]"

func TestADrillStopsAFailoverThatAQuotaRefuses(t *testing.T) {
	files := twoRegions + sizedCluster("tokyo", "jp", 10) + taintPolicy + placed("Deployment", "web", 2, parisThenTwo,
		"")
	g, drill := NewWithT(t), "drill paris --offline -f -"+evictionOn+quotaEnforced
	g.Expect(run(t, files+cpuQuota("4"), drill)).To(exits(0))
	g.Expect(run(t, files+cpuQuota("3"), drill+" -o json")).To(exits(1, "Nowhere",
		"Deployment default/web by FederatedResourceQuota default/cap"))
	g.Expect(run(t, files+cpuQuota("3"), strings.TrimSuffix(drill, quotaEnforced)+" -o json")).To(exits(1,
		"refuses these if the feature gate"))
}

func TestAPlanLeavesWhatAQuotaWouldNotLetMove(t *testing.T) {
	files := twoRegions + sizedCluster("tokyo", "jp", 10) + placed("Deployment", "web", 2, parisThenTwo, "")
	g, plan := NewWithT(t), "plan drain paris --offline -f - -o json"+evictionOn+quotaEnforced
	g.Expect(run(t, files+cpuQuota("4"), plan).Out).To(And(ContainSubstring("tokyo"), Not(ContainSubstring("stuck"))))
	g.Expect(run(t, files+cpuQuota("3"), plan)).To(exits(1, `"stuck"`, `"name": "web"`, "default/cap"))
}

func TestAPreviewSaysWhatItLeavesOutOfKarmadasOwnKinds(t *testing.T) {
	const (
		rebalancer = `---
{apiVersion: apps.karmada.io/v1alpha1, kind: WorkloadRebalancer, metadata: {name: again},
  spec: {workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}]}`
		shared = "{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}, " +
			"spec: {types: [CrossCluster]}}"
	)
	g, diff := NewWithT(t), "diff --base base.yaml -f - -o json --fail-on any"
	inRepository(t, map[string]string{
		"base.yaml": twoRegions + inParis("web", 2) + rebalancer + `, status: {finishTime: "2025-01-01T00:00:00Z"}}`,
	})
	g.Expect(run(t, rebalancer+"}", diff)).To(exits(0, "runs once"))
	g.Expect(run(t, shared, diff)).To(exits(1, "It is not shown where the Services"))
	g.Expect(run(t, shared, diff+" --feature-gates=MultiClusterService=false")).To(exits(0, "SettingIgnored"))
	g.Expect(run(t, taintPolicy, diff+evictionOn)).To(exits(0, "TaintNeverRemoved"))
	g.Expect(run(t, strings.Replace(taintPolicy, "NotIn", "In", 1), diff+evictionOn)).To(exits(1,
		"These taint a cluster at once"))
}

func TestASkippedTemplateIsNoMissingTarget(t *testing.T) {
	files := map[string]string{
		"r/shared.yaml": "{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: " +
			"web}, spec: {types: [CrossCluster]}}",
	}
	g := NewWithT(t)
	inRepository(t, files)
	g.Expect(run(t, "", "check --offline -f r").Out).To(ContainSubstring("TargetMissing"))
	files["r/service.yaml"] = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\nspec:\n  ports:\n  - port: " +
		"${PORT}\n"
	inRepository(t, files)
	g.Expect(run(t, "", "check --offline -f r").Out).To(And(ContainSubstring("SettingAssumed"),
		Not(ContainSubstring("TargetMissing"))))
}

func TestAPreviewDoubtsOnlyAnEditThatMovesASharedService(t *testing.T) {
	shared := func(spec string) string {
		return "---\n{apiVersion: networking.karmada.io/v1alpha1, kind: MultiClusterService, metadata: {name: web}, " +
			"spec: {" + spec + "}}\n"
	}
	const service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}\n"
	g, diff := NewWithT(t), "diff --base base.yaml -f - -o json --fail-on any --feature-gates=MultiClusterService=true"
	inRepository(t, map[string]string{"base.yaml": twoRegions + service + shared("types: [CrossCluster]")})
	g.Expect(run(t, shared("types: [CrossCluster], ports: [{name: http, port: 80}]"), diff)).To(exits(0))
	for _, spec := range []string{"types: [LoadBalancer]", "types: [CrossCluster], consumerClusters: [{name: ohio}]"} {
		g.Expect(run(t, shared(spec), diff)).To(exits(1, "It is not shown where the Services"), spec)
	}
}
