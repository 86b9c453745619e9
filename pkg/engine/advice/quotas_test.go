package advice_test

import (
	"strings"
	"testing"
)

const enforcing = "--feature-gates=FederatedQuotaEnforcement=true"

func limiting(spec string) string {
	return object("policy.karmada.io/v1alpha1", "FederatedResourceQuota", "cap", "spec: {"+spec+"}")
}

// requesting is web, whose four replicas ask for one CPU each.
var requesting = strings.Replace(web, "args:", `resources: {requests: {cpu: "1"}}, args:`, 1)

func TestQuotaFaultsGoWithTheirFix(t *testing.T) {
	const on = " FederatedResourceQuota/cap|"
	under := func(spec string) []string { return all(requesting, webInNorth, limiting(spec)) }
	checkKindFaults(t, map[string]kindFault{
		"keys that are never counted": {
			documents: under(`overall: {requests.cpu: "9", limits.cpu: "9"}`), flags: enforcing,
			want: "Warning QuotaNotCounted" + on + "limits.cpu, requests.cpu|Write cpu for requests.cpu",
			edit: all(`requests.cpu: "9", limits.cpu: "9"`, `cpu: "9"`),
		},
		"a count of objects": {
			documents: under(`overall: {pods: "9"}`), want: "Warning QuotaNotCounted" + on + "pods|staticAssignments",
			edit: all(`{pods: "9"}`, `{pods: "9"}, staticAssignments: [{clusterName: north, hard: {pods: "9"}}]`),
		},
		"the gate is off": {
			documents: under(`overall: {cpu: "9"}`), flags: "--feature-gates=FederatedQuotaEnforcement=false",
			want: "Warning SettingIgnored" + on + "karmada-webhook|" + enforcing, edit: all("=false", "=true"),
		},
		"an unknown cluster": {
			documents: under(`overall: {cpu: "9"}, staticAssignments: [{clusterName: nroth, hard: {cpu: "9"}}]`),
			want:      "Warning ClusterUnknown" + on + "staticAssignments[0].clusterName|north",
			edit:      all("nroth", "north"),
		},
		"exceeded, with the gate unknown": {
			documents: under(`overall: {cpu: "3"}, staticAssignments: [{clusterName: north, hard: {cpu: "3"}}]`),
			flags:     "--feature-gates=Failover=false", edit: all("Failover", "FederatedQuotaEnforcement"),
			want: "Info QuotaMayRefuse" + on + "FederatedQuotaEnforcement=true or false",
		},
	})
}

func TestAVastQuotaRefusesNothing(t *testing.T) {
	checkScenes(t, map[string]scene{
		"cpu": {documents: all(requesting, webInNorth, limiting("overall: {cpu: 1E}")), flags: enforcing},
	})
}
