package advice_test

import "testing"

func TestNamesThatNameNothing(t *testing.T) {
	base := all(web, policy("p", everywhere, deployments))
	const label = "overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}"
	checkScenes(t, map[string]scene{
		"in an affinity": {
			documents: all(web, policy("p", "placement: {clusterAffinity: {clusterNames: [north, suoth]}}", deployments)),
			want:      all(`Warning ClusterUnknown PropagationPolicy/p|clusterNames[1]|"suoth"|nearest name is south`),
		},
		"in an exclusion": {
			documents: all(web, policy("p", "placement: {clusterAffinity: {exclude: [nort]}}", deployments)),
			want:      all("Warning ClusterUnknown PropagationPolicy/p|will not be left out|nearest name is north"),
		},
		"in a weight": {
			documents: all(web, policy("p", weighted("north", "souht"), deployments)),
			want:      all("Warning ClusterUnknown PropagationPolicy/p|staticWeightList[1]"),
		},
		"in an override's target": {
			documents: append(all(overrideRules("o", "{"+label+"}, {targetCluster: {clusterNames: [nroth]}, "+label+"}", deployments)), base...),
			want:      all("Warning ClusterUnknown OverridePolicy/o|overrideRules[1].targetCluster"),
		},
		"a target's labels": {
			documents: append(all(overrideRules("o",
				"{"+label+"}, {targetCluster: {labelSelector: {matchLabels: {env: prd}}}, "+label+"}", deployments)), base...),
			want: all("Info NoClusterMatches OverridePolicy/o"),
		},
		"a container": {
			documents: append(all(override("o", "argsOverrider: [{containerName: mian, operator: add, value: [-x]}]", deployments)), base...),
			want:      all(`Warning ContainerUnknown OverridePolicy/o|"mian"|nearest name is main`),
		},
	})
}

func TestPoliciesThatDoNothing(t *testing.T) {
	checkScenes(t, map[string]scene{
		"an override of what goes nowhere": {
			documents: all(web, override("o", "labelsOverrider: [{operator: add, value: {a: b}}]", deployments)),
			want:      all("Info PolicyUnused OverridePolicy/o|goes to no cluster"),
		},
		"a policy that loses everything": {
			documents: all(web, policy("p", everywhere+", priority: 2", deployments), policy("q", inNorth, deployments)),
			want:      all("Info PolicyUnused PropagationPolicy/q|PropagationPolicy default/p has"),
		},
		"a kind whose CRD comes later": {
			documents: all(web, policy("p", everywhere, deployments, "example.com/v1 Queue")),
			want:      all("Info SelectorAwaitsObjects PropagationPolicy/p|no CRD"),
		},
		"slips in a kind and a group": {
			documents: all(web, policy("p", everywhere, deployments, "batch/v1 Jbo", "networking.k8s.oi/v1 Ingress")),
			want:      all("Warning SelectorMatchesNothing PropagationPolicy/p|Jbo", "Warning SelectorMatchesNothing PropagationPolicy/p|k8s.oi"),
		},
		"a standing selector": {
			documents: all(web, policy("p", everywhere, deployments, "batch/v1 Job")),
			want:      all("Info SelectorAwaitsObjects PropagationPolicy/p"),
		},
	})
}
