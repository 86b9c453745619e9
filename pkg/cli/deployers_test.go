package cli_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const ownURL = "repoURL: https://git.example.invalid/team/fleet.git"

func application(name, destination, source string) string {
	return "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: " + name + "}, spec: {destination: {" +
		destination + "}, source: {" + ownURL + ", " + source + "}}}\n"
}

func fluxKustomization(name, spec string) string {
	return "---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: " + name +
		"}, spec: {sourceRef: {kind: GitRepository, name: flux-system}, " + spec + "}}\n"
}

func TestArgoCDSaysWhatGoesTogether(t *testing.T) {
	g := NewWithT(t)
	g.Expect(environmentsOf(t, with(with(overlays, chart), tree{
		"policies/deep/a.yaml": byName("till", "rome"), "till/a.yaml": named("till", shopApp),
		"argocd/root.yaml": application("root", "name: in-cluster", "path: argocd/apps"),
		"argocd/apps/all.yaml": application("shop", "name: east, namespace: shop", "path: overlays/prod, kustomize: {images: ['shop=mirror/shop:2']}") +
			application("till", "name: east, namespace: tills", "path: till") +
			application("policies", "name: east, namespace: tills", "path: policies, directory: {recurse: true}") +
			application("store", "server: 'https://west:5443', namespace: store",
				"path: chart, helm: {valueFiles: [values-prod.yaml], parameters: [{name: clusters, value: '{rome}'}]}"),
	}))).To(Equal(tree{
		"east":             "overlay overlays/prod, folder till, folder policies",
		"west:5443":        "chart chart/values-prod.yaml",
		"overlays/staging": "overlay overlays/staging",
	}))
	g.Expect(run(t, "", "render --repo . --env east")).To(exits(0, "namespace: prod", "image: mirror/shop:2", "Cluster: rome", "namespace: tills"))
	g.Expect(run(t, "", "render --repo . --env west")).To(And(exits(0, "Cluster: rome", "name: store"), HaveField("Out", Not(ContainSubstring("oslo")))))
}

func TestAnApplicationSetIsExpanded(t *testing.T) {
	set := func(more, name, path string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: all}, spec: {" + more +
			", template: {metadata: {name: app}, spec: {destination: {name: '" + name + "'}, source: {" + ownURL + ", path: '" + path + "'}}}}}"
	}
	folders := "{git: {" + ownURL + ", directories: [{path: overlays/*}]}}"
	for name, text := range map[string]string{
		"list":        set("generators: [{list: {elements: [{env: prod}, {env: staging}]}}]", "k-{{env}}", "overlays/{{ env }}"),
		"directories": set("generators: ["+folders+"]", "k-{{path.basename}}", "{{path}}"),
		"files":       set("generators: [{git: {"+ownURL+", files: [{path: 'envs/*.json'}]}}]", "{{plane.name}}", "overlays/{{env}}"),
		"matrix": set("goTemplate: true, generators: [{matrix: {generators: [{list: {elements: [{prefix: K}]}}, "+folders+"]}}]",
			"{{ lower .prefix }}-{{ index .path.segments 1 }}", "{{ .path.path }}"),
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(environmentsOf(t, with(overlays, tree{
				"set.yaml":    text,
				"envs/a.json": `[{"env": "prod", "plane": {"name": "k-prod"}}, {"env": "staging", "plane": {"name": "k-staging"}}]`,
			}))).To(Equal(tree{"k-prod": "overlay overlays/prod", "k-staging": "overlay overlays/staging"}))
		})
	}
	inRepository(t, with(overlays, tree{"set.yaml": set("generators: [{clusters: {}}]", "{{name}}", "overlays/{{name}}")}))
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(And(exits(0, "✓ overlays/prod"), HaveField("Err", holds("did not follow", "set.yaml:1"))))
}

func TestAnApplicationOfAnotherRepositoryIsAGap(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, tree{
		"web/a.yaml": named("other", shopApp), "policies/a.yaml": byName("shop", "oslo"),
		"apps.yaml": strings.Replace(application("web", "name: east", "path: web"), "fleet.git", "web.git", 1) +
			application("policies", "name: east", "path: policies"),
	})
	g.Expect(exec.Command("sh", "-c", "git init -q && git remote add origin git@git.example.invalid:fork/fleet").Run()).To(Succeed())
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "the path web of https://git.example.invalid/team/web.git", "found nothing"))
}

func TestFluxSaysWhatGoesTogether(t *testing.T) {
	g := NewWithT(t)
	const toKarmada = ", kubeConfig: {secretRef: {name: karmada}}"
	apps := func(more string) string {
		return fluxKustomization("apps", "path: ./apps, targetNamespace: shop, postBuild: {"+more+"}"+toKarmada)
	}
	g.Expect(environmentsOf(t, with(chart, tree{
		"apps/app.yaml":              strings.Replace(shopApp, "replicas: 4", "replicas: ${REPLICAS:=2}", 1),
		"apps/policies/policy.yaml":  shopIn(`"${CLUSTER}"`),
		"clusters/staging/apps.yaml": apps("substitute: {CLUSTER: oslo}"),
		"clusters/prod/apps.yaml":    apps("substitute: {REPLICAS: '9'}, substituteFrom: [{kind: ConfigMap, name: vars}]"),
		"clusters/prod/vars.yaml":    "{apiVersion: v1, kind: ConfigMap, metadata: {name: vars}, data: {CLUSTER: rome}}",
		"clusters/prod/release.yaml": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: store}, spec: {" +
			"targetNamespace: stores, values: {clusters: [rome]}, chart: {spec: {chart: ./chart, valuesFiles: [chart/values-prod.yaml], " +
			"sourceRef: {kind: GitRepository, name: flux-system}}}" + toKarmada + "}}",
	}))).To(Equal(tree{"clusters/prod": "folder apps, chart chart/values-prod.yaml", "clusters/staging": "folder apps"}))
	g.Expect(run(t, "", "render --repo . --env staging")).To(exits(0, "Cluster: oslo", "namespace: shop", "replicas: 2"))
	g.Expect(run(t, "", "render --repo . --env clusters/prod")).To(exits(0, "Cluster: rome", "replicas: 9", "Cluster: rome", "stores-store"))
}

func TestAVariableThatTheRepositoryLacksIsAGap(t *testing.T) {
	inRepository(t, tree{
		"apps/all.yaml": shopApp + shopIn(`"${CLUSTER:=oslo}"`),
		"flux/a.yaml":   fluxKustomization("apps", "path: apps, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}"),
	})
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "Could not tell", "apps/all.yaml"))
}

func TestOneNameForTwoControlPlanesIsNoConflict(t *testing.T) {
	base := tree{"prod/a.yaml": shopApp + shopIn("oslo"), "staging/a.yaml": shopApp + shopIn("rome")}
	inNamespace := func(name string) string {
		return fluxKustomization("apps, namespace: "+name, "path: "+name+", kubeConfig: {secretRef: {name: karmada}}")
	}
	for name, c := range map[string]struct{ files, want tree }{
		"two Argo CDs": {
			tree{"argo/a/app.yaml": application("shop", "name: karmada", "path: prod"), "argo/b/app.yaml": application("shop", "name: karmada", "path: staging")},
			tree{"karmada@argo/a": "folder prod", "karmada@argo/b": "folder staging"},
		},
		"two namespaces": {tree{"flux/a.yaml": inNamespace("prod") + inNamespace("staging")}, tree{"flux@prod": "folder prod", "flux@staging": "folder staging"}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(environmentsOf(t, with(base, c.files))).To(Equal(c.want)) })
	}
	inRepository(t, with(base, tree{"a.yaml": application("a", "name: east", "path: prod") + application("b", "name: east", "path: staging")}))
	NewWithT(t).Expect(run(t, "", "check --repo .")).To(exits(1, "InvalidInput"))
}

func TestANameAndAURLMayBeOneControlPlane(t *testing.T) {
	NewWithT(t).Expect(environmentsOf(t, tree{
		"apps/a.yaml": shopApp, "policies/a.yaml": shopIn("oslo"),
		"argo.yaml": application("a", "server: 'https://k:5443'", "path: apps") + application("p", "name: east", "path: policies"),
	})).To(Equal(tree{"east": "folder policies, folder apps"}))
}

func TestADeployersOwnInputsCount(t *testing.T) {
	release := "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {chart: {spec: {chart: chart, " +
		"valuesFiles: [chart/values-prod.yaml], sourceRef: {kind: GitRepository, name: own}}}}}"
	printed := tree{"chart/values.yaml": "{clusters: [oslo], host: default}", "chart/templates/app.yaml": shopApp + "      hostname: {{ .Values.host | default \"none\" }}\n"}
	for says, c := range map[string]tree{
		"hostname: none":                    {"a.yaml": release},
		"helm.toolkit.fluxcd.io/name: shop": {"a.yaml": release},
		"hostname: pinned": {
			"a.yaml": application("shop", "name: east", "path: chart"), "chart/.argocd-source-shop.yaml": "helm: {parameters: [{name: host, value: pinned}]}",
		},
		"hostname: till":  {"a.yaml": application("till", "name: east", "path: chart, helm: {parameters: [{name: host, value: $ARGOCD_APP_NAME}]}")},
		"hostname: filed": {"a.yaml": application("shop", "name: east", "path: chart, helm: {fileParameters: [{name: host, path: host}]}"), "chart/host": "filed"},
	} {
		t.Run(says, func(t *testing.T) {
			inRepository(t, with(with(chart, printed), with(tree{"chart/.helmignore": "#", "chart/values-prod.yaml": "clusters: [oslo]"}, c)))
			env := map[bool]string{true: ".", false: "east"}[c["a.yaml"] == release]
			NewWithT(t).Expect(run(t, "", "render --repo . --env "+env)).To(exits(0, says))
		})
	}
}

func TestABrokenDeployerIsAnError(t *testing.T) {
	g := NewWithT(t)
	inRepository(t, with(overlays, tree{"argo/a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n\tsource: {}"}))
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "argo/a.yaml:4"))
	inRepository(t, with(overlays, tree{"a.yaml": application("a", "name: east", "path: overlays/prod") + application("b", "name: east", "path: gone")}))
	g.Expect(exec.Command("sh", "-c", "git init -q && git remote add origin git@git.example.invalid:fork/fleet").Run()).To(Succeed())
	g.Expect(run(t, "", "check --repo .")).To(exits(1, "a.yaml:4", "names the path gone"))
}

func TestASecretHidesOnlyItsOwnVariables(t *testing.T) {
	inRepository(t, tree{
		"apps/all.yaml": shopApp + shopIn(`"${CLUSTER:=oslo}"`),
		"flux/a.yaml": fluxKustomization("apps", "path: apps, postBuild: {substituteFrom: [{kind: Secret, name: vars}]}") +
			"---\n{apiVersion: v1, kind: Secret, metadata: {name: vars}, stringData: {TOKEN: x}}",
	})
	NewWithT(t).Expect(run(t, "", "render --repo .")).To(exits(0, "Cluster: oslo"))
}

// Their builds run side by side, and each asks the one overlay where its deployer is written.
func TestManyPinnedDeployersInOneOverlayArePlaced(t *testing.T) {
	contents := tree{"flux/kustomization.yaml": "resources: [all.yaml]"}
	for i := range 16 {
		name := fmt.Sprint("app", i)
		contents["flux/all.yaml"] += application(name, "name: east", "targetRevision: v1, path: "+name)
		contents[name+"/a.yaml"] = named(name, shopApp) + byName(name, "oslo")
	}
	changed(t, contents, tree{"flux/all.yaml": strings.Replace(contents["flux/all.yaml"], "v1, path: app3", "v2, path: app3", 1)})
	NewWithT(t).Expect(run(t, "", diffRepo)).To(exits(1, "app3 from the revision v2"))
}
