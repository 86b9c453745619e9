package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFailedBuildShowsNoValue(t *testing.T) {
	const value = "hunter2"
	overlay := func(more string) tree {
		return tree{"a.yaml": shopApp + shopIn("oslo"), "kustomization.yaml": "resources: [a.yaml]\n" + more}
	}
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	rendering := func(template string) tree {
		return with(chart, tree{"chart/values.yaml": "password: " + value, "chart/templates/s.yaml": template})
	}
	for name, c := range map[string]tree{
		"an inline patch":   overlay("patches: [{patch: '{kind: Secret, stringData: {a: " + value + "}'}]"),
		"a nameless patch":  overlay("patches: [{patch: '{kind: Secret, stringData: {a: " + value + "}}'}]"),
		"a patch's file":    with(overlay("patches: [{path: p.yaml}]"), tree{"p.yaml": secret + "stringData: {a: *" + value + "}"}),
		"a text for a map":  with(overlay("patches: [{path: p.yaml}]"), tree{"p.yaml": value}),
		"a literal":         overlay("secretGenerator: [{name: db, literals: [" + value + "]}]"),
		"an env file":       with(overlay("secretGenerator: [{name: db, envs: [e]}]"), tree{"e": "a=" + value + "\xff"}),
		"a kindless object": with(overlay(""), tree{"kustomization.yaml": "resources: [a.yaml, s.yaml]", "s.yaml": "stringData: {a: " + value + "}"}),
		"a map for a key":   with(overlay(""), tree{"kustomization.yaml": "resources: [a.yaml, s.yaml]", "s.yaml": secret + "stringData: {a: {{" + value + "}}}"}),
		"a value as a file": overlay("secretGenerator: [{name: db, files: [a=" + value + "]}]"),
		"a replacement": with(overlay(""), tree{
			"s.yaml": secret + "stringData: {a: " + value + "}",
			"kustomization.yaml": "{resources: [a.yaml, s.yaml], replacements: [{source: {kind: Secret, fieldPath: stringData.a, " +
				"options: {delimiter: ':', index: 2}}, targets: [{select: {kind: Deployment}, fieldPaths: [metadata.name]}]}]}",
		}),
		"part of a value":   rendering(`{{ tpl (print "{{" .Values.password "}}") . }}`),
		"a range":           rendering("{{ range .Values.password }}{{ end }}"),
		"a chart's refusal": rendering("{{ fail .Values.password }}"),
		"tpl":               rendering(`{{ tpl (print .Values.password "{{") . }}`),
		"a values file":     with(chart, tree{"chart/values-prod.yaml": "password: *" + value}),
		"a parameter":       with(chart, tree{"a.yaml": application("shop", "name: east", "path: chart, helm: {parameters: [{name: a, value: '{x},"+value+"'}]}")}),
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, c)
			got := run(t, "", "check --repo .")
			NewWithT(t).Expect(got.Code).To(Equal(1), got.Out+got.Err)
			NewWithT(t).Expect(got.Out + got.Err).NotTo(ContainSubstring(value))
		})
	}
}

func TestABuildsFaultIsPlacedAndSaidOnce(t *testing.T) {
	remote := "resources: [../../base, 'https://git.example.invalid/web', gone.yaml]"
	for says, c := range map[string]tree{
		"base/app.yaml:6":                       {"base/app.yaml": strings.Replace(shopApp, "  replicas", "\treplicas", 1)},
		"overlays/prod/p.yaml:2":                {"overlays/prod/kustomization.yaml": "{resources: [../../base], patches: [{path: p.yaml}]}", "overlays/prod/p.yaml": "a:\n\tb: c"},
		"overlays/prod/gone.yaml: no such file": {"overlays/prod/kustomization.yaml": remote},
	} {
		t.Run(says, func(t *testing.T) {
			inRepository(t, with(overlays, c))
			NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, says, "1 error"))
		})
	}
}

func TestASuiteOutsideTheRepositoryIsNotRead(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "suite")
	NewWithT(t).Expect(os.WriteFile(outside, []byte("tests: hunter2"), 0o600)).To(Succeed())
	inRepository(t, overlays)
	NewWithT(t).Expect(os.Symlink(outside, "prism-test.yaml")).To(Succeed())
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "leads out of the repository"))
}
