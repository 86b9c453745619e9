package kinds

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// KeyOf returns the key of a document's object.
func KeyOf(d *files.Document) model.Key {
	return model.KeyOf(d.GetAPIVersion(), d.GetKind(), d.GetNamespace(), d.GetName())
}

// LearnCRDs adds the kinds that the CRDs among documents define. A PlacementRule needs none.
func (c *Catalog) LearnCRDs(documents []*files.Document) error {
	var errs []error
	for _, d := range documents {
		if _, known := c.kinds[model.RuleKind]; !known && d.GroupVersionKind().GroupKind() == model.RuleKind {
			c.add(Builtin().kinds[model.RuleKind])
		}
		if d.GroupVersionKind() != apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, &crd); err != nil {
			errs = append(errs, d.Errorf("spec", "CustomResourceDefinition %s: %v", d.GetName(), err))
			continue
		}
		if crd.Spec.Scope != apiextensionsv1.NamespaceScoped && crd.Spec.Scope != apiextensionsv1.ClusterScoped {
			const format = "CustomResourceDefinition %s: spec.scope must be Namespaced or Cluster"
			errs = append(errs, d.Errorf("spec.scope", format, d.GetName()))
			continue
		}
		kind := Kind{
			Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind, Resource: crd.Spec.Names.Plural,
			ShortNames: crd.Spec.Names.ShortNames, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped,
		}
		for _, v := range crd.Spec.Versions {
			if v.Served {
				kind.Versions = append(kind.Versions, v.Name)
			}
		}
		slices.SortFunc(kind.Versions, newestFirst)
		c.add(kind)
	}
	return files.Join(errs)
}

func newestFirst(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) }
