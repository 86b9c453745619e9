package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
)

type tree = map[string]string

// named returns the shop's Deployment or policy under another name.
func named(name, text string) string { return strings.ReplaceAll(text, "shop", name) }

func byName(name, clusters string) string {
	return policy(name, "{resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: "+name+"}], "+
		"placement: {clusterAffinity: {clusterNames: ["+clusters+"]}}}")
}

// environmentsOf returns the sources of each environment that a check finds.
func environmentsOf(t *testing.T, contents tree) map[string]string {
	t.Helper()
	inRepository(t, contents)
	got := run(t, "", "check --repo . -o json")
	var report struct {
		Environments []struct {
			Name    string
			Sources []string
		}
	}
	NewWithT(t).Expect(json.Unmarshal([]byte(got.Out), &report)).To(Succeed(), got.Err)
	found := map[string]string{}
	for _, e := range report.Environments {
		found[e.Name] = strings.Join(e.Sources, ", ")
	}
	return found
}

const chartFile = "{apiVersion: v2, name: shop, version: 1.0.0}"

var (
	overlays = tree{
		"base/kustomization.yaml":             "resources: [app.yaml, policy.yaml]",
		"base/app.yaml":                       shopApp,
		"base/policy.yaml":                    shopIn("oslo"),
		"overlays/staging/kustomization.yaml": "namespace: staging\nresources: [../../base]",
		"overlays/prod/kustomization.yaml":    "namespace: prod\nresources: [../../base]",
		"clusters/all.yaml":                   osloAndRome,
	}
	chart = tree{
		"chart/Chart.yaml":         chartFile,
		"chart/values.yaml":        "clusters: [oslo]",
		"chart/values-prod.yaml":   "clusters: [oslo, rome]",
		"chart/templates/app.yaml": shopApp,
		"chart/templates/policy.yaml": `{{- /* Where the shop runs. */ -}}
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: {{ .Release.Name }}
spec:
  {{- if .Values.priority }}
  priority: {{ .Values.priority }}
  {{- end }}
  resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
  placement:
    clusterAffinity:
      clusterNames:
        {{- range .Values.clusters }}
        - {{ . }}
        {{- end }}
`,
		"clusters/all.yaml": osloAndRome,
	}
)

func with(base, changes tree) tree {
	both := maps.Clone(base)
	maps.Copy(both, changes)
	return both
}

func TestEnvironmentsAreFound(t *testing.T) {
	mounted := shopApp + "      volumes: [{name: v, secret: {secretName: db}}]\n"
	for name, c := range map[string]struct{ files, want tree }{
		"overlays": {overlays, tree{"overlays/prod": "overlay overlays/prod", "overlays/staging": "overlay overlays/staging"}},
		"a chart":  {chart, tree{"chart": "chart chart", "chart/values-prod.yaml": "chart chart/values-prod.yaml"}},
		"an overlay on another": {
			with(overlays, tree{"overlays/eu/kustomization.yaml": "resources: [../prod]"}),
			tree{"overlays/eu": "overlay overlays/eu", "overlays/prod": "overlay overlays/prod", "overlays/staging": "overlay overlays/staging"},
		},
		"values outside the chart": {
			with(chart, tree{"envs/eu.yaml": "clusters: [rome]", "envs/common.yaml": "clusters: []", "envs/other.yaml": "image: x"}),
			tree{"chart": "chart chart", "chart/values-prod.yaml": "chart chart/values-prod.yaml", "envs/eu.yaml": "chart envs/eu.yaml"},
		},
		"a file that a template prints": {
			tree{
				"chart/Chart.yaml": chartFile, "chart/files/a.yaml": shopApp + shopIn("oslo"),
				"chart/templates/a.yaml": `{{ .Files.Get "files/a.yaml" }}`,
			},
			tree{"chart": "chart chart"},
		},
		"a test of only some objects": {
			tree{
				"a/a.yaml": shopApp, "b/a.yaml": named("till", shopApp), "policies/a.yaml": shopIn("oslo"),
				"prism-test.yaml": "tests: [{name: shop, files: [a, policies]}]",
			},
			tree{"shop": "inputs a, policies", "a": "folder a, folder b, folder policies"},
		},
		"what installs Karmada": {
			tree{
				"app/a.yaml":     shopApp + strings.Replace(shopIn("oslo"), "kind: Propagation", "kind: ClusterPropagation", 1),
				"install/a.yaml": strings.Replace(shopApp, "{name: shop}", "{name: shop, namespace: karmada-system}", 1),
			},
			tree{"app": "folder app"},
		},
		"side by side": {
			tree{
				"staging/apps/a.yaml": shopApp, "staging/policies/a.yaml": shopIn("oslo"),
				"prod/apps/a.yaml": shopApp, "prod/policies/a.yaml": shopIn("rome"), "prod/extra/a.yaml": named("till", shopApp),
			},
			tree{"staging": "folder staging/apps, folder staging/policies", "prod": "folder prod/apps, folder prod/extra, folder prod/policies"},
		},
		"one folder of policies for all": {
			tree{"apps/staging/a.yaml": shopApp, "apps/prod/a.yaml": shopApp, "policies/a.yaml": shopIn("oslo")},
			tree{"apps/staging": "folder apps/staging, folder policies", "apps/prod": "folder apps/prod, folder policies"},
		},
		"examples that are each whole": {
			tree{"examples/a/all.yaml": shopApp + shopIn("oslo"), "examples/b/all.yaml": named("till", shopApp+shopIn("rome"))},
			tree{"examples/a": "folder examples/a", "examples/b": "folder examples/b"},
		},
		"examples in one folder": {
			tree{"a.yaml": shopApp + shopIn("oslo"), "b.yaml": shopApp + shopIn("rome")},
			tree{"a.yaml": "file a.yaml", "b.yaml": "file b.yaml"},
		},
		"examples and tests beside what is deployed": {
			tree{
				"app/a.yaml": shopApp, "policies/a.yaml": shopIn("oslo"),
				"examples/a.yaml": named("till", shopApp), "test/e2e/a.yaml": named("probe", shopApp),
			},
			tree{"policies": "folder app, folder policies"},
		},
		"an example of a policy for what is deployed": {
			tree{"app/a.yaml": shopApp, "examples/a.yaml": shopIn("oslo")}, tree{".": "folder app, folder examples"},
		},
		"a dependency elsewhere": {
			tree{"app/a.yaml": mounted + shopPolicy("propagateDeps: true"), "secrets/db.yaml": secret},
			tree{".": "folder app, folder secrets"},
		},
		"a test's inputs": {
			with(chart, tree{"prism-test.yaml": "tests: [{name: live, files: [clusters], charts: [{path: chart, values: [chart/values-prod.yaml]}]}]"}),
			tree{"live": "chart chart/values-prod.yaml, inputs clusters"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(environmentsOf(t, c.files)).To(Equal(c.want))
		})
	}
}

func TestAHealthyRepositoryGivesNoWarning(t *testing.T) {
	for _, contents := range []tree{overlays, chart} {
		inRepository(t, contents)
		got := run(t, "", "check --repo . --fail-on info")
		NewWithT(t).Expect(got).To(And(exits(0, "No findings in 2 objects"), HaveField("Err", Not(ContainSubstring("Warning")))))
	}
}

func TestExamplesOfClustersCountIfAPolicyNamesOne(t *testing.T) {
	for _, c := range []struct {
		folder, names string
		code          int
	}{{"examples", "lima", 0}, {"examples", "lima, oslo", 1}, {"fleet", "lima", 1}} {
		inRepository(t, tree{c.folder + "/app.yaml": shopApp + shopIn(c.names), c.folder + "/clusters.yaml": osloAndRome})
		NewWithT(t).Expect(run(t, "", "check --repo . --fail-on warning")).To(exits(c.code), c.folder+" "+c.names)
	}
}

func TestEnvPicksOne(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, overlays)
	g.Expect(run(t, "", "render --repo . --env prod")).To(exits(0, "# Cluster: oslo", "namespace: prod"))
	g.Expect(run(t, "", "explain deploy/shop --repo . --env overlays/staging/")).To(exits(0, "staging/shop"))
	g.Expect(run(t, "", "drill oslo --repo . --env prod")).To(exits(1, "prod/shop"))
	g.Expect(run(t, "", "render --repo .")).To(fails("overlays/prod", "overlays/staging", "pick one with --env"))
	g.Expect(run(t, "", "check --repo . --env overlays")).To(fails("fits several"))
	g.Expect(run(t, "", "check --repo . --env qa")).To(fails(`no environment "qa"`, "overlays/prod"))
	g.Expect(run(t, "", "check --repo clusters")).To(fails("no Karmada policy in clusters"))
	g.Expect(run(t, "", "check --repo . -f base")).To(fails("does not go with -f"))
	g.Expect(run(t, "", "check --env prod")).To(fails("--env needs --repo"))
}

func TestAFaultSpoilsOnlyItsEnvironment(t *testing.T) {
	for name, c := range map[string]struct {
		change tree
		at     string
	}{
		"a build": {tree{"overlays/prod/kustomization.yaml": "resources: [../../base, gone.yaml]"}, "overlays/prod/kustomization.yaml:1"},
		"a patch": {tree{
			"overlays/prod/kustomization.yaml": "resources: [../../base]\npatches: [{path: p.yaml}]",
			"overlays/prod/p.yaml":             policy("shop", "priorty: 1"),
		}, "overlays/prod/p.yaml:6"},
	} {
		t.Run(name, func(t *testing.T) {
			inRepository(t, with(overlays, c.change))
			NewWithT(t).Expect(run(t, "", "check --repo .")).To(
				exits(1, "Error InvalidInput", c.at, "✗ overlays/prod", "✓ overlays/staging", "1 error, 0 warnings"))
		})
	}
}

func TestABrokenOverlayIsJudgedWithThePoliciesThatWouldSelectIt(t *testing.T) {
	inRepository(t, tree{
		"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": shopApp, "policies/a.yaml": byName("shop", "oslo"),
		"staging/kustomization.yaml": "resources: [../base]", "prod/kustomization.yaml": "resources: [../base, gone.yaml]",
	})
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "✗ prod", "✓ staging", "1 error, 0 warnings"))
}

func TestWhatNoPolicySelectsIsAtMostANote(t *testing.T) {
	inRepository(t, tree{
		"app/all.yaml":     shopApp + byName("shop", "oslo"),
		"app/old.yaml":     "{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: old}}",
		"lessons/one.yaml": named("lesson", shopApp), "lessons/two.yaml": named("lesson", shopApp) + "      hostname: two\n",
		"broken/kustomization.yaml": "resources: [gone.yaml]",
		"other/Chart.yaml":          chartFile, "other/templates/a.yaml": "{{ end }}",
	})
	NewWithT(t).Expect(run(t, "", "check --repo . --fail-on info")).To(And(
		exits(0, "No findings"), HaveField("Err", holds("no policy selects: broken, lessons, other", "app/old.yaml:1"))))
}

func TestTwoCopiesOfAPolicyInAFolderAreAGap(t *testing.T) {
	inRepository(t, tree{"app.yaml": shopApp, "a.yaml": shopIn("oslo"), "b.yaml": shopIn("rome")})
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "Could not tell", "differing copies"))
}

func TestASharedFindingIsSaidOnce(t *testing.T) {
	inRepository(t, with(overlays, tree{"base/policy.yaml": shopIn("oslo, rom")}))
	NewWithT(t).Expect(run(t, "", "check --repo . --fail-on warning")).To(
		exits(1, "ClusterUnknown", "base/policy.yaml:7", "In overlays/prod, overlays/staging.", "0 errors, 1 warning"))
}

func TestAFindingPointsIntoAChartsTemplate(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, with(chart, tree{"chart/values-prod.yaml": "clusters: [oslo, rome, bern]"}))
	g.Expect(run(t, "", "check --repo . -o github")).To(exits(0, "ClusterUnknown", "file=chart/templates/policy.yaml,line=15", "values-prod"))
	inRepository(t, with(chart, tree{"chart/values-prod.yaml": "priority: high"}))
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "chart/templates/policy.yaml:8", "spec.priority must be"))
	inRepository(t, with(chart, tree{"chart/templates/more.yaml": "\n\n{{ .Values.none.name }}"}))
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "InvalidInput", "chart/templates/more.yaml:3"))
}

func TestNothingIsFetchedOrRun(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	plugin := "{apiVersion: a.io/v1, kind: P, metadata: {name: p, annotations: {config.kubernetes.io/function: 'exec: {path: ./run.sh}'}}}"
	kustomized := func(more string) tree {
		return tree{"kustomization.yaml": more, "p.yaml": byName("shop", "oslo"), "plugin.yaml": plugin}
	}
	for name, c := range map[string]struct {
		files tree
		says  string
	}{
		"a remote base":  {kustomized("resources: [p.yaml, " + server.URL + "/team/web//base]"), "Could not tell (FileUnread)"},
		"a remote patch": {kustomized("resources: [p.yaml]\npatches: [{path: " + server.URL + "/p.yaml}]"), "nothing is fetched"},
		"a remote chart": {kustomized("resources: [p.yaml]\nhelmCharts: [{name: web, repo: " + server.URL + "}]"), "the chart web of"},
		"a plugin":       {kustomized("resources: [p.yaml]\ngenerators: [plugin.yaml]"), "Prism runs none"},
		"a subchart": {with(chart, tree{
			"chart/Chart.yaml":         "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: " + server.URL + "}]}",
			"chart/values.schema.json": `{"$ref": "` + server.URL + `/schema"}`,
		}), "needs the subchart db"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			inRepository(t, c.files)
			g.Expect(run(t, "", "check --repo .")).To(And(exits(1, c.says), HaveField("Out", Not(ContainSubstring("SelectorMatchesNothing")))))
			g.Expect(requests.Load()).To(BeZero())
		})
	}
}

func TestARemoteBaseIsAGapInAFolderToo(t *testing.T) {
	inRepository(t, tree{"kustomization.yaml": "resources: [p.yaml, 'https://user:hunter2@git.example.invalid/web//base']", "p.yaml": byName("shop", "oslo")})
	NewWithT(t).Expect(run(t, "", "check --offline -f .")).To(And(
		exits(1, "remote base https://git.example.invalid/web//base", "found nothing"), HaveField("Err", ContainSubstring("--repo"))))
}

func TestALinkDoesNotLeadOutOfTheRepository(t *testing.T) {
	outside := t.TempDir() + "/private.yaml"
	NewWithT(t).Expect(os.WriteFile(outside, []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: hunter2}}"), 0o600)).To(Succeed())
	all := policy("all", selecting("v1", "ConfigMap")) + cluster
	for link, contents := range map[string]tree{
		"link.yaml": {"p.yaml": all},
		"link.txt":  {"p.yaml": all, "kustomization.yaml": "resources: [p.yaml]\nconfigMapGenerator: [{name: c, files: [link.txt]}]"},
		"link": {"Chart.yaml": chartFile, "templates/p.yaml": all +
			`---` + "\n" + `{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: {{ .Files.Get "link" | quote }} }}`},
	} {
		g := NewWithT(t)
		inRepository(t, contents)
		g.Expect(os.Symlink(outside, link)).To(Succeed())
		g.Expect(run(t, "", "render --repo .")).To(And(fails("leads out of the repository"), HaveField("Out", "")), link)
	}
}

func TestAChartWithoutBoundsIsStopped(t *testing.T) {
	templates := map[string]string{
		`{{ $s := "x" }}{{ range until 40 }}{{ $s = cat $s $s }}{{ end }}`:         "more than 512 MiB",
		`{{ define "loop" }}{{ include "loop" . }}{{ end }}{{ include "loop" . }}`: "nested reference",
	}
	if !testing.Short() {
		templates[`{{ range 100000000000 }}{{ end }}`] = "ran for more than 10s"
	}
	for text, cause := range templates {
		inRepository(t, with(overlays, tree{"chart/Chart.yaml": chartFile, "chart/templates/a.yaml": shopIn("oslo") + text}))
		NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "Helm cannot render chart", cause, "✓ overlays/prod"))
	}
}

func TestAVersionIsNotJudgedWithoutItsCRD(t *testing.T) {
	g := NewWithT(t)
	route := func(version, name string) string {
		return fmt.Sprintf("---\n{apiVersion: net.example.com/%s, kind: Route, metadata: {name: %s}}\n", version, name)
	}
	routes := cluster + policy("routes", selecting("net.example.com/v1beta1", "Route"))
	g.Expect(run(t, routes+route("v1beta1", "a")+route("v1", "b"), "check --offline -f -")).To(exits(0, "No findings"))
	g.Expect(run(t, routes+route("v1", "b"), "check --offline -f -")).To(exits(1, "Add its CRD", "found nothing"))
}

func TestATestRendersItsCharts(t *testing.T) {
	inRepository(t, with(chart, tree{"prism-test.yaml": `tests:
- files: [.]
  charts: [{path: chart, values: [chart/values-prod.yaml], release: live, namespace: shop}]
  failOn: info
  expect: [{object: deploy/shop, namespace: shop, policy: pp/live, clusters: [oslo, rome]}]`}))
	NewWithT(t).Expect(run(t, "", "test")).To(exits(0, "1 passed"))
}
