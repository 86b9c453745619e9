package advice_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTaintPolicyFaultsGoWithTheirFix(t *testing.T) {
	const on, sound = " ClusterTaintPolicy/down|", whenDown + ", " + untilUp
	with := func(spec string) []string { return all(tainting("down", "NoSchedule", spec)) }
	checkKindFaults(t, map[string]kindFault{
		"the gate is off": {
			documents: with(sound), flags: "--feature-gates=Failover=false",
			want: "Warning SettingIgnored" + on + failoverOn, edit: all("=false", "=true"),
		},
		"eviction is off": {
			documents: all(tainting("down", "NoExecute", sound)),
			flags:     failoverOn + " --enable-no-execute-taint-eviction=false",
			want:      "Warning SettingIgnored" + on + "--enable-no-execute-taint-eviction", edit: all("=false", "=true"),
		},
		"no cluster": {
			documents: with(sound + ", targetClusters: {labelSelector: {matchLabels: {env: live}}}"), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "targetClusters", edit: all("live", "prod"),
		},
		"an unknown cluster": {
			documents: with(sound + ", targetClusters: {clusterNames: [nroth]}"), flags: failoverOn,
			want: "Warning ClusterUnknown" + on + "north", edit: all("nroth", "north"),
		},
		"no conditions": {
			documents: with("addOnConditions: []"), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "has no addOnConditions", edit: all("addOnConditions: []", sound),
		},
		"removed as it is added": {
			documents: with(whenDown + `, removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["False", Unknown]}]`),
			flags:     failoverOn, want: "Warning TaintNeverAdded" + on + "opposite",
			edit: all(`"False", Unknown`, `"True"`),
		},
		"a mistyped condition": {
			documents: with(strings.Replace(sound, "Ready", "ready", 1)), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "Write Ready", edit: all("ready", "Ready"),
		},
		"an unknown operator": {
			documents: with(strings.Replace(sound, "NotIn", "NotEquals", 1)), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "addOnConditions[0].operator|In or NotIn",
			edit: all("NotEquals", "NotIn"),
		},
		"a status in lower case": {
			documents: with(strings.Replace(sound, "True", "true", 1)), flags: failoverOn,
			want: "Warning SettingIgnored" + on + "statusValues[0]|NotIn holds even", edit: all(`"true"`, `"True"`),
		},
		"an effect that a Cluster refuses": {
			documents: all(tainting("down", "PreferNoSchedule", sound)), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "taints[0].effect|Write NoSchedule", edit: all("PreferNo", "No"),
		},
		"never removed": {
			documents: with(whenDown), flags: failoverOn,
			want: "Warning TaintNeverRemoved" + on + "removeOnConditions", edit: all(whenDown, sound),
		},
		"removed by another": {
			documents: with(whenDown), flags: failoverOn, want: "Warning TaintNeverRemoved" + on,
			add: all(tainting("up", "NoSchedule", untilUp)),
		},
	})
}

func TestAnUnknownOperatorTaintsNoCluster(t *testing.T) {
	s := scene{flags: failoverOn, documents: all(tainting("down", "NoSchedule",
		`addOnConditions: [{conditionType: Ready, operator: Equals, statusValues: ["False"]}]`))}
	NewWithT(t).Expect(s.explained(t, "clustertaintpolicy/down").Effects).To(
		ContainElement(ContainSubstring("now holds for no cluster")))
}
