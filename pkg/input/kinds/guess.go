package kinds

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// resourceRegistry is Karmada's, and is served only where karmada-search is installed.
var resourceRegistry = schema.GroupKind{Group: "search.karmada.io", Kind: "ResourceRegistry"}

// evidence is what the files say of a kind whose CRD they lack.
type evidence struct {
	// versions are those of its objects, and selected those that policies name.
	versions, selected []string
	// inNamespace is true if an object names a namespace, or a policy selects the kind in one.
	inNamespace bool
	// clusterWide is true if a cluster-wide policy selects the kind in no namespace.
	clusterWide bool
}

// Guess adds each custom kind that documents use without its CRD, as repositories
// seldom hold those. It notes each scope that the files do not prove.
func (c *Catalog) Guess(documents []*files.Document, assumed *words.Notes) {
	found := map[schema.GroupKind]*evidence{}
	for _, d := range documents {
		written := d.GroupVersionKind()
		kind := written.GroupKind()
		if _, known := c.kinds[kind]; known || found[kind] == nil && !mayBeCustom(kind) {
			continue
		}
		e := cmp.Or(found[kind], &evidence{})
		e.versions = append(e.versions, written.Version)
		e.inNamespace = e.inNamespace || d.GetNamespace() != ""
		found[kind] = e
	}
	for _, d := range documents {
		addSelectors(found, d)
	}
	byName := func(a, b schema.GroupKind) int { return cmp.Compare(a.String(), b.String()) }
	for _, kind := range slices.SortedFunc(maps.Keys(found), byName) {
		e := found[kind]
		slices.SortFunc(e.versions, newestFirst)
		e.versions = slices.Compact(e.versions)
		// Whoever wrote the policy knew which version is preferred.
		if i := slices.IndexFunc(e.versions, func(v string) bool { return slices.Contains(e.selected, v) }); i > 0 {
			e.versions[0], e.versions[i] = e.versions[i], e.versions[0]
		}
		c.Guessed = append(c.Guessed, kind)
		namespaced := e.inNamespace || !e.clusterWide && !strings.HasPrefix(kind.Kind, "Cluster")
		switch {
		case kind == resourceRegistry:
			namespaced = false
		case !namespaced:
			assumed.Add("assumed that kinds are cluster-scoped, as the files lack their CRDs", kind.String())
		case !e.inNamespace:
			assumed.Add("assumed that kinds are namespaced, as the files lack their CRDs", kind.String())
		}
		c.add(Kind{
			Group: kind.Group, Kind: kind.Kind, Versions: e.versions,
			Resource: plural(kind.Kind), Namespaced: namespaced,
		})
	}
}

// addSelectors adds what a policy's selectors say of the kinds in found.
func addSelectors(found map[schema.GroupKind]*evidence, policy *files.Document) {
	if policy.GroupVersionKind().Group != policyv1alpha1.GroupName {
		return
	}
	selectors, _, _ := unstructured.NestedSlice(policy.Object, "spec", "resourceSelectors")
	for _, item := range selectors {
		selector, _ := item.(map[string]any)
		text := func(name string) string {
			value, _ := selector[name].(string)
			return value
		}
		kind := schema.FromAPIVersionAndKind(text("apiVersion"), text("kind"))
		e := found[kind.GroupKind()]
		if e == nil {
			continue
		}
		e.selected = append(e.selected, kind.Version)
		if text("namespace") != "" || !strings.HasPrefix(policy.GetKind(), "Cluster") {
			e.inNamespace = true
		} else {
			e.clusterWide = true
		}
	}
}

// mayBeCustom is false for a kind that is more likely an error: one that a
// built-in group lacks, or a built-in one under a misspelt group.
func mayBeCustom(kind schema.GroupKind) bool {
	if !strings.Contains(kind.Group, ".") {
		return false
	}
	for _, row := range builtin {
		// Other projects add kinds to the group of the multi-cluster Service API.
		if row.group == kind.Group && row.group != "multicluster.x-k8s.io" {
			return false
		}
	}
	_, misspelt := meantKind(kind)
	return !misspelt
}

// meantKind returns the built-in kind of the same name, if the group seems to be
// a misspelling of that one's.
func meantKind(written schema.GroupKind) (Kind, bool) {
	for _, kind := range Builtin().All() {
		if kind.Kind != written.Kind || kind.Group == written.Group {
			continue
		}
		bothKarmadas := strings.Contains(written.Group, "karmada") && strings.Contains(kind.Group, "karmada")
		// Custom groups have a dot, and those under x-k8s.io are named after built-in ones.
		notCustom := !strings.Contains(written.Group, ".") || strings.HasPrefix(kind.Group, written.Group+".")
		near := !strings.HasSuffix(written.Group, ".x-k8s.io") &&
			words.Suggest(written.Group, slices.Values([]string{kind.Group})) != ""
		if bothKarmadas || notCustom || near {
			return kind, true
		}
	}
	return Kind{}, false
}
