package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// changed commits a repository, and then changes its work tree. An empty text removes a file.
func changed(t *testing.T, base, change tree) {
	t.Helper()
	g := NewWithT(t)
	inRepository(t, base)
	commit := "git init -q && git add . && git -c user.name=t -c user.email=t@example.invalid -c commit.gpgSign=false commit -qm base"
	g.Expect(exec.Command("sh", "-c", commit).Run()).To(Succeed())
	for path, text := range change {
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		if text == "" {
			g.Expect(os.Remove(path)).To(Succeed())
		} else {
			g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		}
	}
}

const diffRepo = "diff --repo . --base-ref HEAD"

func oneLine(parts ...string) OmegaMatcher {
	return And(exits(0, parts...), HaveField("Out", MatchRegexp(`^.*\n$`)))
}

func TestARefactoringIsOneLine(t *testing.T) {
	base, change := tree{}, tree{"placement/all.yaml": named("all", shopIn("oslo, rome"))}
	for i := range 50 {
		name := fmt.Sprint("app", i)
		base["apps/"+name+".yaml"], base["policies/"+name+".yaml"] = named(name, shopApp), byName(name, "oslo, rome")
		change["policies/"+name+".yaml"] = ""
	}
	changed(t, base, change)
	NewWithT(t).Expect(run(t, "", diffRepo)).To(oneLine("but bookkeeping, for 50 objects now under PropagationPolicy default/all"))
}

func TestWhatMovesNoObjectIsNoChange(t *testing.T) {
	random := with(chart, tree{"chart/templates/app.yaml": shopApp + "      hostname: {{ randAlpha 5 | lower }}\n"})
	for name, c := range map[string][2]tree{
		"nothing":         {overlays, nil},
		"a folder's name": {{"old/a.yaml": shopApp + shopIn("oslo")}, {"old/a.yaml": "", "new/a.yaml": shopApp, "placement/a.yaml": shopIn("oslo")}},
		"the Clusters":    {{"a.yaml": shopApp + shopIn("oslo")}, {"clusters/all.yaml": osloAndRome}},
		"a random value":  {random, {"chart/values.yaml": "clusters: [oslo]\nunused: 1"}},
		"an ignored file": {with(overlays, tree{".gitignore": "out"}), {"out/a.yaml": shopApp + shopIn("rome")}},
		"its deployer":    {overlays, {"apps.yaml": application("shop", "name: east", "path: overlays/prod")}},
	} {
		t.Run(name, func(t *testing.T) {
			changed(t, c[0], c[1])
			NewWithT(t).Expect(run(t, "", diffRepo)).To(oneLine("No change"))
		})
	}
}

func TestOneChangeToManyObjectsIsSaidOnce(t *testing.T) {
	g := NewWithT(t)
	base, change := tree{"policy.yaml": shopIn("oslo, rome")}, tree{}
	for i := range 12 {
		app := strings.Replace(named(fmt.Sprint("app", i), shopApp), `image: "`, `image: "old.example.com/`, 1)
		base[fmt.Sprint(i, ".yaml")], change[fmt.Sprint(i, ".yaml")] = app, strings.Replace(app, "old.", "new.", 1)
	}
	changed(t, base, change)
	for name, format := range map[string]string{"diff-repo": "", "diff-repo.markdown": " -o markdown"} {
		expectGolden(t, name, diffRepo+format, run(t, "", diffRepo+format))
	}
	g.Expect(run(t, "", diffRepo+" --fail-on RemovedFromCluster")).To(exits(0, "Pass"))
	g.Expect(run(t, "", diffRepo+" --fail-on Restarts -o json")).To(exits(1, `"verdict": "Fail"`, `"type": "Restarts"`))
}

func TestADiffCoversTheEnvironmentsThatChanged(t *testing.T) {
	g := NewWithT(t)
	changed(t, with(overlays, chart), tree{"chart/values-prod.yaml": "clusters: [rome]", "overlays/staging/kustomization.yaml": ""})
	g.Expect(run(t, "", diffRepo+" --brief")).To(exits(1, "Fail: the change reaches 2 of 4 environments",
		"chart/values-prod.yaml: 1 object changed, 1 removed from a cluster", "overlays/staging: 1 object deleted"))
	g.Expect(run(t, "", diffRepo+" --env overlays/prod")).To(oneLine("No change"))
	g.Expect(run(t, "", "diff --repo chart --base-ref HEAD")).To(exits(1, "deleted from oslo"))
	g.Expect(run(t, "", "diff --repo . --base-ref nowhere")).To(fails(`no revision "nowhere"`))
	g.Expect(run(t, "", "diff --repo .")).To(fails("--base-ref"))
	g.Expect(exec.Command("git", "diff", "--cached", "--quiet").Run()).To(Succeed())
}

func TestThePageSaysWhyItHasNoEnvironmentToShow(t *testing.T) {
	removal := tree{"overlays/staging/kustomization.yaml": ""}
	for says, change := range map[string]tree{
		"no environment changes; pick one with --env": nil,
		"the change removes overlays/staging":         removal,
		"the change reaches 2 environments":           with(removal, tree{"chart/values-prod.yaml": "clusters: [rome]"}),
	} {
		t.Run(says, func(t *testing.T) {
			changed(t, with(overlays, chart), change)
			NewWithT(t).Expect(run(t, "", "ui --repo . --base-ref HEAD")).To(fails(says))
		})
	}
}

func TestATypoThatPartsAPolicyFromItsObjectIsSeen(t *testing.T) {
	changed(t, tree{"apps/a.yaml": shopApp, "policies/a.yaml": byName("shop", "oslo")},
		tree{"policies/a.yaml": strings.Replace(byName("shop", "oslo"), "name: shop}]", "name: till}]", 1)})
	NewWithT(t).Expect(run(t, "", diffRepo+" --fail-on LosesAllPolicies")).To(exits(1, "No policy selects it any more"))
}

func TestADiffIsNotGreenOnWhatItCannotBuild(t *testing.T) {
	broken := tree{"overlays/prod/kustomization.yaml": "resources: [../../base, gone.yaml]"}
	remote := "resources: [../../base, 'https://git.example.invalid/web?ref=v1']"
	subchart := with(chart, tree{
		"chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: 'oci://x'}]}",
	})
	for name, c := range map[string]struct {
		base, change tree
		says         string
	}{
		"it breaks":           {overlays, broken, "1 error in its files"},
		"it is mended":        {with(overlays, broken), overlays, "cannot be compared with HEAD: overlays/prod/kustomization.yaml:1"},
		"a remote base":       {with(overlays, tree{"overlays/prod/kustomization.yaml": remote}), tree{"overlays/prod/kustomization.yaml": remote[:len(remote)-3] + "2']"}, "remote base"},
		"a subchart's values": {subchart, tree{"chart/values.yaml": "clusters: [oslo]\ndb: {replicas: 0}"}, "subchart db"},
	} {
		t.Run(name, func(t *testing.T) {
			changed(t, c.base, c.change)
			got := run(t, "", diffRepo+" --fail-on DeletesData")
			NewWithT(t).Expect(got).To(exits(1, c.says))
			NewWithT(t).Expect(got.Out + got.Err).NotTo(ContainSubstring("prism-base-"))
		})
	}
}

func TestADeployerKeepsWhatItsMarkSays(t *testing.T) {
	kept := strings.Replace(shopApp, "{name: shop}", "{name: shop, annotations: {helm.sh/resource-policy: keep}}", 1)
	changed(t, with(chart, tree{"chart/templates/app.yaml": kept}), tree{"chart/templates/app.yaml": ""})
	NewWithT(t).Expect(run(t, "", diffRepo+" --fail-on RemovedFromCluster")).To(oneLine("No change"))
}

func TestWhatPrismDoesNotReadIsAGapOnceItChanges(t *testing.T) {
	policies := tree{"policies/a.yaml": shopIn("oslo"), "apps/a.yaml": shopApp}
	ours := application("policies", "name: east", "path: policies")
	remoteChart := ours + "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: db}, spec: {destination: {name: east}, " +
		"sources: [{repoURL: 'oci://x', chart: db, helm: {valueFiles: [$own/db.yaml]}}, {" + ownURL + ", ref: own}]}}"
	flux := fluxKustomization("all", "path: policies") + "---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: db}, " +
		"spec: {chartRef: {kind: OCIRepository, name: db}}}\n" +
		"---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: db}, spec: {ref: {tag: v-1}}}\n"
	hidden := fluxKustomization("all", "path: all, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}") +
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: vars}, stringData: {HOST: v-1}}"
	for says, c := range map[string]tree{
		"the chart db of oci://x":           {"argo.yaml": remoteChart, "db.yaml": "image: v-1"},
		"the chart db of the OCIRepository": {"flux/a.yaml": flux},
		"an Argo CD plugin":                 {"argo.yaml": ours + application("shop", "name: east", "path: made, plugin: {}"), "made/a.cue": "v-1"},
		"from the revision v-":              {"argo.yaml": ours + application("shop", "name: east", "path: apps, targetRevision: v-1")},
		"takes variables": {
			"flux/a.yaml": hidden, "all/a.yaml": named("till", shopApp+"      hostname: ${HOST}\n") + byName("till", "oslo"),
		},
		"a Jsonnet program": {"argo.yaml": ours + application("shop", "name: east", "path: made"), "made/a.jsonnet": "{}", "lib/a.libsonnet": "v-1"},
		"values of secrets://s.yaml": with(chart, tree{
			"argo.yaml":         application("shop", "name: east", "path: chart, helm: {valueFiles: ['secrets://s.yaml']}"),
			"chart/values.yaml": "{clusters: [oslo], tag: v-1}", "chart/templates/app.yaml": shopApp + "      subdomain: {{ .Values.tag }}\n",
		}),
		"Kustomization all takes variables": {
			"flux/a.yaml": fluxKustomization("all", "path: all, postBuild: {substituteFrom: [{kind: Secret, name: gone}]}"),
			"all/a.yaml":  named("till", shopApp+"      hostname: ${HOST:=v-1}\n") + byName("till", "oslo"),
		},
		"does not follow it": {"set.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all}, spec: {" +
			"generators: [{clusters: {}}], template: {spec: {source: {path: 'apps/{{name}}', kustomize: {namePrefix: v-1}}}}}}"},
	} {
		t.Run(says, func(t *testing.T) {
			change := tree{}
			for path, text := range c {
				change[path] = strings.Replace(text, "v-1", "v-2", 1)
			}
			changed(t, with(policies, c), change)
			got := run(t, "", diffRepo+" --fail-on never")
			NewWithT(t).Expect(got).To(exits(1, "Could not tell", says))
			NewWithT(t).Expect(got.Out).NotTo(ContainSubstring("hostname: v-"))
		})
	}
}

func TestANamespaceThatLiesApartIsDeletedToo(t *testing.T) {
	changed(t, tree{"apps/a.yaml": shopApp + shopIn("oslo"), "ns/data.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: data}}"},
		tree{"ns/data.yaml": ""})
	NewWithT(t).Expect(run(t, "", diffRepo+" --fail-on DeletesData")).To(exits(1, "Namespace data"))
}

func TestFluxDeletesOnlyIfItPrunes(t *testing.T) {
	base := tree{"apps/a.yaml": shopApp, "apps/p.yaml": shopIn("oslo"), "flux/a.yaml": fluxKustomization("apps", "path: apps, prune: false")}
	changed(t, base, tree{"apps/a.yaml": ""})
	NewWithT(t).Expect(run(t, "", diffRepo)).To(oneLine("No change"))
	changed(t, base, tree{"apps/a.yaml": "", "flux/a.yaml": fluxKustomization("apps", "path: apps, prune: true")})
	NewWithT(t).Expect(run(t, "", diffRepo)).To(exits(1, "1 object deleted"))
}

func TestTheBaseHasSubmodulesAndIgnoredInputs(t *testing.T) {
	g := NewWithT(t)
	git := func(script string) {
		out, err := exec.Command("sh", "-ec", `g() { git -c user.name=t -c user.email=t@example.invalid -c commit.gpgSign=false "$@"; }
			`+script).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), string(out))
	}
	inRepository(t, tree{
		"lib/kustomization.yaml": "resources: [a.yaml]", "lib/a.yaml": shopApp + shopIn("oslo"), ".gitignore": "*.env", "prod/db.env": "a=b",
		"prod/kustomization.yaml": "{resources: [../lib], secretGenerator: [{name: db, envs: [db.env]}]}",
	})
	git("cd lib; g init -q; g add .; g commit -qm 1; cd ..; g init -q; g add . 2>&1; g commit -qm 1")
	g.Expect(run(t, "", diffRepo)).To(oneLine("No change"))
	git("cd lib; sed -i s/oslo/rome/ a.yaml; g commit -qam 2")
	g.Expect(run(t, "", diffRepo)).To(exits(1, "1 object moved"))
	git("rm -rf lib; mkdir lib")
	g.Expect(run(t, "", "check --repo .")).To(fails("submodules that are not checked out: lib", "no Karmada policy"))
	g.Expect(os.WriteFile("p.yaml", []byte(byName("shop", "oslo")), 0o600)).To(Succeed())
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "The submodule lib is not checked out"))
}

func TestOnlyLikeChangesAreSaidOnce(t *testing.T) {
	g := NewWithT(t)
	app := func(name, env string) string {
		return strings.Replace(named(name, shopApp), `image: "`, `env: [`+env+`], image: "`, 1)
	}
	base, change := tree{"p.yaml": shopIn("oslo")}, tree{}
	for name, variable := range (tree{"a": "DEBUG", "b": "DEBUG", "c": "DEBUG", "d": "WIPE"}) {
		base[name+".yaml"], change[name+".yaml"] = app(name, "{name: "+variable+", value: '0'}"), app(name, "{name: "+variable+", value: '1'}")
	}
	changed(t, base, change)
	g.Expect(run(t, "", diffRepo)).To(exits(1, "3 × Deployment", `/containers/*/env/DEBUG/value: "0" → "1"`, "Deployment default/d", "WIPE"))

	changed(t, with(overlays, tree{"overlays/prod/kustomization.yaml": "resources: [../../base]", "overlays/staging/kustomization.yaml": "resources: [../../base]"}),
		tree{"base/policy.yaml": shopIn("oslo, rome")})
	g.Expect(run(t, "", diffRepo+" --fail-on never")).To(exits(0, "2 of 2", "overlays/prod, overlays/staging: 1 object sent to a further cluster"))
}

func TestARestartIsAChangeOfWhatPodsGet(t *testing.T) {
	set := strings.Replace(shopApp, "kind: Deployment", "kind: StatefulSet", 1)
	held := func(partition string) string {
		return set + "  updateStrategy: {rollingUpdate: {partition: " + partition + "}}\n"
	}
	pulls := func(policy string) string {
		return strings.Replace(set, `image: "`, "imagePullPolicy: "+policy+`, image: "`, 1)
	}
	for name, c := range map[string]struct {
		before, after string
		code          int
	}{
		"a default":             {set, set + "      dnsPolicy: ClusterFirst\n", 0},
		"no default":            {set, set + "      dnsPolicy: Default\n", 1},
		"the image's default":   {set, pulls("IfNotPresent"), 0},
		"another image's":       {set, pulls("Always"), 1},
		"held by its partition": {held("4"), strings.Replace(held("4"), `image: "`, `image: "new/`, 1), 0},
		"let go":                {held("4"), held("0"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			changed(t, tree{"a.yaml": c.before, "p.yaml": strings.Replace(shopIn("oslo"), "Deployment", "StatefulSet", 1)}, tree{"a.yaml": c.after})
			NewWithT(t).Expect(run(t, "", diffRepo+" --fail-on Restarts")).To(exits(c.code, "1 object changed"))
		})
	}
}

func TestAHandoverThatEndsPreservationIsAChange(t *testing.T) {
	changed(t, tree{"a.yaml": shopApp, "p.yaml": shopIn("oslo") + "  preserveResourcesOnDeletion: true"},
		tree{"p.yaml": named("other", shopIn("oslo"))})
	NewWithT(t).Expect(run(t, "", diffRepo)).To(exits(1, "Policy: "))
}

func TestAChangeThatReachesAClusterIsNotMissed(t *testing.T) {
	shared := "{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}}"
	vars := func(cluster string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars}, data: {CLUSTER: " + cluster + "}}"
	}
	entry := func(name string) string {
		return fluxKustomization("apps", "path: apps, postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}") + fluxKustomization("vars", "path: vars/"+name)
	}
	twoFiles := tree{
		"flux/a.yaml": fluxKustomization("apps", "path: apps"), "flux/p.yaml": fluxKustomization("policies", "path: policies"),
		"apps/a.yaml": shopApp, "policies/a.yaml": shopIn("oslo"),
	}
	twoCharts := tree{"envs/prod/order-api.yaml": "clusters: [oslo]"}
	for _, name := range []string{"billing-api", "order-api"} {
		for _, file := range []string{"Chart.yaml", "values.yaml", "templates/app.yaml", "templates/policy.yaml"} {
			twoCharts[name+"/"+file] = named(name, chart["chart/"+file])
		}
	}
	for name, c := range map[string]struct {
		base, change tree
		object       string
	}{
		"two deployers share an object": {with(twoFiles, tree{"apps/c.yaml": shared, "policies/c.yaml": shared}), tree{"policies/a.yaml": shopIn("rome")}, "default/shop"},
		"its deployer goes":             {twoFiles, tree{"flux/a.yaml": ""}, "default/shop"},
		"an application called docs": {
			tree{"apps/web/a.yaml": shopApp, "apps/docs/a.yaml": named("docs", shopApp), "policies/a.yaml": shopIn("oslo")}, tree{"apps/docs/a.yaml": ""}, "default/docs",
		},
		"variables that another deployer applies": {
			tree{
				"apps/a.yaml": shopApp + shopIn(`"${CLUSTER}"`), "vars/a/v.yaml": vars("bern"), "vars/b/v.yaml": vars("oslo"),
				"clusters/staging/k.yaml": entry("a"), "clusters/prod/k.yaml": entry("b"),
			},
			tree{"vars/b/v.yaml": vars("rome")}, "default/shop",
		},
		"values that are named after a chart": {twoCharts, tree{"envs/prod/order-api.yaml": "clusters: [rome]"}, "default/order-api"},
	} {
		t.Run(name, func(t *testing.T) {
			changed(t, c.base, c.change)
			NewWithT(t).Expect(run(t, "", diffRepo+" --fail-on RemovedFromCluster")).To(exits(1, "Fail", "Deployment "+c.object, "deleted from oslo"))
		})
	}
}
