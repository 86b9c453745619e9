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
		"chart/values-prod.yaml: 1 object moved, 1 removed from a cluster", "overlays/staging: 1 object deleted"))
	g.Expect(run(t, "", diffRepo+" --env overlays/prod")).To(oneLine("No change"))
	g.Expect(run(t, "", "diff --repo chart --base-ref HEAD")).To(exits(1, "deleted from oslo"))
	g.Expect(run(t, "", "diff --repo . --base-ref nowhere")).To(fails(`no revision "nowhere"`))
	g.Expect(run(t, "", "diff --repo .")).To(fails("--base-ref"))
	g.Expect(exec.Command("git", "diff", "--cached", "--quiet").Run()).To(Succeed())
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
