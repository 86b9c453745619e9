package kinds_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/plugin/kinds"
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
	catalog.Guess(documents)
	return catalog, documents, catalog.Place(documents, "shop")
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

func TestPlaceRefuses(t *testing.T) {
	for text, want := range map[string]string{
		object("v1", "Pod", "name: a") + object("v1", "Pod", "name: a, namespace: shop"): "f.yaml:6: Pod shop/a is a duplicate of the one at f.yaml:2",
		object("example.com/v1", "Widget", "name: a"):                                    "f.yaml:3: the kind Widget of example.com/v1 is unknown, so its scope cannot be told",
		object("apps/v1", "Deploymnet", "name: a, namespace: b"):                         "f.yaml:3: apps/v1 has no kind Deploymnet; did you mean Deployment?",
		object("v1", "Deployment", "name: a, namespace: b"):                              "f.yaml:2: Deployment is not served as v1; use apps/v1",
		object("extensions/v1beta1", "Ingress", "name: a, namespace: b"):                 "use networking.k8s.io/v1",
		object("batch/v1beta1", "CronJob", "name: a"):                                    "f.yaml:2: CronJob is not served as batch/v1beta1; use batch/v1",
		crd("example.com", "Widget", "widgets", "Global"):                                "f.yaml:5: CustomResourceDefinition widgets.example.com: spec.scope must be",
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
