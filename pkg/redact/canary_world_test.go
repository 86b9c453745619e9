package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	"github.com/karmada-prism/prism/pkg/engine"
	"github.com/karmada-prism/prism/pkg/input/interpreter"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/memo"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
	"github.com/karmada-prism/prism/pkg/whatif/controllers"
)

// The canaries. Only the Secret home/s or away/s, and overrides that select it by kind, have the first four.
const (
	inKey        = "CanaryKey"
	inValue      = "CanaryValue"
	inAnnotation = "CanaryAnnotation"
	inOverride   = "CanaryOverride"
	// inWildcard is written into every kind, so a ConfigMap's manifest may show it.
	inWildcard = "CanaryWildcard"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// world is a random control plane. It settles, and then things go wrong.
type world struct {
	*WithT
	t      *testing.T
	random *rand.Rand
	mode   prism.Mode
	// namespace is the Secret's. The tenant's is home.
	namespace string
	script    []*configv1alpha1.ResourceInterpreterCustomization
	objects   []*unstructured.Unstructured
}

func pick[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{WithT: NewWithT(t), t: t, random: rand.New(rand.NewPCG(seed, 0))}
	w.mode, w.namespace = pick(w, prism.ModeAssist, prism.ModeFull), pick(w, "home", "away")
	documents := []string{member("m1"), member("m2"), namespace("home"), namespace("away"), w.secret(inValue)}
	if w.oneIn(2) {
		documents = append(documents, configMap)
	}
	if !w.oneIn(5) {
		documents = append(documents, propagation("all"))
	}
	for i := range w.random.IntN(4) {
		documents = append(documents, w.override("old-"+strconv.Itoa(i)))
	}
	for _, document := range documents {
		w.objects = append(w.objects, w.admitted(document))
	}
	w.settle()
	for range w.random.IntN(4) {
		pick(w, w.editSecret, w.refuseWorks, w.addOverride, w.breakScript, w.deleteSome, w.pointBindingAtConfigMap)()
	}
	return w
}

func member(name string) string {
	return `{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: ` + name + `},
  spec: {syncMode: Pull}, status: {conditions: [{type: Ready, status: "True", reason: Ready,
    message: ready, lastTransitionTime: "2026-01-01T00:00:00Z"}],
  apiEnablements: [{groupVersion: v1,
    resources: [{name: configmaps, kind: ConfigMap}, {name: secrets, kind: Secret}]}]}}`
}

func namespace(name string) string {
	return `{apiVersion: v1, kind: Namespace, metadata: {name: ` + name + `}}`
}

// configMap is the tenant's, and has the name that overrides give to the Secret.
const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: home, name: s}, data: {own: text}}`

func propagation(name string) string {
	return `{apiVersion: policy.karmada.io/v1alpha1, kind: ClusterPropagationPolicy, metadata: {name: ` + name + `},
  spec: {resourceSelectors: [{apiVersion: v1, kind: Secret}, {apiVersion: v1, kind: ConfigMap}], placement: {}}}`
}

func (w *world) copyAnnotation() string {
	return pick(w, "kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original",
		"openshift.io/token-secret.value", "example.com/note")
}

func (w *world) secret(value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, data: {%s: %s},
  metadata: {namespace: %s, name: s, annotations: {%s: %s, example.com/%s: "{? [%s]: x}"}}}`,
		inKey, encoded(value), w.namespace, w.copyAnnotation(), inAnnotation, inKey, inAnnotation)
}

func patch(operator, path, value string) string {
	if value == "" {
		return fmt.Sprintf("{operator: %s, path: %q}", operator, path)
	}
	return fmt.Sprintf("{operator: %s, path: %q, value: %s}", operator, path, value)
}

// override returns a policy that renames the Secret, writes into it or fails on it.
func (w *world) override(name string) string {
	rename := []string{
		patch("replace", pick(w, "/kind", "/kind", "ignored/kind"), "ConfigMap"),
		patch("replace", "/metadata/namespace", "home"),
		patch("replace", "/metadata/name", pick(w, "s", "s", "other")),
	}
	w.random.Shuffle(len(rename), func(i, j int) { rename[i], rename[j] = rename[j], rename[i] })
	selectors, value, key := "{apiVersion: v1, kind: Secret}", inOverride, inKey
	overriders := "plaintext: [" + strings.Join(rename[:pick(w, 1, 2, 3, 3, 3)], ", ") + "]"
	switch w.random.IntN(4) {
	case 0:
		selectors, value, key = pick(w, "", `{apiVersion: "*", kind: "*", name: s}`), inWildcard, "shared"
		overriders = w.writing(key, value)
	case 1:
		overriders = pick(w, w.writing(key, value), w.failing())
	}
	return fmt.Sprintf(`{apiVersion: policy.karmada.io/v1alpha1, kind: %s,
  metadata: {namespace: %s, name: %s, annotations: {%s: %s}},
  spec: {resourceSelectors: [%s], overrideRules: [{targetCluster: {%s}, overriders: {%s}}]}}`,
		pick(w, "OverridePolicy", "ClusterOverridePolicy"), pick(w, w.namespace, "home"), name,
		w.copyAnnotation(), value,
		selectors, pick(w, "", "", "clusterNames: [m1]"), overriders)
}

func (w *world) writing(key, value string) string {
	return pick(w,
		"plaintext: ["+patch("add", "/data/"+key, encoded(value))+"]",
		"plaintext: ["+patch("add", "/data", "{"+key+": "+encoded(value)+"}")+"]",
		"plaintext: ["+patch("add", "/stringData", "{"+key+": "+value+"}")+"]",
		"plaintext: ["+patch("add", "/"+key, "["+value+"]")+"]",
		"annotationsOverrider: [{operator: add, value: {example.com/"+key+": "+value+"}}]",
	)
}

func (w *world) failing() string {
	annotation := "/metadata/annotations/example.com~1" + inKey
	return pick(w,
		"plaintext: ["+patch("add", "/data/"+inKey+"/below", inOverride)+"]",
		"plaintext: ["+patch("add", "/dta/"+inKey, inOverride)+"]",
		"imageOverrider: [{predicate: {path: /data/"+inKey+"}, component: Tag, operator: add, value: "+inOverride+"}]",
		"fieldOverrider: [{fieldPath: "+annotation+", yaml: [{subPath: /a, operator: add, value: "+inOverride+"}]}]",
	)
}

func (w *world) json(document string) []byte {
	data, err := yaml.YAMLToJSON([]byte(document))
	w.Expect(err).NotTo(HaveOccurred(), document)
	return data
}

func (w *world) parse(data []byte) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	w.Expect(object.UnmarshalJSON(data)).To(Succeed())
	return object
}

func (w *world) admitted(document string) *unstructured.Unstructured {
	object := w.parse(w.json(document))
	if object.GetKind() == "ClusterOverridePolicy" {
		object.SetNamespace("")
	}
	data, err := apiserver.Object(karmada.Linked, []byte(w.text(object)), nil)
	w.Expect(err).NotTo(HaveOccurred(), document)
	return w.parse(data)
}

func (w *world) text(value any) string {
	data, err := json.Marshal(value)
	w.Expect(err).NotTo(HaveOccurred())
	return string(data)
}

var servedKinds = []model.Kind{
	{GroupKind: schema.GroupKind{Kind: "Secret"}, Version: "v1", Resource: "secrets", Namespaced: true, Synced: true},
	{GroupKind: schema.GroupKind{Kind: "ConfigMap"}, Version: "v1", Resource: "configmaps",
		Namespaced: true, Synced: true},
	{GroupKind: schema.GroupKind{Group: "apps", Kind: "Deployment"}, Version: "v1", Resource: "deployments",
		Namespaced: true, Synced: true},
	{GroupKind: schema.GroupKind{Kind: "Namespace"}, Version: "v1", Resource: "namespaces", Synced: true},
}

// views evaluates objects as a server would that has just listed them.
func (w *world) views(objects []*unstructured.Unstructured) *memo.Views {
	s := store.New()
	for _, kind := range servedKinds {
		s.SetKind(kind)
	}
	for i, object := range objects {
		decoded, err := model.Decode([]byte(w.text(object)))
		w.Expect(err).NotTo(HaveOccurred())
		decoded.Metadata().ResourceVersion = strconv.Itoa(i + 1)
		s.Put(decoded)
	}
	settings, err := karmada.DefaultFlags().Settings()
	w.Expect(err).NotTo(HaveOccurred())
	e := &engine.Engine{Settings: settings, Mode: w.options().Mode, Interpreter: interpreter.Offline(w.script)}
	return memo.New(e, s)
}

func (w *world) settle() {
	v := w.views(w.objects)
	w.Expect(controllers.Converge(w.t.Context(), v)).Error().NotTo(HaveOccurred())
	w.objects = nil
	v.Update(func(s *store.Store) {
		for object := range s.All() {
			data, err := model.Encode(object)
			w.Expect(err).NotTo(HaveOccurred())
			w.objects = append(w.objects, w.parse(data))
		}
	})
	v.Flush()
	slices.SortFunc(w.objects, func(a, b *unstructured.Unstructured) int {
		return model.KeyOfObject(a).Compare(model.KeyOfObject(b))
	})
}

func (w *world) each(kind string, change func(object *unstructured.Unstructured)) {
	for _, object := range w.objects {
		if object.GetKind() == kind {
			change(object)
		}
	}
}

func (w *world) set(object *unstructured.Unstructured, value any, path ...string) {
	w.Expect(unstructured.SetNestedField(object.Object, value, path...)).To(Succeed())
}

func (w *world) editSecret() {
	w.each("Secret", func(secret *unstructured.Unstructured) {
		w.set(secret, encoded(inValue+"2"), "data", pick(w, inKey, inKey+"2"))
	})
}

// asProse quotes JSON in no format that could be recognized.
var asProse = strings.NewReplacer("{", " ", "}", " ", "[", " ", "]", " ", `"`, "", `\`, "").Replace

// refuseWorks has a member's webhook quote the whole of a Secret's manifests.
func (w *world) refuseWorks() {
	w.each("Work", func(work *unstructured.Unstructured) {
		if work.GetAnnotations()["resourcebinding.karmada.io/name"] == "s-secret" {
			message := "admission webhook denied " + asProse(w.text(work.Object["spec"]))
			condition := map[string]any{"type": "Applied", "status": "False", "message": message}
			w.set(work, []any{condition}, "status", "conditions")
		}
	})
}

func (w *world) addOverride() {
	w.objects = append(w.objects, w.admitted(w.override("new-"+strconv.Itoa(len(w.objects)))))
}

func (w *world) breakScript() {
	script := &configv1alpha1.ResourceInterpreterCustomization{}
	script.Spec.Target = configv1alpha1.CustomizationTarget{APIVersion: "v1", Kind: "Secret"}
	script.Spec.Customizations.ReplicaResource = &configv1alpha1.ReplicaResourceRequirement{
		LuaScript: `function GetReplicas(o) for key, value in pairs(o.data) do error(key .. value) end end`,
	}
	w.script = append(w.script[:0], script)
}

// deleteSome takes away the Secret, its binding or the overrides, and leaves their Works behind.
func (w *world) deleteSome() {
	secret, binding, overrides := w.oneIn(3), !w.oneIn(3), w.oneIn(3)
	w.objects = slices.DeleteFunc(w.objects, func(object *unstructured.Unstructured) bool {
		// What a deleted wildcard left in a ConfigMap's Work is that ConfigMap's content.
		byKind := strings.HasSuffix(object.GetKind(), "OverridePolicy") && !strings.Contains(w.text(object), inWildcard)
		return secret && object.GetKind() == "Secret" || binding && object.GetName() == "s-secret" ||
			overrides && byKind
	})
}

func (w *world) pointBindingAtConfigMap() {
	w.each("ResourceBinding", func(binding *unstructured.Unstructured) {
		w.set(binding, "ConfigMap", "spec", "resource", "kind")
		w.set(binding, "home", "spec", "resource", "namespace")
	})
}
