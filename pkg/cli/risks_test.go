package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestRisksThatLieInAManifest(t *testing.T) {
	claims := func(retention string) string {
		return "volumeClaimTemplates: [{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: {" + retention + "},"
	}
	database := func(replicas int, placement, retention string) string {
		return twoRegions + placed("StatefulSet", "db", replicas, placement, claims(retention))
	}
	writing := func(path string) string {
		return `---
{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {name: o}, spec: {
  resourceSelectors: [{apiVersion: apps/v1, kind: StatefulSet}],
  overrideRules: [{overriders: {plaintext: [{path: ` + path + `, operator: add, value: other}]}}]}}`
	}
	for name, c := range map[string]struct {
		base, change, risk string
		code               int
	}{
		"claims go with it":        {database(2, "", "whenDeleted: Delete"), database(2, onlyParis, "whenDeleted: Delete"), "DeletesData", 1},
		"claims stay":              {database(2, "", "whenScaled: Delete"), database(2, onlyParis, "whenScaled: Delete"), "DeletesData", 0},
		"claims go with a replica": {database(2, "", "whenScaled: Delete"), database(1, "", "whenScaled: Delete"), "DeletesData", 1},
		"an immutable field":       {database(2, "", ""), writing("/spec/serviceName"), "Refused", 1},
		"a field that may change":  {database(2, "", ""), writing("/metadata/generateName"), "any", 0},
		"a field of its pods":      {database(2, "", ""), writing("/spec/template/spec/hostname"), "Restarts", 1},
		"that, with no pods": {
			database(2, "", ""), database(0, "", "") + writing("/spec/template/spec/hostname"), "Restarts", 0,
		},
		"that, on deletion": {
			twoRegions + placed("StatefulSet", "db", 2, "", "updateStrategy: {type: OnDelete},"), writing("/spec/template/spec/hostname"), "any", 0,
		},
		"an override that renames": {database(2, "", ""), writing("/metadata/name"), "Renamed", 1},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, map[string]string{"base.yaml": c.base})
			NewWithT(t).Expect(run(t, c.change, "diff --base base.yaml -f - --fail-on "+c.risk)).To(exits(c.code, "affected"))
		})
	}
}
