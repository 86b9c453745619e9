package advice_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/karmada-io/karmada/pkg/resourceinterpreter/customized/declarative/luavm"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/karmada-prism/prism/pkg/engine/finding"
)

const (
	rbac            = "rbac.authorization.k8s.io/v1"
	aggregating     = "aggregationRule: {clusterRoleSelectors: [{matchLabels: {part: of}}]}"
	fromCertManager = ", annotations: {cert-manager.io/inject-ca-from: guard/serving}"
	toService       = "service: {namespace: guard, name: guard}"
	admission       = "admissionregistration.k8s.io/v1"
)

func webhooks(clientConfig string) string {
	return `webhooks: [{name: guard.example.com, admissionReviewVersions: [v1], sideEffects: None,
  clientConfig: {` + clientConfig + `}}]`
}

func propagated(apiVersion, kind, name, fields string) []string {
	return all(north, object(apiVersion, kind, name, fields),
		object("policy.karmada.io/v1alpha1", "ClusterPropagationPolicy", "p",
			"spec: {"+selectors(apiVersion+" "+kind)+", placement: {}}"))
}

func definition(conversion string) string {
	return `spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, ` + conversion + `
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`
}

func TestTheScriptForAnInjectedFieldKeepsIt(t *testing.T) {
	const bundle = ", caBundle: Y2E="
	hooks := func(bundle string) string { return webhooks(toService + bundle) }
	for name, c := range map[string]struct {
		apiVersion, kind, name string
		fields                 func(bundle string) string
	}{
		"cert-manager":    {admission, "ValidatingWebhookConfiguration", "guard" + fromCertManager, hooks},
		"its own patcher": {admission, "MutatingWebhookConfiguration", "guard", hooks},
		"an APIService": {"apiregistration.k8s.io/v1", "APIService", "v1.example.com" + fromCertManager,
			func(bundle string) string {
				return "spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: " +
					"1, " + toService + bundle + "}"
			}},
		"a CRD": {"apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com" + fromCertManager,
			func(bundle string) string {
				return definition("conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], " +
					"clientConfig: {" + toService + bundle + "}}},")
			}},
		"an aggregated role": {rbac, "ClusterRole", "all", func(bundle string) string {
			return aggregating + strings.Replace(bundle, "caBundle: Y2E=", "rules: [{verbs: [get], nonResourceURLs: [/]}]", 1)
		}},
		"OpenShift": {"v1", "ConfigMap", `ca, annotations: {service.beta.openshift.io/inject-cabundle: "true"}`,
			func(bundle string) string {
				return strings.Replace(bundle, ", caBundle: Y2E=", "data: {service-ca.crt: ca}", 1)
			}},
	} {
		var script string
		retain := func(message string) []string {
			_, script, _ = strings.Cut(message, "customizations.retention.luaScript: ")
			return all(object("config.karmada.io/v1alpha1", "ResourceInterpreterCustomization", "ca", fmt.Sprintf(
				"spec: {target: {apiVersion: %s, kind: %s}, customizations: {retention: {luaScript: %q}}}",
				c.apiVersion, c.kind, script)))
		}
		mend(t, finding.InjectedFieldRemoved, map[string]mending{
			name: {documents: propagated(c.apiVersion, c.kind, c.name, c.fields("")),
				says: "remove it in north each time", adds: retain},
		})
		g, desired, observed := NewWithT(t), &unstructured.Unstructured{}, &unstructured.Unstructured{}
		g.Expect(yaml.Unmarshal([]byte(object(c.apiVersion, c.kind, c.name, c.fields(""))), desired)).To(Succeed())
		g.Expect(yaml.Unmarshal([]byte(object(c.apiVersion, c.kind, c.name, c.fields(bundle))), observed)).To(Succeed())
		g.Expect(luavm.New(false, 1).Retain(desired, observed, script)).To(Equal(observed), name)

		// The script runs on the kind's other objects too.
		if c.apiVersion != rbac && c.kind != "ConfigMap" {
			own := c.fields(", caBundle: bmV3")
			g.Expect(yaml.Unmarshal([]byte(object(c.apiVersion, c.kind, c.name, own)), desired)).To(Succeed())
			g.Expect(luavm.New(false, 1).Retain(desired, observed, script)).To(Equal(desired), name)
		}
		if c.apiVersion == admission {
			delete(desired.Object, "webhooks")
			g.Expect(luavm.New(false, 1).Retain(desired, observed, script)).To(Equal(desired), name)
		}
	}
	NewWithT(t).Expect(findingsIn(t,
		propagated(admission, "ValidatingWebhookConfiguration", "guard", hooks(", caBundle: Cg==")), "")).To(
		ConsistOf(HaveField("Message", ContainSubstring("Take the caBundle out"))))
	expectQuiet(t, map[string][]string{
		"a role whose parts are propagated": append(propagated(rbac, "ClusterRole", "all", aggregating),
			object(rbac, "ClusterRole", "part, labels: {part: of}", "")),
		"an override in place of the injector": append(
			propagated(admission, "ValidatingWebhookConfiguration", "guard"+fromCertManager, hooks("")),
			object("policy.karmada.io/v1alpha1", "ClusterOverridePolicy", "o", `spec: {overrideRules: [{overriders: {
  annotationsOverrider: [{operator: remove, value: {cert-manager.io/inject-ca-from: guard/serving}}],
  plaintext: [{operator: add, path: /webhooks/0/clientConfig/caBundle, value: Y2E=}]}}], `+
				selectors(admission+" ValidatingWebhookConfiguration")+"}")),
		"a bundle of its own": propagated(admission, "ValidatingWebhookConfiguration", "guard", hooks(bundle)),
		"a public address": propagated(admission, "ValidatingWebhookConfiguration", "guard",
			webhooks("url: 'https://example.com'")),
		"a CRD without conversion": propagated("apiextensions.k8s.io/v1", "CustomResourceDefinition",
			"widgets.example.com"+fromCertManager, definition("")),
		"a plain ConfigMap": propagated("v1", "ConfigMap", "c"+fromCertManager, ""),
	})
}
