package advice_test

import (
	"fmt"
	"testing"
)

func patch(name, operator, path, value string) string {
	return override(name, fmt.Sprintf("plaintext: [{operator: %s, path: %s, value: %s}]", operator, path, value), deployments)
}

// overridden is web in both clusters, with these overrides.
func overridden(overrides ...string) []string {
	return append(overrides, workload("Deployment", "web, labels: {team: a}", ""), policy("p", everywhere, deployments))
}

func TestOverridesThatDoMoreOrLessThanTheySeemTo(t *testing.T) {
	const main = "/spec/template/spec/containers/0"
	image := func(operator string) string {
		return override("o", "imageOverrider: [{component: Registry, operator: "+operator+", value: mirror.example}]", deployments)
	}
	checkScenes(t, map[string]scene{
		"add at a map": {
			documents: overridden(patch("o", "add", "/metadata/labels", "{zone: a}")),
			want:      all("Warning OverrideDropsFields OverridePolicy/o|/metadata/labels/team"),
		},
		"add at a list": {
			documents: overridden(patch("o", "add", main+"/env", "[{name: B, value: b}]")), want: all("Warning OverrideDropsFields OverridePolicy/o"),
		},
		"add at a key":     {documents: overridden(patch("o", "add", "/metadata/labels/zone", "a"))},
		"replace at a map": {documents: overridden(patch("o", "replace", "/metadata/labels", "{zone: a}"))},
		"a registry":       {documents: overridden(image("replace"))},
		"a registry glued": {documents: overridden(image("add")), want: all("Warning OverrideAppends OverridePolicy/o|Write replace")},
		"an init container": {
			documents: all(workload("Deployment", "web", "initContainers: [{name: init, image: registry.example/init:1}]"),
				policy("p", everywhere, deployments), image("replace")),
			want: all("Warning OverrideIncomplete OverridePolicy/o|/spec/template/spec/initContainers/0/image"),
		},
		"replace of an absent label": {
			documents: overridden(override("o", "labelsOverrider: [{operator: replace, value: {zone: a}}]", deployments)),
			want:      all("Info OverrideHasNoEffect OverridePolicy/o|Write add"),
		},
		"one bad path among innocent overrides": {
			documents: overridden(patch("bad", "replace", "/spec/nothing/here", "1"), image("replace")),
			want:      all("Error OverrideFailed OverridePolicy/bad"),
		},
	})
}

func TestTwoWritersOfOneField(t *testing.T) {
	const field = "/spec/minReadySeconds"
	rule := func(target, value string) string {
		return fmt.Sprintf("{%s overriders: {plaintext: [{operator: add, path: %s, value: %s}]}}", target, field, value)
	}
	general, exception := rule("", "1"), rule("targetCluster: {clusterNames: [north]},", "2")
	checkScenes(t, map[string]scene{
		"two policies": {
			documents: overridden(patch("a", "add", field, "1"), patch("b", "add", field, "2")),
			want:      all("Warning OverrideConflict OverridePolicy/b|OverridePolicy default/a|" + field),
		},
		"an exception": {documents: overridden(overrideRules("o", general+", "+exception, deployments))},
		"an exception before the general": {
			documents: overridden(overrideRules("o", exception+", "+general, deployments)),
			want:      all("Warning OverrideConflict OverridePolicy/o|in north|general rule first"),
		},
		"the scheduler and an override": {
			documents: all(web, policy("p", divided, deployments), patch("o", "replace", "/spec/replicas", "9")),
			want:      all("Warning ReplicasOverridden OverridePolicy/o"),
		},
	})
}

func TestManifestsThatNoMemberTakes(t *testing.T) {
	const invalid, pod = "Error ManifestInvalid OverridePolicy/o|", "/spec/template/spec"
	checkScenes(t, map[string]scene{
		"a number as an env value": {documents: overridden(patch("o", "replace", pod+"/containers/0/env/0/value", "8080")), want: all(invalid + "string")},
		"a mistyped field":         {documents: overridden(patch("o", "add", pod+"/nodeSelecter", "{a: b}")), want: all(invalid + "nodeSelecter")},
		"a mount without a volume": {
			documents: overridden(patch("o", "add", pod+"/containers/0/volumeMounts", "[{name: v, mountPath: /v}]")), want: all(invalid + "volume"),
		},
		"pods outside the selector": {
			documents: overridden(patch("o", "replace", "/spec/template/metadata/labels/app", "other")), want: all(invalid + "selector"),
		},
		"a right field": {documents: overridden(patch("o", "add", pod+"/nodeSelector", "{a: b}"))},
	})
}
