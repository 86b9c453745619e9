package advice_test

import (
	"strings"
	"testing"
)

func TestRebalancerFaultsGoWithTheirFix(t *testing.T) {
	const missing = "Warning TargetMissing WorkloadRebalancer/again|"
	naming := func(old, mistake string) []string {
		return all(web, webInNorth, rebalancing(strings.Replace(webReference, old, mistake, 1), ""))
	}
	checkKindFaults(t, map[string]kindFault{
		"another kind": {
			documents: naming("Deployment", "StatefulSet"), want: missing + "There is a Deployment",
			edit: all("StatefulSet", "Deployment"),
		},
		"another namespace": {documents: naming("default", "shop"), want: missing + "namespace",
			edit: all("shop", "default")},
		"a slip": {documents: naming("web", "wbe"), want: missing + "nearest name is web",
			edit: all("wbe", "web")},
		"no namespace": {
			documents: naming("default", `""`), want: missing + "has no namespace",
			edit: all(`namespace: ""`, "namespace: default"),
		},
		"no binding": {documents: all(web, rebalancing(webReference, "")), want: missing + "Select it with a policy",
			add: all(webInNorth)},
		"it ran too early": {
			documents: all(web, webInNorth,
				strings.Replace(ranWith("Failed"), "spec: {", "spec: {ttlSecondsAfterFinished: 9, ", 1)),
			want: missing + "when it ran|create it anew", edit: all("result: Failed", `result: ""`),
		},
		"it has run": {
			documents: all(web, webInNorth, ranWith("Successful")),
			edit:      all("spec: {workloads", "spec: {ttlSecondsAfterFinished: 9, workloads"),
			want:      "Info RebalancerHasRun WorkloadRebalancer/again|it runs once|ttlSecondsAfterFinished",
		},
	})
}
