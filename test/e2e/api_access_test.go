package e2e

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	prismv1alpha1 "github.com/karmada-prism/prism/apis/prism/v1alpha1"
	prismv1alpha1client "github.com/karmada-prism/prism/generated/clientset/versioned/typed/prism/v1alpha1"
)

// apiTenancy has a tenant's objects in HOME, a neighbour's policy in AWAY that
// would select them, and cluster-wide overrides of which one fails on a Secret.
const apiTenancy = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {own: template-content}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: secret-value}}
---
{apiVersion: v1, kind: Secret, metadata: {name: broken}, stringData: {password: secret-value}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: own}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap}, {apiVersion: v1, kind: Secret}]
  placement: {clusterAffinity: {clusterNames: [member1]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: AWAY}}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: neighbours-policy, namespace: AWAY}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: web}]
  placement: {clusterAffinity: {clusterNames: [member2]}}
`

const apiTenancyOverrides = `
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: HOME}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, namespace: HOME}]
  overrideRules: [{overriders: {plaintext: [{path: /data/added, operator: add, value: override-value}]}}]
---
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterOverridePolicy
metadata: {name: HOME-broken}
spec:
  resourceSelectors: [{apiVersion: v1, kind: Secret, namespace: HOME, name: broken}]
  overrideRules:
    - overriders:
        fieldOverrider: [{fieldPath: /data/password, json: [{subPath: /a, operator: replace, value: override-value}]}]
`

var _ = Describe("A tenant with one namespace", Label("server"), Ordered, func() {
	var home, away string
	beForbidden := MatchError(apierrors.IsForbidden, "IsForbidden")
	beFreeOfSecrets := Not(Or(ContainSubstring("secret-value"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("secret-value")))))
	asJSON := func(object any, err error) string {
		GinkgoHelper()
		Expect(err).NotTo(HaveOccurred())
		data, err := json.Marshal(object)
		Expect(err).NotTo(HaveOccurred())
		return string(data)
	}
	// tenant returns a new user who has these ClusterRoles in the home namespace.
	tenant := func(name string, roles ...string) (*rest.Config, prismv1alpha1client.PrismV1alpha1Interface) {
		GinkgoHelper()
		for _, role := range roles {
			kubectl("create", "rolebinding", "-n", home, name+"-"+role, "--clusterrole="+role, "--user="+home+name)
		}
		config, err := plane.Karmada.ConfigFor(home + name)
		Expect(err).NotTo(HaveOccurred())
		return config, prismv1alpha1client.NewForConfigOrDie(config)
	}
	manifests := func(client prismv1alpha1client.PrismV1alpha1Interface, name string) func() (*prismv1alpha1.Manifests, error) {
		return func() (*prismv1alpha1.Manifests, error) {
			return client.EffectiveBindings(home).GetManifests(ctx, name, prismv1alpha1.ManifestsOptions{})
		}
	}

	BeforeAll(func() {
		usePrism(observe, "--events=findings", "--settle-time=0s", "--v=4")
		home, away = newNamespace(), newNamespace()
		fill := strings.NewReplacer("HOME", home, "AWAY", away).Replace
		applyYAML(home, fill(apiTenancyOverrides))
		applyYAML(home, fill(apiTenancy))
		Eventually(bindingStatus(home, "configmap:web")).Should(HaveField("Clusters", ConsistOf(HaveField("Overrides", HaveLen(1)))))
		Eventually(bindingStatus(home, "secret:login")).Should(HaveField("State", prismv1alpha1.StatePropagated))
		Eventually(bindingStatus(home, "secret:broken")).Should(HaveField("Clusters", ConsistOf(HaveField("Work", prismv1alpha1.WorkRenderFailed))))
		Eventually(bindingStatus(away, "configmap:web")).Should(HaveField("State", prismv1alpha1.StatePropagated))
	})

	It("gets with view that namespace's views, which hold no content, and nothing of a Secret or a neighbour", func() {
		config, client := tenant("viewer", "view")
		Eventually(func() (any, error) { return client.EffectiveBindings(home).List(ctx, metav1.ListOptions{}) }).ShouldNot(BeNil())
		views := asJSON(client.EffectiveBindings(home).List(ctx, metav1.ListOptions{})) + asJSON(client.PolicyMatches(home).List(ctx, metav1.ListOptions{}))
		Expect(views).To(And(ContainSubstring("secret:broken"), ContainSubstring("propagationpolicy:own"), beFreeOfSecrets))
		for _, hidden := range []string{"template-content", "override-value", "neighbours-policy", away} {
			Expect(views).NotTo(ContainSubstring(hidden))
		}
		Expect(client.EffectiveBindings(home).List(ctx, metav1.ListOptions{FieldSelector: "metadata.namespace=" + away})).To(HaveField("Items", BeEmpty()))
		Expect(apiError(client.EffectiveBindings(away).Get(ctx, "configmap:web", metav1.GetOptions{}))).To(beForbidden)
		Expect(apiError(client.EffectiveBindings("").Watch(ctx, metav1.ListOptions{}))).To(beForbidden)
		Expect(apiError(client.ClusterPolicyMatches().List(ctx, metav1.ListOptions{}))).To(beForbidden)
		Expect(apiError(manifests(client, "secret:login")())).To(beForbidden)
		foreign := prismv1alpha1.PropagationPreview{Spec: prismv1alpha1.PropagationPreviewSpec{
			Delete: []prismv1alpha1.ObjectReference{{APIVersion: "v1", Kind: "ConfigMap", Namespace: away, Name: "web"}},
		}}
		Expect(apiError(client.PropagationPreviews().Create(ctx, &foreign, metav1.CreateOptions{}))).To(beForbidden)

		By("asking Prism itself, without the aggregator's own check")
		direct, err := prism.Config(ctx)
		Expect(err).NotTo(HaveOccurred())
		config.Host, config.ServerName, config.CAData = direct.Host, direct.ServerName, direct.CAData
		for path, allowed := range map[string]bool{
			"/apis/karmada-prism.io/v1alpha1/namespaces/" + home + "/effectivebindings": true,
			"/apis/karmada-prism.io/v1alpha1/namespaces/" + away + "/effectivebindings": false,
			"/metrics": false, "/debug/pprof/": false,
		} {
			err := kubernetes.NewForConfigOrDie(config).RESTClient().Get().AbsPath(path).Do(ctx).Error()
			Expect(apierrors.IsForbidden(err)).To(Equal(!allowed), path)
			Expect(prism.Get(ctx, path)).NotTo(BeEmpty())
		}
	})

	It("sees manifests only of templates it may get, without a cluster-wide override's values", func() {
		_, client := tenant("reader", "view")
		Eventually(manifests(client, "configmap:web")).ShouldNot(BeNil())
		Expect(asJSON(manifests(client, "configmap:web")())).To(And(ContainSubstring("template-content"), Not(ContainSubstring("override-value"))))
		Expect(apiError(manifests(client, "secret:login")())).To(And(beForbidden, MatchError(ContainSubstring("Secret "+home+"/login"))))
		Expect(asJSON(manifests(prismClient, "configmap:web")())).To(ContainSubstring("override-value"))
	})

	It("previews only what it may get", func() {
		applyYAML("", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: `+home+`},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "karmada-prism:preview"},
  subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: `+home+`planner}]}`)
		_, client := tenant("planner", "view")
		edit := func(namespace string) (*prismv1alpha1.PropagationPreview, error) {
			raw := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"web","namespace":"` + namespace + `"},"data":{"own":"edited"}}`
			spec := prismv1alpha1.PropagationPreviewSpec{Apply: []runtime.RawExtension{{Raw: []byte(raw)}}}
			return client.PropagationPreviews().Create(ctx, &prismv1alpha1.PropagationPreview{Spec: spec}, metav1.CreateOptions{})
		}
		Eventually(edit).WithArguments(home).Should(HaveField("Status.Objects", HaveLen(1)))
		Expect(asJSON(edit(home))).To(And(ContainSubstring("edited"), Not(ContainSubstring("override-value")), Not(ContainSubstring("karmada-prism.io/settings"))))
		answer, err := edit(away)
		if err != nil {
			Expect(err).To(beForbidden)
		}
		Expect(asJSON(answer, nil)).NotTo(ContainSubstring("neighbours-policy"))
	})

	It("finds no Secret value anywhere, and nor does an administrator", func() {
		for _, name := range []string{"secret:login", "secret:broken"} {
			Expect(asJSON(manifests(prismClient, name)())).To(And(ContainSubstring("member1"), beFreeOfSecrets))
		}
		Eventually(func() string {
			return asJSON(kubeClient.CoreV1().Events(home).List(ctx, metav1.ListOptions{FieldSelector: "source=karmada-prism,involvedObject.name=broken"}))
		}).Should(And(ContainSubstring("broken"), beFreeOfSecrets, Not(ContainSubstring("override-value"))))
		Expect(prism.Log()).To(beFreeOfSecrets)
	})
})
