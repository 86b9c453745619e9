package redact_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/klog/v2"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/cli"
	"github.com/karmada-prism/prism/pkg/cli/connect/offline"
	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/redact"
)

func (w *world) shared() []*unstructured.Unstructured {
	var objects []*unstructured.Unstructured
	for _, object := range w.objects {
		objects = append(objects, object.DeepCopy())
	}
	w.Expect(redact.SnapshotToShare(objects, match.Selects)).To(Succeed())
	return objects
}

func (w *world) expectTheSameViewsOnceShared(seed uint64, canaries []string) {
	live := w.allViews()
	w.objects = w.shared()
	w.Expect(find(w.text(w.objects), canaries)).To(BeEmpty(), "seed %d", seed)
	w.Expect(strings.Split(w.allViews(), ",")).To(BeComparableTo(strings.Split(live, ",")), "seed %d", seed)
}

func TestASnapshotToShareStillHidesSecretsAndGivesTheSameViews(t *testing.T) {
	defer klog.CaptureState().Restore()
	captureLog()
	for seed := range uint64(fewSeeds) {
		newWorld(t, seed).expectTheSameViewsOnceShared(seed, append([]string{inWildcard}, values...))
	}
}

const (
	settings = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: home, name: settings, annotations: {example.com/note: Canary0,
    kubectl.kubernetes.io/last-applied-configuration: "{\"apiVersion\":\"v1\",\"data\":{\"name\":\"Canary1\"},\"kind\":\"ConfigMap\"}\n"}},
  data: {name: Canary1, a.yaml: "# Canary2\ndb: {pin: 4711, password: Canary3}\n", b.json: '{"z": "Canary4", "a": [true, "\"Canary5"]}'}}`
	workload = `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: home, name: web}, spec: {replicas: 2,
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {a: Canary6}}, spec: {containers: [{
    name: web, image: "nginx:1", command: [Canary7], args: [Canary8, Canary9], env: [{name: A, value: Canary10}],
    resources: {requests: {cpu: 100m}}, envFrom: [{configMapRef: {name: settings}}],
    livenessProbe: {httpGet: {port: 80, httpHeaders: [{name: Authorization, value: Canary11}]}}}]}}}}`
	everything = `{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {namespace: home, name: all},
  spec: {propagateDeps: true, resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}], placement: {}}}`
	container = "/spec/template/spec/containers/0"
)

func overrideOf(name, selector, overriders string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: OverridePolicy, metadata: {namespace: home, name: ` + name + `},
  spec: {resourceSelectors: [` + selector + `], overrideRules: [{overriders: {` + overriders + `}}]}}`
}

func (w *world) contentOverride(name string) string {
	value := pick(w, "Canary1", "Canary3", "Canary10", "Canary20", "Canary21")
	if w.oneIn(2) {
		return overrideOf(name, "{apiVersion: v1, kind: ConfigMap}", pick(w,
			"plaintext: ["+patch("replace", "/data/name", value)+"]",
			"annotationsOverrider: [{operator: add, value: {example.com/note: "+value+"}}]",
			"fieldOverrider: [{fieldPath: /data/a.yaml, yaml: [{subPath: /db/password, operator: replace, value: "+value+"}]}]",
			"fieldOverrider: [{fieldPath: /data/a.yaml, yaml: [{subPath: /more, operator: add, value: {count: 3, b: "+value+"}}]}]",
			"fieldOverrider: [{fieldPath: /data/b.json, json: [{subPath: /a/-, operator: add, value: "+value+"}]}]"))
	}
	return overrideOf(name, "{apiVersion: apps/v1, kind: Deployment}", pick(w,
		"plaintext: ["+patch("add", container+"/env/-", "{name: B, value: "+value+"}")+"]",
		"plaintext: ["+patch("replace", container+"/env/0/value", value)+"]",
		"argsOverrider: [{containerName: web, operator: remove, value: [Canary8]}]",
		"commandOverrider: [{containerName: web, operator: add, value: ["+value+"]}]",
		"imageOverrider: [{component: Tag, operator: replace, value: two}]"))
}

// contentWorld has settled on these documents.
func contentWorld(t *testing.T, seed uint64, overrides func(*world) []string) *world {
	w := &world{WithT: NewWithT(t), t: t, random: rand.New(rand.NewPCG(seed, 0)), mode: prism.ModeFull}
	cluster := strings.Replace(member("m1"), "apiEnablements: [",
		"apiEnablements: [{groupVersion: apps/v1, resources: [{name: deployments, kind: Deployment}]}, ", 1)
	for _, document := range append([]string{cluster, namespace("home"), settings, workload, everything}, overrides(w)...) {
		w.objects = append(w.objects, w.admitted(document))
	}
	w.settle()
	return w
}

func TestASnapshotToShareHidesContentAndGivesTheSameViews(t *testing.T) {
	defer klog.CaptureState().Restore()
	captureLog()
	drifted := 0
	for seed := range uint64(manySeeds) {
		w := contentWorld(t, seed, func(w *world) []string {
			return []string{w.contentOverride("a"), w.contentOverride("b"), w.contentOverride("c")}
		})
		w.Expect(strings.Count(w.text(w.objects), `"kind":"Work"`)).To(BeNumerically(">=", 2))
		switch w.random.IntN(4) {
		case 0:
			w.objects = append(w.objects, w.admitted(w.contentOverride("late")))
		case 1:
			w.each("ConfigMap", func(o *unstructured.Unstructured) {
				w.set(o, "# Canary22\ndb: {pin: 4711, password: Canary3}\n", "data", "a.yaml")
			})
		}
		drifted += strings.Count(w.allViews(), "WorkDrifted")
		w.expectTheSameViewsOnceShared(seed, []string{"Canary", "pin: 4711"})
	}
	NewWithT(t).Expect(drifted).To(BeNumerically(">", 0))
}

func TestACustomKindKeepsOnlyWhatSaysWhereItGoes(t *testing.T) {
	w := &world{WithT: NewWithT(t), t: t}
	for _, document := range []string{
		`{apiVersion: example.io/v1, kind: Database, metadata: {name: db}, spec: {password: Canary, secret: Canary, size: kept-1,
		  values: {dsn: Canary}, secretRef: {name: kept-2}, pod: {containers: [{image: kept-3, env: [{name: kept-4, value: Canary}]}]}}}`,
		`{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: db}, spec: {
		  target: {kind: Database}, customizations: {replicaResource: {luaScript: "return obj.spec.size"}}}}`,
		`{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: {name: f}, spec: {jobManager: {resource: {memory: kept-5}},
		  flinkConfiguration: {taskmanager.numberOfTaskSlots: kept-6, s3.secret-key: Canary}}}`,
		`{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: m}, spec: {
		  proxyURL: "http://me:Canary@kept-7", proxyHeader: {a: Canary}}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: karmada-prism-brake}, data: {cause: kept-8}}`,
	} {
		w.objects = append(w.objects, w.parse(w.json(document)))
	}
	text := w.text(w.shared())
	w.Expect(text).NotTo(ContainSubstring("Canary"))
	w.Expect(strings.Count(text, "kept-")).To(Equal(8), text)
}

func TestCommandsOnASharedSnapshotNeitherGuessNorYieldAMaskToApply(t *testing.T) {
	t.Setenv("KUBECONFIG", os.DevNull)
	const secret = `{apiVersion: v1, kind: Secret, metadata: {namespace: home, name: db}, stringData: {password: Canary}}`
	w := contentWorld(t, 0, func(*world) []string { return []string{secret, propagation("rest")} })
	marker := offline.Marker{Settings: map[string]string{"karmada-version": "v1.19"}, Kinds: kinds.Builtin().All()}
	marker.SetGroupVersionKind(prism.SchemeGroupVersion.WithKind("Snapshot"))
	marker.Name = "snapshot"
	text := "---\n" + w.text(marker)
	for _, object := range w.shared() {
		text += "\n---\n" + w.text(object)
	}
	base := filepath.Join(t.TempDir(), "snapshot.yaml")
	w.Expect(os.WriteFile(base, []byte(text), 0o600)).To(Succeed())
	run := func(stdin string, args ...string) (int, string) {
		var out strings.Builder
		code := cli.Run(t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &out, ErrOut: &out})
		return code, out.String()
	}
	const gap = "cannot compare"
	for _, change := range []string{
		workload, secret, strings.Replace(workload, "Canary10", "another", 1),
		overrideOf("o", "{apiVersion: apps/v1, kind: Deployment}", "argsOverrider: [{containerName: web, operator: remove, value: [Canary8]}]"),
	} {
		code, out := run(change, "diff", "--base", base, "-f", "-", "--fail-on", "any")
		w.Expect(code).To(Equal(1), out)
		w.Expect(out).To(And(ContainSubstring(gap), Not(ContainSubstring("changed in"))), change)
	}
	_, out := run(strings.Replace(workload, "nginx:1", "nginx:2", 1), "diff", "--base", base, "-f", "-")
	w.Expect(out).To(And(ContainSubstring("changed in m1"), ContainSubstring("nginx:2"), Not(ContainSubstring("Canary"))))
	code, out := run(overrideOf("o", "{apiVersion: apps/v1, kind: Deployment}", "labelsOverrider: [{operator: add, value: {a: b}}]"),
		"diff", "--base", base, "-f", "-", "--fail-on", "RemovedFromCluster")
	w.Expect(out).NotTo(ContainSubstring(gap))
	w.Expect(code).To(BeZero(), out)
	_, out = run("", "render", "deploy/web", "-n", "home", "--offline", "-f", base)
	w.Expect(out).To(And(ContainSubstring(prism.MaskedLabel), ContainSubstring("cannot be applied")))
}

func TestAnImageOverrideKeepsOnlyTheValueThatItParses(t *testing.T) {
	defer klog.CaptureState().Restore()
	captureLog()
	withEnv := func(name, env string) string {
		return strings.NewReplacer("home, name: web", "home, name: "+name, "{name: A, value: Canary10}", env).Replace(workload)
	}
	const selector = "{apiVersion: apps/v1, kind: Deployment, name: operator}"
	for _, other := range []string{
		"labelsOverrider: [{operator: add, value: {a: b}}]",
		"plaintext: [" + patch("add", container+"/env/0", "{name: C, value: Canary23}") + "]",
	} {
		w := contentWorld(t, 0, func(*world) []string {
			return []string{
				withEnv("operator", "{name: A, value: Canary20}, {name: IMAGE, value: 'agent:1'}"),
				withEnv("bystander", "{name: A, value: Canary21}, {name: B, value: Canary22}"),
				overrideOf("a", selector, "plaintext: ["+patch("replace", container+"/env/1/value", "helper")+"]"),
				overrideOf("b", selector, "imageOverrider: [{predicate: {path: "+container+"/env/1/value}, component: Registry, operator: replace, value: mirror.io}]"),
				overrideOf("c", selector, other),
			}
		})
		w.expectTheSameViewsOnceShared(0, []string{"Canary"})
		w.Expect(w.text(w.objects)).To(And(ContainSubstring("agent:1"), ContainSubstring("mirror.io/helper")))
	}
}

func TestContentThatAScriptNamesIsKept(t *testing.T) {
	w := &world{WithT: NewWithT(t), t: t}
	for _, document := range []string{
		`{apiVersion: example.io/v1, kind: Database, metadata: {name: db, annotations: {example.io/config: kept-1, example.io/note: Canary}},
		  spec: {parameters: {login: kept-2, password: Canary}, data: {login: Canary}, env: [{name: CONFIG, value: kept-3}, {name: PIN, value: Canary}]}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: other, annotations: {example.io/config: Canary}}}`,
		`{apiVersion: config.karmada.io/v1alpha1, kind: ResourceInterpreterCustomization, metadata: {name: db}, spec: {
		  target: {kind: Database}, customizations: {dependencyInterpretation: {luaScript:
		    "add(obj.metadata.annotations['example.io/config']) add(obj.spec.parameters.login)
		     for _, e in ipairs(obj.spec.env) do if e.name == 'CONFIG' then add(e.value) end end"}}}}`,
	} {
		w.objects = append(w.objects, w.parse(w.json(document)))
	}
	text := w.text(w.shared())
	w.Expect(text).NotTo(ContainSubstring("Canary"))
	w.Expect(strings.Count(text, "kept-")).To(Equal(3), text)
}
