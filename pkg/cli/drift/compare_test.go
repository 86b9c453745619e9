package drift

import (
	"testing"

	configv1alpha1 "github.com/karmada-io/karmada/pkg/apis/config/v1alpha1"
	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func object(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	parsed := &unstructured.Unstructured{}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(text), &parsed.Object)).To(Succeed())
	return parsed
}

func paths(c comparison) []string {
	var found []string
	for _, difference := range c.differences {
		found = append(found, difference.Path)
	}
	return found
}

// widget has a spec, of which Karmada and someone else own these fields.
func widget(spec, karmadas, others string) string {
	return `{apiVersion: example.com/v1, kind: Widget, spec: ` + spec + `, status: {phase: Up},
	  metadata: {managedFields: [
	  {manager: agent, fieldsV1: {"f:metadata": {"f:labels": {"f:karmada.io/managed": {}}},
	    "f:spec": ` + karmadas + `}},
	  {manager: kubectl-edit, fieldsV1: {"f:spec": {".": {}, ` + others + `}}}]}}`
}

func TestCompare(t *testing.T) {
	const keyed = `{"f:parts": {'k:{"id":1}': {}, 'k:{"id":2}': {}}}`
	for name, c := range map[string]struct {
		manifest, live, karmadas, others string
		want                             []string
		masked                           int
	}{
		"a default": {manifest: `{a: 1}`, live: `{a: 1, b: 2}`, karmadas: `{"f:a": {}, "f:b": {}}`},
		"an added field": {
			manifest: `{a: 1}`, live: `{a: 1, b/c: 2}`, karmadas: `{"f:a": {}}`, others: `"f:b/c": {}`,
			want: []string{"/spec/b~1c"},
		},
		"a removed false":      {manifest: `{a: false}`, live: `{}`, karmadas: `{}`, want: []string{"/spec/a"}},
		"another type":         {manifest: `{a: {b: 1}}`, live: `{a: [1]}`, karmadas: `{}`, want: []string{"/spec/a"}},
		"empty against absent": {manifest: `{a: {}, b: [], c: null}`, live: `{}`, karmadas: `{}`},
		"a keyed list in another order": {
			manifest: `{parts: [{id: 1}, {id: 2}]}`, live: `{parts: [{id: 2}, {id: 1}]}`, karmadas: keyed,
		},
		"an item from admission": {
			manifest: `{parts: [{id: 1}, {id: 2}]}`, live: `{parts: [{id: 9}, {id: 1}, {id: 2}]}`, karmadas: keyed,
		},
		"an item that the manifest no longer has": {
			manifest: `{parts: [{id: 2}]}`, live: `{parts: [{id: 1}, {id: 2}]}`, karmadas: keyed,
			want: []string{"/spec/parts/0"},
		},
		"an atomic list in another order": {
			manifest: `{args: [a, b]}`, live: `{args: [b, a, c]}`, karmadas: `{"f:args": {}}`,
			want: []string{"/spec/args/0", "/spec/args/1", "/spec/args/2"},
		},
		"a masked value": {
			manifest: `{a: "***", b: "***"}`, live: `{a: 1}`, karmadas: `{}`, want: []string{"/spec/b"}, masked: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			found := compare(object(t, "spec: "+c.manifest), object(t, widget(c.live, c.karmadas, c.others)))
			g.Expect(paths(found)).To(Equal(c.want))
			g.Expect(found.masked).To(Equal(c.masked))
		})
	}
}

func TestAKeyLeftInAConfigMapIsNoDefault(t *testing.T) {
	found := compare(object(t, `data: {a: "1"}`), object(t, `data: {a: "1", b: "2"}`))
	NewWithT(t).Expect(paths(found)).To(ConsistOf("/data/b"))
}

func TestWhatKarmadaWroteAndTheManifestLacksMayBeLeftOver(t *testing.T) {
	live := widget(`{a: 1, b: 2, protocol: TCP, resources: {}, allocated: 7}`, `{"f:a": {}, "f:b": {}, "f:protocol": {}, "f:resources": {}}`, "")
	NewWithT(t).Expect(compare(object(t, `spec: {a: 1}`), object(t, live)).leftOver).To(ConsistOf("/spec/b"))
}

func TestOnlyQuantitiesAreRespelled(t *testing.T) {
	pod := object(t, `{apiVersion: v1, kind: Pod,
	  spec: {fromTheFuture: 1, automountServiceAccountToken: false, hostPID: false,
	  containers: [{env: [{value: "0.5"}], resources: {limits: {cpu: 0.5}}}]}}`)
	canonicalize(pod)
	NewWithT(t).Expect(text(pod.Object["spec"])).To(MatchJSON(`{"fromTheFuture": 1,
	  "automountServiceAccountToken": false, "hostPID": null,
	  "containers": [{"env": [{"value": "0.5"}], "resources": {"limits": {"cpu": "500m"}}}]}`))
}

func TestRetention(t *testing.T) {
	g := NewWithT(t)
	scripts := declarative.NewConfigurableInterpreter(nil)
	type customization = configv1alpha1.ResourceInterpreterCustomization
	scripts.LoadConfig([]*customization{{Spec: configv1alpha1.ResourceInterpreterCustomizationSpec{
		Target: configv1alpha1.CustomizationTarget{APIVersion: "example.com/v1", Kind: "Widget"},
		Customizations: configv1alpha1.CustomizationRules{Retention: &configv1alpha1.LocalValueRetention{
			LuaScript: "function Retain(desired, observed) desired.spec.a = observed.spec.a return desired end",
		}},
	}}})
	live := object(t, widget(`{a: 2, b: 2}`, `{}`, ""))
	retained, err := retain(scripts, object(t, `{apiVersion: example.com/v1, kind: Widget, spec: {a: 1, b: 1}}`), live)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(paths(compare(retained, live))).To(ConsistOf("/spec/b"))

	nameless := object(t, `{apiVersion: v1, kind: ServiceAccount, secrets: [{}]}`)
	g.Expect(retain(scripts, nameless, nameless)).Error().To(HaveOccurred())
}
