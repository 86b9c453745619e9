package advice_test

import (
	"testing"

	. "github.com/onsi/gomega"
)

func ignoring(name, reasons string) string {
	return name + `, annotations: {karmada-prism.io/ignore: "` + reasons + `"}`
}

const badPath = "plaintext: [{operator: replace, path: /spec/absent/field, value: 1}]"

func TestASilencedFindingIsCountedAndFailsNothing(t *testing.T) {
	g := NewWithT(t)
	s := scene{documents: all(web, policy("p", everywhere, deployments),
		override(ignoring("bad", "NearMiss, OverrideFailed"), badPath, deployments))}
	out, code := s.run(t, "check --fail-on info")
	g.Expect(out).To(Equal("No findings in 1 object and 2 policies; 1 ignored.\n"))
	g.Expect(code).To(BeZero())
	out, _ = s.run(t, "explain deploy/web")
	g.Expect(out).To(ContainSubstring("Error OverrideFailed (ignored)"))
}

func TestOnlyTheObjectAtFaultSilencesAFinding(t *testing.T) {
	held := policy("p", everywhere, deployments)
	checkScenes(t, map[string]scene{
		"another object": {
			documents: all(workload("Deployment", ignoring("web", "OverrideFailed"), ""), held, override("bad", badPath, deployments)),
			want:      all("Error OverrideFailed OverridePolicy/bad"),
		},
		"an unknown reason": {
			documents: all(workload("Deployment", ignoring("web", "NearMiss,ReplicaReset"), ""),
				policy(ignoring("p", "*"), everywhere, deployments)),
			want: all("Warning IgnoreInvalid Deployment/web|ReplicaReset in|Did you mean ReplicasReset?",
				"Warning IgnoreInvalid PropagationPolicy/p|Entry 1 in"),
		},
		"a Secret's annotation is not quoted": {
			documents: all(object("v1", "Secret", ignoring("s", "hush"), "")),
			want:      all("Warning IgnoreInvalid Secret/s|Entry 1 in"),
		},
	})
}

func TestOneBadPathIsOneErrorAtItsOverride(t *testing.T) {
	g := NewWithT(t)
	s := scene{documents: all(web, workload("Deployment", "api", ""), policy("p", everywhere, deployments),
		override("a", "labelsOverrider: [{operator: add, value: {a: b}}]", deployments),
		override("bad", badPath, deployments),
		override("z", "labelsOverrider: [{operator: add, value: {c: d}}]", deployments))}
	g.Expect(s.report(t).Findings).To(ConsistOf(And(
		HaveField("Reason", "OverrideFailed"), HaveField("Resource.Name", "bad"), HaveField("Source", HavePrefix("<stdin>:")),
		HaveField("Details.Field", "spec.overrideRules[0]"), HaveField("Details.Related", HaveLen(2)))))
	for _, innocent := range all("a", "z") {
		out, _ := s.run(t, "explain overridepolicy/"+innocent)
		g.Expect(out).NotTo(ContainSubstring("ObjectsFailing"))
	}
}
