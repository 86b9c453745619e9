package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// withSuite makes a copy of the examples the working folder, with this suite beside them.
func withSuite(t *testing.T, suite string) {
	t.Chdir(t.TempDir())
	g := NewWithT(t)
	g.Expect(os.CopyFS("manifests", os.DirFS(examples))).To(Succeed())
	g.Expect(os.WriteFile("prism-test.yaml", []byte(suite), 0o600)).To(Succeed())
}

const storefrontSuite = `tests:
- name: shop
  files: [manifests]
  namespace: shop
  expect:
  - object: deploy/storefront
    state: Propagated
    policy: pp/storefront
    clusters: [member2, member1]
    replicas: {member1: 4, member2: 2}
    findings: []
    fields:
    - {cluster: member1, path: spec.replicas, value: 4}
    - {path: spec.paused, absent: true}
`

func TestASuitePassesOnlyIfEachExpectationIsMet(t *testing.T) {
	withSuite(t, storefrontSuite)
	NewWithT(t).Expect(run(t, "", "test")).To(exits(0, "✓ prism-test.yaml: shop", "1 passed, 0 failed"))
	for _, c := range [][3]string{
		{"state: Propagated", "state: Stale", "its state is Propagated, want Stale"},
		{"pp/storefront", "pp/all-deployments", "its policy is PropagationPolicy shop/storefront"},
		{"[member2, member1]", "[member1]", "it goes to [member1 member2], want [member1]"},
		{"member2: 2", "member2: 3", "its replicas in member2 are 2, want 3"},
		{"member2: 2", "membr2: 0", `no cluster named "membr2"`},
		{"findings: []", "findings: [NearMiss]", "its findings are [], want [NearMiss]"},
		{"value: 4", `value: "4"`, `spec.replicas in member1 is 4, want "4"`},
		{"spec.paused", "spec.replicas", "spec.replicas in member2 is 2, want absent"},
		{"deploy/storefront", "deploy/storefrnt", "did you mean storefront?"},
	} {
		t.Run(c[1], func(t *testing.T) {
			withSuite(t, strings.Replace(storefrontSuite, c[0], c[1], 1))
			NewWithT(t).Expect(run(t, "", "test")).To(exits(1, c[2], "0 passed, 1 failed"))
		})
	}
}

func TestASuiteThatCouldNotFailIsRefused(t *testing.T) {
	for suite, want := range map[string]string{
		"":                              "it has no tests",
		"tests: []":                     "it has no tests",
		"tests: [{files: [manifests]}]": "it expects nothing",
		"tests: [{failOn: error}]":      "it has no input",
		"tests: [{files: [manifests], expect: [{object: deploy/storefront}]}]":               "expects nothing of its object",
		"tests: [{files: [manifests], expect: [{object: deploy/storefront, clsuters: []}]}]": "line 1: unknown key clsuters",
		"tests: [{files: [manifests], golden: ../elsewhere.golden}]":                         "in or below this folder",
		"tests: [{files: [absent], failOn: error}]":                                          "absent",
	} {
		t.Run(want, func(t *testing.T) {
			withSuite(t, suite)
			NewWithT(t).Expect(run(t, "", "test")).To(fails(want))
		})
	}
	NewWithT(t).Expect(run(t, "", "test EXAMPLES/..  "+t.TempDir())).To(fails("there is no prism-test.yaml"))
}

func TestGoldenManifests(t *testing.T) {
	g := NewWithT(t)
	withSuite(t, "tests: [{files: [manifests], golden: all.golden}]")
	g.Expect(run(t, "", "test")).To(exits(1, "write it with --update"))
	g.Expect(run(t, "", "test --update")).To(exits(0))
	g.Expect(run(t, "", "test")).To(exits(0, "1 passed"))
	g.Expect(os.WriteFile(filepath.Join("manifests", "more.yaml"), []byte(`{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy,
  metadata: {name: more, namespace: shop}, spec: {overrideRules: [{overriders: {labelsOverrider: [{operator: add, value: {new: label}}]}}]}}`),
		0o600)).To(Succeed())
	g.Expect(run(t, "", "test")).To(exits(1, "differ from all.golden", "+    new: label"))
}
