package parity_test

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/test/parity/world"
)

func step(verb world.Verb, apiVersion, kind, name, fields string) world.Step {
	s := world.Step{Verb: verb, APIVersion: apiVersion, Kind: kind, Namespace: "one", Name: name, Body: fields}
	if kind == karmada.KindCluster {
		s.Namespace = ""
	}
	if verb == world.Create {
		fields = fmt.Sprintf("apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s}, %s", apiVersion, kind, s.Namespace, name, fields)
	}
	if verb != world.Cascade {
		body, err := yaml.YAMLToJSON([]byte("{" + fields + "}"))
		if err != nil {
			panic(err)
		}
		s.Body = string(body)
	}
	return s
}

// rareWorlds reach what the seeded worlds seldom do.
func rareWorlds() []world.World {
	policy := func(verb world.Verb, name, spec string) world.Step {
		return step(verb, "policy.karmada.io/v1alpha1", karmada.KindPropagationPolicy, name, "spec: {"+spec+"}")
	}
	web := func(verb world.Verb, settings string) world.Step {
		return step(verb, "apps/v1", "Deployment", "a", `spec: {replicas: 1, template: {spec: {
  containers: [{name: main, image: nginx}], volumes: [{name: v, configMap: {name: `+settings+`}}]}}}`)
	}
	const holder = `resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: a}], placement: {},
  conflictResolution: Abort, schedulerName: default-scheduler, propagateDeps: true`
	cluster := step(world.Create, "cluster.karmada.io/v1alpha1", karmada.KindCluster, "m1", `spec: {syncMode: Push},
  status: {conditions: [{type: Ready, status: "True"}], apiEnablements: [
    {groupVersion: apps/v1, resources: [{kind: Deployment, name: deployments}]},
    {groupVersion: v1, resources: [{kind: ConfigMap, name: configmaps}]}]}`)
	settings := step(world.Create, "v1", "ConfigMap", "b", "data: {}")
	gates := map[string]bool{"PropagateDeps": true, "PropagationPolicyPreemption": true}
	starting := func(history ...world.Step) world.World {
		initial := []world.Step{cluster, settings, policy(world.Create, "p1", holder), web(world.Create, "a")}
		return world.World{Gates: gates, Initial: initial, History: history}
	}
	lazy := policy(world.Patch, "p1", "activationPreference: Lazy")
	return []world.World{
		// A policy is no longer Lazy.
		{Gates: gates, Initial: []world.Step{cluster, web(world.Create, "a")}, History: []world.Step{
			policy(world.Create, "p1", holder+", activationPreference: Lazy"), policy(world.Patch, "p1", "activationPreference: null"),
		}},
		// A frozen parent is rendered again.
		starting(policy(world.Patch, "p1", "dependentOverrides: [absent]"), web(world.Patch, "b"),
			step(world.Create, "policy.karmada.io/v1alpha1", karmada.KindOverridePolicy, "p1",
				"spec: {overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {a: b}}]}}]}")),
		// A preemptor waits for its overrides.
		starting(policy(world.Create, "p2", holder+", priority: 9, preemption: Always, dependentOverrides: [absent]")),
		// An object under a Lazy policy is orphaned and made again.
		starting(lazy, step(world.Cascade, "apps/v1", "Deployment", "a", "orphan"), web(world.Create, "a")),
	}
}
