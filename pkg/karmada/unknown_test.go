package karmada_test

import (
	"testing"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/karmada"
)

const laterCRD = `{"spec": {"versions": [{"storage": true, "schema": {"openAPIV3Schema": {"properties": {"spec": {"properties": {
	"pace": {"default": "Normal"}, "verify": {"default": true},
	"stages": {"properties": {"pause": {"default": 30}}},
	"resourceSelectors": {"items": {"properties": {"scope": {"default": "Own"}}}}}}}}}}]}}`

func TestOnlyAnUnknownFieldThatAsksForSomethingIsInUse(t *testing.T) {
	for spec, want := range map[string][]string{
		`{"priority": 1, "placement": {"clusterAffinities": [{"affinityName": "a", "clusterNames": ["x"]}]}}`:  nil,
		`{"resourceSelectors": [{"labelSelector": {"matchLabels": {"any": "key"}}}]}`:                          nil,
		`{"failover": {"application": {"purgeMode": "Graciously"}}}`:                                           nil,
		`{"pace": "Normal", "verify": true, "stages": {"pause": 30}, "resourceSelectors": [{"scope": "Own"}]}`: nil,
		`{"a": false, "b": "", "c": 0, "d": [], "e": null, "f": {"g": {}}}`:                                    nil,

		`{"pace": "Slow", "verify": false}`:                    {"spec.pace", "spec.verify"},
		`{"stages": {"pause": 30, "order": ["a"]}}`:            {"spec.stages"},
		`{"resourceSelectors": [{}, {"scope": "All"}]}`:        {"spec.resourceSelectors[1].scope"},
		`{"placement": {"clusterAffinities": [{"tier": 2}]}}`:  {"spec.placement.clusterAffinities[0].tier"},
		`{"activationPreference": "Staged", "preemption": ""}`: {"spec.activationPreference"},
	} {
		var used []string
		for _, field := range karmada.UnknownFields[policyv1alpha1.PropagationSpec](spec) {
			if field.InUse([]byte(laterCRD)) {
				used = append(used, field.String())
			}
		}
		NewWithT(t).Expect(used).To(Equal(want), spec)
	}
}

func TestAManifestOrAnOverridesValueMayHoldAnything(t *testing.T) {
	g := NewWithT(t)
	g.Expect(karmada.UnknownFields[workv1alpha1.WorkSpec](`{"workload": {"manifests": [{"kind": "X", "spec": {"a": 1}}]}}`)).To(BeEmpty())
	g.Expect(karmada.UnknownFields[policyv1alpha1.OverrideSpec](
		`{"overrideRules": [{"overriders": {"plaintext": [{"operator": "add", "value": {"a": 1}}]}}]}`)).To(BeEmpty())
}
