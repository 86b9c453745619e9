package kinds_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/text/words"
)

func object(apiVersion, kind, metadata string) string {
	return "---\napiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {" + metadata + "}\n"
}

func crd(group, kind, plural, scope string) string {
	return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: "+plural+"."+group) +
		"spec: {group: " + group + ", scope: " + scope + ", names: {kind: " + kind + ", plural: " + plural + "},\n" +
		"  versions: [{name: v1beta1, served: true}, {name: v1, served: true}, {name: v2, served: false}]}\n"
}

func place(text string) (*kinds.Catalog, []*files.Document, error) {
	documents, err := files.Parse("f.yaml", []byte(text))
	if err != nil {
		return nil, nil, err
	}
	catalog := kinds.Builtin()
	if err := catalog.LearnCRDs(documents); err != nil {
		return nil, nil, err
	}
	catalog.Guess(documents, &words.Notes{})
	documents, err = catalog.Place(documents, "shop", &words.Notes{})
	return catalog, documents, err
}

func TestPlaceSetsNamespacesByScope(t *testing.T) {
	g := NewWithT(t)
	_, documents, err := place(object("v1", "ConfigMap", "name: a") +
		object("v1", "Namespace", "name: a, namespace: stray") +
		object("example.com/v1", "Widget", "name: a") +
		object("other.io/v1", "Gadget", "name: a") +
		object("other.io/v1", "Gadget", "name: a, namespace: lab") +
		crd("example.com", "Widget", "widgets", "Cluster"))
	g.Expect(err).NotTo(HaveOccurred())
	var namespaces []string
	for _, d := range documents {
		namespaces = append(namespaces, d.GetNamespace())
	}
	g.Expect(namespaces).To(Equal([]string{"shop", "", "", "shop", "lab", ""}))
}

func TestTheScopeOfAKindWithoutItsCRD(t *testing.T) {
	selecting := func(kind, more string) string {
		return object("policy.karmada.io/v1alpha1", kind, "name: p") +
			"spec: {resourceSelectors: [{apiVersion: a.io/v1, kind: Widget" + more + "}]}\n"
	}
	widget := object("a.io/v1", "Widget", "name: a")
	for name, c := range map[string]struct {
		text, namespace string
		noted           bool
	}{
		"a namespaced policy":         {widget + selecting("PropagationPolicy", ""), "shop", false},
		"a selector with a namespace": {widget + selecting("ClusterPropagationPolicy", ", namespace: shop"), "shop", false},
		"a cluster-wide policy":       {widget + selecting("ClusterPropagationPolicy", ""), "", true},
		"no policy":                   {widget, "shop", true},
		"its name":                    {object("a.io/v1", "ClusterIssuer", "name: a"), "", true},
		"a built-in kind's name":      {object("serving.knative.dev/v1", "Service", "name: a"), "shop", true},
		"Cluster API":                 {object("cluster.x-k8s.io/v1beta1", "Cluster", "name: a, namespace: b"), "b", false},
		"Karmada's search":            {object("search.karmada.io/v1alpha1", "ResourceRegistry", "name: a"), "", false},
	} {
		g := NewWithT(t)
		documents, err := files.Parse("f.yaml", []byte(c.text))
		g.Expect(err).NotTo(HaveOccurred())
		var noted words.Notes
		catalog := kinds.Builtin()
		catalog.Guess(documents, &noted)
		g.Expect(catalog.Place(documents, "shop", &noted)).To(HaveLen(len(documents)), name)
		g.Expect(documents[0].GetNamespace()).To(Equal(c.namespace), name)
		hasNotes := len(noted.Lines()) > 0
		g.Expect(hasNotes).To(Equal(c.noted), name)
	}
}

func TestPlaceRefuses(t *testing.T) {
	for text, want := range map[string]string{
		object("v1", "Pod", "name: a") + object("v1", "Pod", "name: a, labels: {a: b}"): "f.yaml:6: Pod shop/a is a duplicate of the one at f.yaml:2, and differs",
		object("policy.karmada.com/v1alpha1", "PropagationPolicy", "name: a"):           "f.yaml:2: PropagationPolicy is not served as policy.karmada.com/v1alpha1; use policy.karmada.io/v1alpha1",
		object("rbac.authorization/v1", "Role", "name: a"):                              "use rbac.authorization.k8s.io/v1",
		object("networking.k8.io/v1", "Ingress", "name: a"):                             "use networking.k8s.io/v1",
		object("policy/v1beta1", "PodSecurityPolicy", "name: a"):                        "f.yaml:3: the control plane does not serve PodSecurityPolicy",
		object("apps/v1", "Deploymnet", "name: a, namespace: b"):                        "f.yaml:3: apps/v1 has no kind Deploymnet; did you mean Deployment?",
		object("v1", "Deployment", "name: a, namespace: b"):                             "f.yaml:2: Deployment is not served as v1; use apps/v1",
		object("extensions/v1beta1", "Ingress", "name: a, namespace: b"):                "use networking.k8s.io/v1",
		object("batch/v1beta1", "CronJob", "name: a"):                                   "f.yaml:2: CronJob is not served as batch/v1beta1; use batch/v1",
		crd("example.com", "Widget", "widgets", "Global"):                               "f.yaml:5: CustomResourceDefinition widgets.example.com: spec.scope must be",
	} {
		_, _, err := place(text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestFindTakesTheNamesThatKubectlDoes(t *testing.T) {
	g := NewWithT(t)
	catalog, _, err := place(crd("a.io", "StatefulSet", "statefulsets", "Namespaced") + crd("a.io", "Widget", "widgets", "Cluster") + crd("b.io", "Widget", "widgets", "Cluster"))
	g.Expect(err).NotTo(HaveOccurred())
	for typed, want := range map[string]string{
		"deploy": "apps/v1", "Deployment": "apps/v1", "deployments.apps": "apps/v1", "deployments.v1.apps": "apps/v1", "cm": "v1",
		"pp": "policy.karmada.io/v1alpha1", "hpa": "autoscaling/v2", "statefulset": "apps/v1", "statefulset.a.io": "a.io/v1",
	} {
		g.Expect(catalog.Find(typed)).To(HaveField("Preferred().String()", want), typed)
	}
	g.Expect(catalog.Find("widget")).Error().To(MatchError(HaveSuffix("use widgets.a.io or widgets.b.io")))
	g.Expect(catalog.Find("confgmap")).Error().To(MatchError(HaveSuffix("did you mean configmap?")))
}
