package redact

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/model"
)

func decode[T model.Object](t *testing.T, document string) T {
	t.Helper()
	g := NewWithT(t)
	data, err := yaml.YAMLToJSON([]byte(document))
	g.Expect(err).NotTo(HaveOccurred())
	object, err := model.Decode(data)
	g.Expect(err).NotTo(HaveOccurred())
	return object.(T)
}

// workDocument is the Work of a binding in shop, whose ID is its name.
func workDocument(binding, annotations, manifest string) string {
	return fmt.Sprintf(`
---
{apiVersion: work.karmada.io/v1alpha1, kind: Work, spec: {workload: {manifests: [%s]}},
 metadata: {namespace: karmada-es-paris, name: w, labels: {resourcebinding.karmada.io/permanent-id: %[2]q},
  annotations: {resourcebinding.karmada.io/namespace: shop, resourcebinding.karmada.io/name: %[2]q, %s}}}`,
		manifest, binding, annotations)
}

// record is a Work's note that the policy p wrote a value at a path.
func record(annotation, path, value string) string {
	return fmt.Sprintf(`policy.karmada.io/%s: '[{"policyName":"p","overriders":{"plaintext":[%s]}}]'`,
		annotation, fmt.Sprintf(`{"path":%q,"operator":"add","value":%q}`, path, value))
}

const configMapManifest = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: db}, data: {a: text}}"

var configMapTemplate = Template{
	Key: model.Key{Kind: "ConfigMap", Namespace: "shop", Name: "db"}, APIVersion: "v1",
	Render: func(string, func(*model.Policy) *model.Policy) []byte { return nil },
}

// configMapBinding has its name as its ID.
func configMapBinding(t *testing.T, name string) *model.Binding {
	return decode[*model.Binding](t, `{apiVersion: work.karmada.io/v1alpha2, kind: ResourceBinding,
  metadata: {namespace: shop, name: `+name+`, labels: {resourcebinding.karmada.io/permanent-id: `+name+`}},
  spec: {resource: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: db}}}`)
}

func TestAWorkOfUncertainOriginIsWithheld(t *testing.T) {
	renaming := record("applied-overrides", "/kind", "ConfigMap")
	lenient := record("applied-overrides", "x//kind", "ConfigMap")
	writing := record("applied-overrides", "/data/a", "text")
	for name, test := range map[string]struct {
		binding, record string
		// bound says that the binding exists, and names the ConfigMap.
		bound, shown bool
	}{
		"renamed, with its binding":             {"db-configmap", renaming, true, true},
		"not renamed, and its binding is gone":  {"db-configmap", writing, false, true},
		"not renamed, with a hand-made binding": {"by-hand", writing, true, true},
		"it never had a binding":                {"", "", false, true},
		"renamed, and its binding is gone":      {"db-configmap", renaming, false, false},
		"another's, whose binding is gone":      {"db-secret", "", false, false},
		"another's, whose binding was edited":   {"db-secret", renaming, true, false},
		"renamed by a lenient path":             {"db-secret", lenient, true, false},
		"its record is malformed":               {"db-secret", "policy.karmada.io/applied-overrides: '['", true, false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			work := decode[*model.Work](t, workDocument(test.binding, test.record, configMapManifest))
			template := configMapTemplate
			if test.bound {
				template.Binding = configMapBinding(t, test.binding)
			}
			shown, about := Viewer{}.Work(template, work), Source(template.Key, template.Binding, work)
			if test.shown {
				g.Expect(string(shown.JSON())).To(ContainSubstring(`"a":"text"`))
				g.Expect(about).To(Equal(template.Key))
				return
			}
			g.Expect(shown.JSON()).To(MatchJSON(
				`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"db"}}`))
			g.Expect(Compare(shown, parse([]byte("{}")))).To(ConsistOf(HaveField("Path", "")))
			g.Expect(IsSecret(about)).To(BeTrue())
		})
	}
}

func TestAnObjectThatBecomesASecretIsMasked(t *testing.T) {
	manifest := []byte(`{"apiVersion":"v1","kind":"Secret","data":{"a":"eA=="}}`)
	shown := Viewer{}.Manifest(configMapTemplate, "paris", manifest, nil)
	NewWithT(t).Expect(shown.JSON()).To(MatchJSON(`{"apiVersion":"v1","kind":"Secret","data":{"a":"***"}}`))
}

func TestAMovedObjectDoesNotShowAnotherNamespacesOverride(t *testing.T) {
	g := NewWithT(t)
	template := configMapTemplate
	template.Binding = configMapBinding(t, "db-configmap")
	records := record("applied-cluster-overrides", "/metadata/namespace", "bank") + ", " +
		record("applied-overrides", "/data/a", "text")
	work := decode[*model.Work](t, workDocument("db-configmap", records, configMapManifest))
	tenant := func(key model.Key) bool { return key.Namespace == "shop" || key.Kind == "ClusterOverridePolicy" }

	g.Expect(string(Viewer{}.Work(template, work).JSON())).To(ContainSubstring(`"a":"text"`))
	g.Expect(string(Viewer{May: tenant}.Work(template, work).JSON())).To(ContainSubstring(`"a":"***"`))
}
