package doctor

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
	metadatafake "k8s.io/client-go/metadata/fake"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

func TestArgoCDsRulesAreReadAsItReadsThem(t *testing.T) {
	for rules, want := range map[[2]string]Outcome{
		{"", ""}:                                Failed,
		{"- apiGroups: [karmada-prism.io]", ""}: Passed,
		{"- {apiGroups: ['karmada*'], kinds: ['*'], clusters: ['*']}", ""}: Passed,
		{"- apiGroups: ['*.karmada-prism.io', '*.karmada.io']", ""}:        Failed,
		{"- {apiGroups: [karmada-prism.io], kinds: [PolicyMatch]}", ""}:    Unknown,
		{"- {apiGroups: [karmada-prism.io], clusters: [https://k]}", ""}:   Unknown,
		{"apiGroups: [karmada-prism.io]", ""}:                              Unknown,
		{"", "- apiGroups: [apps]"}:                                        Passed,
		{"", "- {apiGroups: [apps], clusters: [https://k]}"}:               Unknown,
		{"", "- apiGroups: ['*']"}:                                         Failed,
		{"- apiGroups: [karmada-prism.io]", "- apiGroups: ['*']"}:          Passed,
	} {
		settings := map[string]string{"resource.exclusions": rules[0], "resource.inclusions": rules[1]}
		NewWithT(t).Expect(excludesPrism(settings)).To(Equal(want), "%q", rules)
	}
}

func TestArgoCDIsCheckedOnlyWhereItDeploys(t *testing.T) {
	const excluded, other = "- apiGroups: [karmada-prism.io]", "- apiGroups: [cilium.io]"
	tracked := metav1.ObjectMeta{Name: "web", Annotations: map[string]string{"argocd.argoproj.io/tracking-id": "a"}}
	written := metav1.ObjectMeta{ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "argocd-controller"}}}
	for title, c := range map[string]struct {
		deployment metav1.ObjectMeta
		// verb is what discovery has for a view, and exclusions what the host has. Each may be unknown.
		verb, exclusions string
		want             OmegaMatcher
	}{
		"it deploys elsewhere":   {metav1.ObjectMeta{Name: "web"}, "watch", other, BeEmpty()},
		"nothing to watch":       {tracked, "list", other, only(Passed, "web in deployments.*is not excluded")},
		"no host":                {written, "list", "", only(Passed, "not be told: pass --host-kubeconfig")},
		"excluded":               {tracked, "watch", excluded, only(Passed, "is excluded in argocd/argocd-cm")},
		"cached":                 {tracked, "watch", other, only(Failed, "It caches")},
		"watchable, and no host": {tracked, "watch", "", only(Unknown, "may cache")},
		"Prism is down":          {tracked, "", other, only(Unknown, "may cache")},
	} {
		g, kube, scheme := NewWithT(t), fake.NewClientset(), metadatafake.NewTestScheme()
		g.Expect(metav1.AddMetaToScheme(scheme)).To(Succeed())
		if c.verb != "" {
			kube.Resources = []*metav1.APIResourceList{{
				GroupVersion: prism.SchemeGroupVersion.String(),
				APIResources: []metav1.APIResource{{Verbs: []string{c.verb}}},
			}}
		}
		d := &doctor{Kube: kube, Metadata: metadatafake.NewSimpleMetadataClient(scheme, &metav1.PartialObjectMetadata{
			TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: c.deployment,
		})}
		if c.exclusions != "" {
			d.Host = fake.NewClientset(&corev1.ConfigMap{
				ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "argocd-cm"},
				Data:       map[string]string{"resource.exclusions": c.exclusions},
			})
		}
		d.checkArgoCD(t.Context())
		g.Expect(d.checks).To(c.want, title)
	}
}
