package snapshot

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/files"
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
    policy.karmada.io/applied-overrides: '[{"policyName":"db","overriders":{"plaintext":[{"path":"/data/password","operator":"replace","value":"HIDDEN"}]}}]'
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

func TestMaskHidesSecretValuesAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	documents, err := files.Parse("f.yaml", []byte(withSecrets))
	g.Expect(err).NotTo(HaveOccurred())
	var objects []*unstructured.Unstructured
	for _, d := range documents {
		objects = append(objects, d.Unstructured)
	}
	g.Expect(mask(objects)).To(Succeed())
	text, err := json.Marshal(objects)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(text)).NotTo(ContainSubstring("HIDDEN"))
	g.Expect(string(text)).To(And(ContainSubstring("kept-label"), ContainSubstring("kept-setting"), ContainSubstring(`"value":{"password":"***"}`)))
	g.Expect(objects[1].GetAnnotations()).To(HaveKeyWithValue("policy.karmada.io/applied-overrides",
		`[{"policyName":"db","overriders":{"plaintext":[{"path":"/data/password","operator":"replace","value":"***"}]}}]`))
}
