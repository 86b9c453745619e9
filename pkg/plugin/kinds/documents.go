package kinds

import (
	"cmp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/karmada-prism/prism/pkg/files"
	"github.com/karmada-prism/prism/pkg/state"
)

// KeyOf returns the key of a document's object.
func KeyOf(d *files.Document) state.Key {
	return state.KeyOf(d.GetAPIVersion(), d.GetKind(), d.GetNamespace(), d.GetName())
}

// LearnCRDs adds the kinds that the CRDs among documents define.
func (c *Catalog) LearnCRDs(documents []*files.Document) error {
	var mistakes []error
	for _, d := range documents {
		if d.GroupVersionKind() != apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition") {
			continue
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(d.Object, &crd); err != nil {
			mistakes = append(mistakes, d.Errorf("spec", "CustomResourceDefinition %s: %v", d.GetName(), err))
			continue
		}
		if crd.Spec.Scope != apiextensionsv1.NamespaceScoped && crd.Spec.Scope != apiextensionsv1.ClusterScoped {
			mistakes = append(mistakes, d.Errorf("spec.scope", "CustomResourceDefinition %s: spec.scope must be Namespaced or Cluster", d.GetName()))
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
	return files.Join(mistakes)
}

func newestFirst(a, b string) int { return version.CompareKubeAwareVersionStrings(b, a) }

// Guess adds, as namespaced, each unknown custom kind of which some object
// names a namespace. Repositories seldom hold the CRDs that they use.
func (c *Catalog) Guess(documents []*files.Document) {
	// Kubernetes has retired the group extensions.
	closed := map[string]bool{"extensions": true}
	for _, row := range builtin {
		closed[row.group] = true
	}
	versions := map[schema.GroupKind][]string{}
	namespaced := map[schema.GroupKind]bool{}
	for _, d := range documents {
		written := d.GroupVersionKind()
		kind := written.GroupKind()
		if _, known := c.kinds[kind]; known || closed[kind.Group] || !strings.Contains(kind.Group, ".") {
			continue
		}
		versions[kind] = append(versions[kind], written.Version)
		namespaced[kind] = namespaced[kind] || d.GetNamespace() != ""
	}
	for kind, seen := range versions {
		if namespaced[kind] {
			slices.SortFunc(seen, newestFirst)
			c.add(Kind{Group: kind.Group, Kind: kind.Kind, Versions: slices.Compact(seen), Resource: plural(kind.Kind), Namespaced: true})
		}
	}
}

// Place puts each object in its namespace, by default the given one, as kubectl
// would. It refuses duplicates, and kinds and versions that are not served.
func (c *Catalog) Place(documents []*files.Document, namespace string) error {
	var mistakes []error
	seen := map[state.Key]*files.Document{}
	for _, d := range documents {
		written := d.GroupVersionKind()
		kind, known := c.kinds[written.GroupKind()]
		if !known {
			mistakes = append(mistakes, c.unknownKind(d))
			continue
		}
		if !slices.Contains(kind.Versions, written.Version) {
			mistakes = append(mistakes, d.Errorf("apiVersion", "%s is not served as %s; use %s", kind.Kind, d.GetAPIVersion(), kind.Preferred()))
			continue
		}
		if kind.Namespaced {
			d.SetNamespace(cmp.Or(d.GetNamespace(), namespace))
		} else {
			d.SetNamespace("")
		}
		if first := seen[KeyOf(d)]; first != nil {
			mistakes = append(mistakes, d.Errorf("", "%s is a duplicate of the one at %s", KeyOf(d), first.Position()))
			continue
		}
		seen[KeyOf(d)] = d
	}
	return files.Join(mistakes)
}

func (c *Catalog) unknownKind(d *files.Document) error {
	written := d.GroupVersionKind()
	var siblings []string
	for _, kind := range c.All() {
		if kind.Group == written.Group {
			siblings = append(siblings, kind.Kind)
		}
	}
	if suggestion := files.Suggest(written.Kind, slices.Values(siblings)); suggestion != "" {
		return d.Errorf("kind", "%s has no kind %s%s", d.GetAPIVersion(), written.Kind, suggestion)
	}
	if namesake, err := c.Find(written.Kind); err == nil && namesake.Kind == written.Kind && !strings.Contains(written.Group, ".") {
		return d.Errorf("apiVersion", "%s is not served as %s; use %s", written.Kind, d.GetAPIVersion(), namesake.Preferred())
	}
	if d.GetNamespace() != "" {
		return d.Errorf("kind", "the kind %s of %s is unknown; add its CustomResourceDefinition to the files", written.Kind, d.GetAPIVersion())
	}
	return d.Errorf("kind", "the kind %s of %s is unknown, so its scope cannot be told; add its CustomResourceDefinition to the files, or give it a namespace if it has one", written.Kind, d.GetAPIVersion())
}
