package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/input/files"
)

func TestExplainTellsTheWholeStory(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, "", "explain deploy/storefront --offline -f EXAMPLES")).To(And(HaveField("Err", ""), exits(0,
		"Deployment shop/storefront  Propagated",
		"✓ PropagationPolicy shop/storefront", "✗ PropagationPolicy shop/all-deployments  lost",
		"ConfigMap shop/storefront-settings",
		"member1", "4 replicas", "member2", "2 replicas", "1. OverridePolicy shop/image-mirror")))
	g.Expect(run(t, "", "explain pp all-deployments checkout -n shop --offline -f EXAMPLES")).To(exits(0,
		"PropagationPolicy shop/all-deployments  selects 2 objects, holds 0, 2 lost", "lost to PropagationPolicy shop/storefront",
		"\n\nPropagationPolicy shop/checkout", "Blocked", "checkout-limits"))
}

func stateOf(t *testing.T, stdin, args string) prism.State {
	t.Helper()
	got := run(t, stdin, "explain --offline -o json "+args)
	var view prism.EffectiveBinding
	NewWithT(t).Expect(json.Unmarshal([]byte(got.Out), &view)).To(Succeed(), got.Err)
	return view.Status.State
}

func TestOfflineTakesTheServersFlags(t *testing.T) {
	g := NewWithT(t)
	g.Expect(stateOf(t, "", "clusterrole/metrics-agent -f EXAMPLES")).To(Equal(prism.StatePending))
	g.Expect(stateOf(t, "", "clusterrole/metrics-agent -f EXAMPLES --reconcile=assist")).To(Equal(prism.StatePropagated))
	g.Expect(stateOf(t, "", "clusterrole/metrics-agent -f EXAMPLES --reconcile=assist --reconcile-jobs=works")).To(Equal(prism.StatePending))
	g.Expect(stateOf(t, "", "deploy/storefront -f EXAMPLES --skipped-propagating-namespaces=sh.*")).To(Equal(prism.StateSkipped))
	g.Expect(stateOf(t, "", "deploy/storefront -f EXAMPLES --skipped-propagating-apis=apps")).To(Equal(prism.StateSkipped))
	bundle := cluster + secret + policy("all", selecting(`"*"`, `"*"`))
	g.Expect(stateOf(t, bundle, "secret/db -f - -n kube-system --reconcile=assist")).To(Equal(prism.StateSkipped))
	g.Expect(stateOf(t, bundle, "secret/db -f - -n kube-system --reconcile=assist --wildcard-namespaces=kube-system")).To(Equal(prism.StatePropagated))

	g.Expect(stateOf(t, "", "cm/storefront-settings -f EXAMPLES")).To(Equal(prism.StatePropagated))
	g.Expect(stateOf(t, "", "cm/storefront-settings -f EXAMPLES --feature-gates=PropagateDeps=false")).To(Equal(prism.StateUnmatched))
}

func TestClusterWithNoStatusTakesAnything(t *testing.T) {
	g := NewWithT(t)
	widget := "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: default}\n" + policy("w", selecting("example.com/v1", "Widget"))
	g.Expect(stateOf(t, cluster+widget, "widget/w -f -")).To(Equal(prism.StatePropagated))
	g.Expect(stateOf(t, cluster+"status: {kubernetesVersion: v1.35.0}\n"+widget, "widget/w -f -")).To(Equal(prism.StateFailed))

	hungry := `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: train}
spec:
  replicas: 5000
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec: {containers: [{name: c, image: c, resources: {requests: {cpu: 64, memory: 512Gi, example.com/gpu: 8}, limits: {example.com/gpu: 8}}}]}
` + policy("train", selecting("apps/v1", "Deployment")+"\n  placement: {replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}}")
	g.Expect(run(t, cluster+hungry, "explain deploy/train --offline -f -")).To(exits(0, "Propagated", "paris", "5000 replicas"))
}

func TestCheckFailsAtTheChosenSeverity(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, "", "check --offline -f EXAMPLES")).To(exits(1, "Error", "Deployment shop/checkout", "40-broken.yaml:11", "checkout-limits"))
	g.Expect(run(t, "", "check --offline -f EXAMPLES -l app=storefront")).To(exits(0, "in 2 objects and 0 policies."))
	idle := cluster + policy("idle", selecting("v1", "Secret"))
	g.Expect(run(t, idle, "check --offline -f -")).To(exits(0, "PropagationPolicy default/idle"))
	g.Expect(run(t, idle, "check --offline -f - --fail-on info")).To(exits(1))

	got := run(t, idle, "check --offline -f EXAMPLES -f - --fail-on never -o json")
	g.Expect(got).To(exits(0))
	var report struct{ Findings []prism.Finding }
	g.Expect(json.Unmarshal([]byte(got.Out), &report)).To(Succeed())
	g.Expect(report.Findings[0].Severity).To(Equal(prism.SeverityError))
	g.Expect(report.Findings[len(report.Findings)-1].Severity).NotTo(Equal(prism.SeverityError))
}

func TestRefusalsNameTheLine(t *testing.T) {
	g := NewWithT(t)
	invalid := policy("bad", selecting("v1", "Secret")+"\n  conflictResolution: Sometimes")
	g.Expect(run(t, invalid, "check --offline -f -")).To(fails("<stdin>:7: ", "Sometimes"))
	g.Expect(run(t, secret+invalid, "diff --base EXAMPLES -f -")).To(fails("<stdin>:12: ", "Sometimes"))
}

func TestRenderPrintsWhatAClusterGets(t *testing.T) {
	g := NewWithT(t)
	got := run(t, "", "render deploy/storefront --cluster member2 --offline -f EXAMPLES")
	g.Expect(got).To(exits(0, "# Cluster: member2", "replicas: 2", "image: mirror.example.com/nginx:1.27"))
	g.Expect(files.Parse("out", []byte(got.Out))).To(HaveLen(1))
}

func TestRenderCommentsOutSecrets(t *testing.T) {
	g := NewWithT(t)
	got := run(t, cluster+secret+policy("db", selecting("v1", "Secret")), "render --offline -f -")
	g.Expect(got).To(And(exits(0, "password: '***'"), HaveField("Err", ContainSubstring("masked"))))
	g.Expect(files.Parse("out", []byte(got.Out))).To(BeEmpty())
}

func TestRenderFailsButKeepsTheOtherClusters(t *testing.T) {
	broken := example(t, "20-override.yaml", "image-mirror", "broken", "imageOverrider", "plaintext", "component: Registry", "path: /data/k")
	NewWithT(t).Expect(run(t, broken, "render deploy/storefront --offline -f EXAMPLES -f -")).To(And(
		fails("Deployment shop/storefront for member2: ", "broken"), HaveField("Out", holds("# Cluster: member1"))))
}

func TestRenderWritesAFolderPerCluster(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	roles := "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: 'a:b'}\n---\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: 'a:c'}\n"
	input := roles + secret + policy("db", selecting("v1", "Secret")) + policy("roles", selecting("rbac.authorization.k8s.io/v1", "Role"))
	g.Expect(run(t, input, "render --offline -f EXAMPLES -f - --output-dir out")).To(And(exits(0), HaveField("Err", holds("left out 3 objects", "--reconcile=assist"))))
	for _, member := range []string{"member1", "member2"} {
		g.Expect(os.ReadDir(filepath.Join("out", member))).To(ConsistOf(
			HaveField("Name()", "default_role.rbac.authorization.k8s.io_a-b.yaml"), HaveField("Name()", "default_role.rbac.authorization.k8s.io_a-c.yaml"),
			HaveField("Name()", "default_secret_db.yaml.masked"),
			HaveField("Name()", "shop_configmap_storefront-settings.yaml"), HaveField("Name()", "shop_deployment.apps_storefront.yaml")))
	}
}

func TestDiffExitsAsKubectlDoes(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, "", "diff --offline --base EXAMPLES -f EXAMPLES --prune")).To(exits(0, "No change"))
	reweighted := example(t, "10-storefront.yaml", "weight: 1", "weight: 4")
	g.Expect(run(t, reweighted, "diff --offline --base EXAMPLES -f -")).To(exits(1,
		"1 object affected, 2 manifests changed", "! 1 object scaled down",
		"Clusters: member1 (4), member2 (2) → member1 (2), member2 (4)", "--- member1", "-  replicas: 4\n+  replicas: 2\n"))
	g.Expect(run(t, reweighted, "diff --base EXAMPLES -f - --brief").Out).NotTo(ContainSubstring("---"))
	g.Expect(run(t, "", "diff --base EXAMPLES --delete op/image-mirror -o markdown")).To(exits(1,
		"#### Deployment shop/storefront", "```diff", "-        image: mirror.example.com/nginx:1.27"))
}

func TestDiffDeletesWhatIsAbsentOnlyWithPrune(t *testing.T) {
	g := NewWithT(t)
	const withoutOverride = "diff --base EXAMPLES -f EXAMPLES/00-namespace.yaml -f EXAMPLES/10-storefront.yaml -f EXAMPLES/30-bundle.yaml -f EXAMPLES/40-broken.yaml -f EXAMPLES/offline"
	g.Expect(run(t, "", withoutOverride)).To(And(exits(0), HaveField("Err", holds("OverridePolicy shop/image-mirror", "--prune"))))
	g.Expect(run(t, "", withoutOverride+" --prune")).To(exits(1, "changed in member2"))
}

func TestDiffPlacesNewKindsOnNewClusters(t *testing.T) {
	widget := "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w, namespace: default}\n" + policy("w", selecting("example.com/v1", "Widget"))
	NewWithT(t).Expect(run(t, cluster+widget, "diff --base EXAMPLES -f -")).To(exits(1, "Widget default/w  new", "added to member1, member2, paris"))
}

func TestAPolicysFailingObjectsAreListedOnce(t *testing.T) {
	g := NewWithT(t)
	input := cluster + shopApp + strings.Replace(shopIn("rome"), "{name: shop}", "{name: shop, labels: {a: b}}", 1)
	g.Expect(run(t, input, "check --offline -f -")).To(And(
		exits(1, "Unschedulable", "1 error"), HaveField("Out", Not(ContainSubstring("ObjectsFailing")))))
	g.Expect(run(t, input, "check --offline -f - -l a=b")).To(exits(1, "ObjectsFailing"), "the cause is out of view")

	const twoFailing = `---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: seen, labels: {a: b}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: unseen}}
---
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: default, name: p, labels: {a: b}},
  spec: {resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], placement: {clusterAffinity: {clusterNames: [rome]}}}}
`
	g.Expect(run(t, cluster+twoFailing, "check --offline -f - -l a=b")).To(exits(1, "ObjectsFailing", "2 of 2"), "one is out of view")
}
