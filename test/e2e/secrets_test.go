package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
	"github.com/karmada-prism/prism/test/controlplane"
)

// Every Secret in these specs has this key and this value. Its length is a multiple of
// three, so its base64 form has no padding.
const (
	canaryKey   = "canary-key"
	canaryValue = "canary-value"
)

var canaryBase64 = base64.StdEncoding.EncodeToString([]byte(canaryValue))

func canarySecret(name string) string {
	return fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, data: {%s: %s},
 metadata: {name: %s, annotations: {openshift.io/token-secret.value: %s}}}
`, canaryKey, canaryBase64, name, canaryValue)
}

// secretsPolicy returns a policy of any kind. Its spec is the selectors and the rest.
func secretsPolicy(kind, metadata, selectors, rest string) string {
	return fmt.Sprintf(`---
{apiVersion: policy.karmada.io/v1alpha1, kind: %s, metadata: {%s}, spec: {resourceSelectors: [%s], %s}}
`, kind, metadata, selectors, rest)
}

const toMember1 = "placement: {clusterAffinity: {clusterNames: [member1]}}"

func patching(patches string) string {
	return "overrideRules: [{overriders: {plaintext: [" + patches + "]}}]"
}

func secretNamed(name string) string { return "{apiVersion: v1, kind: Secret, name: " + name + "}" }

const intoConfigMap = "{operator: replace, path: /kind, value: ConfigMap}"

// secretsPlanner may get ConfigMaps and policies in HOME and ask for previews, and nothing else.
const secretsPlanner = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: planner}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [policy.karmada.io], resources: ["*"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: planner}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: planner}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: HOME-planner}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: HOME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "karmada-prism:preview"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: HOME-planner}]
`

// secretsRefusal refuses the Works of the namespace AWAY, and quotes their data.
const secretsRefusal = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: AWAY}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [work.karmada.io], apiVersions: ["*"], resources: [works], operations: [CREATE]}]
  matchConditions:
    - {name: away, expression: "object.spec.workload.manifests[0].metadata.?namespace.orValue('') == 'AWAY'"}
  variables: [{name: data, expression: "object.spec.workload.manifests[0].data"}]
  validations:
    - expression: "false"
      messageExpression: "'weak password: ' + variables.data.map(k, k + '=' + variables.data[k])[0]"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: AWAY}
spec: {policyName: AWAY, validationActions: [Deny]}
`

var _ = Describe("A Secret", Label("server", "secrets"), Ordered, ContinueOnFailure, func() {
	// Prism only observes home, and writes missing Works in away.
	var home, away string
	var fill func(string) string

	// Gomega would print all of a long text, so it gets only the places that hold a canary.
	holdNone := func(canaries ...string) OmegaMatcher {
		return WithTransform(func(text string) (found []string) {
			for _, canary := range canaries {
				if i := strings.Index(text, canary); i >= 0 {
					found = append(found, text[max(0, i-200):i+len(canary)])
				}
			}
			return found
		}, BeEmpty())
	}
	holdNoValue := holdNone(canaryValue, canaryBase64)
	holdNoKeyOrValue := holdNone(canaryKey, canaryValue, canaryBase64)

	asText := func(object any, err error) (string, error) {
		if err != nil {
			return "", err
		}
		data, err := json.Marshal(object)
		return string(data), err
	}
	user := func(name string) *rest.Config {
		GinkgoHelper()
		config, err := plane.Karmada.ConfigFor(name)
		Expect(err).NotTo(HaveOccurred())
		return config
	}
	viewerOf := func(namespace string) *rest.Config {
		GinkgoHelper()
		kubectl("create", "rolebinding", "-n", namespace, "viewer", "--clusterrole=view", "--user="+namespace+"-viewer")
		return user(namespace + "-viewer")
	}
	eventsFor := func(viewer *rest.Config, namespace string) func() (string, error) {
		events := kubernetes.NewForConfigOrDie(viewer).CoreV1().Events(namespace)
		return func() (string, error) {
			return asText(events.List(ctx, metav1.ListOptions{FieldSelector: "source=karmada-prism"}))
		}
	}
	expectWork := func(name string, work prismv1alpha1.WorkState) {
		GinkgoHelper()
		Eventually(bindingStatus(home, name)).Should(HaveField("Clusters", ConsistOf(HaveField("Work", work))))
	}

	BeforeAll(func() {
		home, away = newNamespace(), newNamespace()
		fill = strings.NewReplacer("HOME", home, "AWAY", away).Replace
		// From this verbosity on, Kubernetes' client logs what it reads.
		usePrism(assist, "--reconcile-namespaces="+away, "--events=actions,findings", "--settle-time=0s", "--v=8")

		writeKey := fmt.Sprintf("{operator: add, path: /data/%s, value: %s}", canaryKey, canaryBase64)
		applyYAML(home, secretsPolicy("OverridePolicy", "name: disguise", secretNamed("disguised"),
			patching(intoConfigMap+", {operator: remove, path: /type}"))+
			secretsPolicy("OverridePolicy", "name: broken", secretNamed("broken"),
				patching("{operator: remove, path: /data/"+canaryKey+"/absent}"))+
			secretsPolicy("OverridePolicy", "name: copied, annotations: {kapp.k14s.io/original: "+canaryBase64+"}",
				secretNamed("plain"), patching(writeKey)))
		applyYAML(away, secretsPolicy("OverridePolicy", "name: early", `{apiVersion: "*", kind: "*", name: later}`,
			patching(writeKey)))
		applyYAML(away, canarySecret("unpropagated"))
		applyYAML(home, canarySecret("unpropagated")+canarySecret("plain")+canarySecret("disguised")+
			canarySecret("broken")+canarySecret("drifted")+secretsPolicy("PropagationPolicy", "name: secrets",
			secretNamed("plain")+","+secretNamed("disguised")+","+secretNamed("broken")+","+secretNamed("drifted"),
			toMember1))
		for _, name := range []string{"secret:plain", "secret:disguised", "secret:drifted"} {
			expectWork(name, prismv1alpha1.WorkApplied)
		}
		expectWork("secret:broken", prismv1alpha1.WorkRenderFailed)
		expectStockIdle()
		thing{"v1", "Secret", home, "drifted"}.work(member1).patchManifest("/data/"+canaryKey, "ZWRpdGVk")
		expectWork("secret:drifted", prismv1alpha1.WorkDrifted)
	})

	It("stays hidden from a preview that disguises it as an object that the caller may get", func() {
		applyYAML(home, fill(secretsPlanner))
		previews := prismv1alpha1client.NewForConfigOrDie(user(home + "-planner")).PropagationPreviews()
		preview := func(change string) (string, error) {
			objects, err := controlplane.Decode(fill(change))
			Expect(err).NotTo(HaveOccurred())
			question := &prismv1alpha1.PropagationPreview{}
			list, err := json.Marshal(objects)
			Expect(err).NotTo(HaveOccurred())
			Expect(json.Unmarshal(list, &question.Spec.Apply)).To(Succeed())
			return asText(previews.Create(ctx, question, metav1.CreateOptions{}))
		}
		// The caller's own ConfigMap is in each answer, which shows that the preview ran.
		own := func(name string) string {
			return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + ", namespace: HOME}}\n" +
				"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: HOME}," +
				" data: {a: own-value}}\n" +
				secretsPolicy("PropagationPolicy", "name: own, namespace: HOME",
					"{apiVersion: v1, kind: ConfigMap, name: own}", toMember1)
		}
		here := "name: new, namespace: HOME"
		theirs := "{apiVersion: v1, kind: Secret, namespace: AWAY, name: unpropagated}"
		for name, change := range map[string]string{
			"a propagated one": own("plain") +
				secretsPolicy("OverridePolicy", here, secretNamed("plain"), patching(intoConfigMap)),
			"one that the request's policy propagates": own("unpropagated") +
				secretsPolicy("PropagationPolicy", here, secretNamed("unpropagated"), toMember1) +
				secretsPolicy("OverridePolicy", here, secretNamed("unpropagated"), patching(intoConfigMap)),
			"another namespace's": own("unpropagated") +
				secretsPolicy("ClusterPropagationPolicy", "name: HOME", theirs, toMember1) +
				secretsPolicy("ClusterOverridePolicy", "name: HOME", theirs,
					patching(intoConfigMap+", {operator: replace, path: /metadata/namespace, value: HOME}")),
		} {
			Eventually(preview).WithArguments(change).Should(ContainSubstring("own-value"), name)
			Expect(preview(change)).To(holdNoKeyOrValue, name)
		}
	})

	It("keeps its keys from the view role when its Work drifts or an override fails", func() {
		viewer := viewerOf(home)
		client := prismv1alpha1client.NewForConfigOrDie(viewer)
		views := func() (string, error) {
			return asText(client.EffectiveBindings(home).List(ctx, metav1.ListOptions{}))
		}
		Eventually(views).Should(And(ContainSubstring("WorkDrifted"), ContainSubstring("OverrideFailed")))
		Expect(views()).To(And(holdNoKeyOrValue, ContainSubstring(`"driftedPaths":["/data/***"]`)))
		Expect(asText(client.PolicyMatches(home).List(ctx, metav1.ListOptions{}))).
			To(And(ContainSubstring("ObjectsFailing"), holdNoKeyOrValue))
		events := eventsFor(viewer, home)
		Eventually(events).Should(And(ContainSubstring("WorkDrifted"), ContainSubstring("OverrideFailed")))
		Expect(events()).To(holdNoKeyOrValue)
	})

	It("is masked in manifests and in a snapshot, which gives the live answers", func() {
		for _, name := range []string{"secret:plain", "secret:disguised", "secret:drifted"} {
			manifests, err := prismClient.EffectiveBindings(home).GetManifests(ctx, name, prismv1alpha1.ManifestsOptions{})
			Expect(asText(manifests, err)).To(And(ContainSubstring(`"`+canaryKey+`":"***`), holdNoValue), name)
			_, err = plane.Karmada.KubectlWithInput(ctx, string(manifests.Items[0].Manifest.Raw), "apply", "--dry-run=server", "-f", "-")
			Expect(err).To(MatchError(MatchRegexp(`(?i)invalid|base64`)), name)
		}
		taken := runPlugin("", "snapshot")
		Expect(taken.Code).To(BeZero(), taken.Err)
		Expect(taken.Out).To(holdNoValue)
		question := strings.Fields("explain -o json -n " + home +
			" secret/plain secret/disguised secret/broken secret/drifted")
		offline := runPlugin(taken.Out, append(question, "--offline", "-f", "-")...)
		Expect(pluginAnswer(offline)).To(MatchJSON(pluginAnswer(runPlugin("", question...))))
	})

	It("is not quoted in an Event or the log when the API server refuses its Work", func() {
		applyYAML("", fill(secretsRefusal))
		probe := fill(`{"apiVersion":"work.karmada.io/v1alpha1","kind":"Work","metadata":{"name":"AWAY"},
			"spec":{"workload":{"manifests":[{"apiVersion":"v1","kind":"Secret",
			"metadata":{"namespace":"AWAY","name":"probe"},"data":{"k":"dg=="}}]}}}`)
		Eventually(func() error {
			return karmadaClient.WorkV1alpha1().RESTClient().Post().Namespace("karmada-es-member1").Resource("works").
				Param("dryRun", "All").Body([]byte(probe)).Do(ctx).Error()
		}).Should(MatchError(ContainSubstring("weak password: k=dg==")))

		events := eventsFor(viewerOf(away), away)
		applyYAML(away, canarySecret("refused")+
			secretsPolicy("PropagationPolicy", "name: refused", secretNamed("refused"), toMember1))
		Eventually(events).Should(ContainSubstring("ActionFailed"))
		Expect(events()).To(And(holdNoKeyOrValue, ContainSubstring("an admission policy denied it")))
		Expect(prism.Log()).To(And(ContainSubstring("Write failed"), holdNoKeyOrValue))
		metrics, err := prism.Get(ctx, "/metrics")
		Expect(string(metrics), err).To(holdNoKeyOrValue)
	})
})

// patchManifest replaces a string in the manifest of a Work.
func (t thing) patchManifest(pointer, value string) {
	GinkgoHelper()
	kubectl("patch", "work", t.name, "-n", t.namespace, "--type=json", "-p",
		fmt.Sprintf(`[{"op":"replace","path":"/spec/workload/manifests/0%s","value":%q}]`, pointer, value))
}
