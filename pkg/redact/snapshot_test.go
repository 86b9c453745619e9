package redact

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const withSecrets = `
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: shop
  annotations: {kubectl.kubernetes.io/last-applied-configuration: HIDDEN}
data: {password: HIDDEN}
---
apiVersion: work.karmada.io/v1alpha1
kind: Work
metadata:
  name: db
  namespace: karmada-es-paris
  annotations:
    policy.karmada.io/applied-overrides: '[{"policyName":"db","overriders":
      {"plaintext":[{"path":"/data/password","operator":"replace","value":"HIDDEN"}]}}]'
spec:
  workload:
    manifests: [{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: HIDDEN}}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: selects-all
  namespace: shop
  annotations: {kubectl.kubernetes.io/last-applied-configuration: HIDDEN}
spec:
  overrideRules:
  - overriders:
      plaintext:
      - {path: /data, operator: replace, value: {password: HIDDEN}}
      - {path: /metadata/labels/tier, operator: add, value: kept-label}
      fieldOverrider: [{fieldPath: /stringData/config, yaml: [{subPath: /token, operator: add, value: HIDDEN}]}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: for-a-future-secret}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret, name: later}]
  overriders: {plaintext: [{path: /data/key, operator: add, value: HIDDEN}]}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata: {name: settings, namespace: shop}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}]
  overriders: {plaintext: [{path: /data/region, operator: add, value: kept-setting}]}
`

func masked(t *testing.T, text string) []*unstructured.Unstructured {
	t.Helper()
	g := NewWithT(t)
	var objects []*unstructured.Unstructured
	for document := range strings.SplitSeq(strings.TrimPrefix(strings.TrimSpace(text), "---\n"), "\n---\n") {
		object := &unstructured.Unstructured{}
		g.Expect(yaml.Unmarshal([]byte(document), object)).To(Succeed())
		objects = append(objects, object)
	}
	g.Expect(Snapshot(objects)).To(Succeed())
	return objects
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func TestASnapshotHidesSecretValuesAndKeepsTheRest(t *testing.T) {
	g := NewWithT(t)
	objects := masked(t, withSecrets)
	g.Expect(asJSON(t, objects)).To(And(Not(ContainSubstring("HIDDEN")), ContainSubstring("kept-label"),
		ContainSubstring("kept-setting"), ContainSubstring(`"value":{"password":"*** (override 2)"}`)))
	g.Expect(objects[1].GetAnnotations()).To(HaveKeyWithValue("policy.karmada.io/applied-overrides",
		`[{"policyName":"db","overriders":{"plaintext":`+
			`[{"path":"/data/password","operator":"replace","value":"*** (override 2)"}]}}]`))
}

func overrideDocument(kind, selector, overriders string) string {
	namespace := map[string]string{"OverridePolicy": "shop"}[kind]
	return fmt.Sprintf(`
---
{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {namespace: %q, name: p},
 spec: {resourceSelectors: [%s], overrideRules: [{overriders: {%s}}]}}`, kind, namespace, selector, overriders)
}

func TestASnapshotMasksOverridesThatCouldWriteIntoASecret(t *testing.T) {
	const secret, configMap, wildcard = "{kind: Secret}", "{kind: ConfigMap}", `{kind: "*"}`
	at := func(path string) string { return "plaintext: [{operator: add, path: " + path + ", value: VALUE}]" }
	override := func(selector, overriders string) string {
		return overrideDocument("OverridePolicy", selector, overriders)
	}
	disguise := overrideDocument("ClusterOverridePolicy", secret,
		"plaintext: [{operator: add, path: /kind, value: ConfigMap}]")
	for name, test := range map[string]struct {
		text   string
		masked bool
	}{
		"a wildcard":           {override(wildcard, at("/data/a")), true},
		"no selectors":         {override("", at("/metadata/annotations/a")), true},
		"a misspelt kind":      {override("{kind: secrets}", at("/data/a")), true},
		"a misspelt path":      {override(secret, at("/spec/data/a")), true},
		"an unknown overrider": {override(secret, "laterOverrider: [{text: VALUE}]"), true},
		"a Secret in disguise": {disguise + override(configMap, at("/data/a")), true},
		"it makes a Secret": {override(configMap,
			"plaintext: [{operator: add, path: /kind, value: Secret}, "+
				"{operator: add, path: /data/a, value: VALUE}]"), true},
		"it once wrote into one": {override(configMap, at("/data/a")) +
			workDocument("db-secret", record("applied-overrides", "/data/a", "VALUE"),
				"{apiVersion: v1, kind: Secret}"), true},
		"another kind":      {override(configMap, at("/data/a")), false},
		"a wildcard's spec": {override(wildcard, at("/spec/paused")), false},
		"a wildcard's image": {override(wildcard,
			"imageOverrider: [{component: Tag, operator: add, value: VALUE}]"), false},
		"a label": {override(secret, at("/metadata/labels/a")), false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(strings.Contains(asJSON(t, masked(t, test.text)), "VALUE")).To(Equal(!test.masked))
		})
	}
}

func TestASnapshotDoesNotTellWhichSecretsAreEqual(t *testing.T) {
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {password: %s}}\n"
	objects := masked(t, fmt.Sprintf(secret+secret+secret, "a", "c2FtZQ==", "b", "c2FtZQ==", "c", "b3RoZXI="))
	NewWithT(t).Expect(objects).
		To(HaveEach(HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("password", "***")))))
}
