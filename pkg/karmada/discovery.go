package karmada

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// ServedKind is a kind that can be listed, watched and deleted, as Karmada's detector requires.
type ServedKind struct {
	Group string
	Kind  string
	// Versions are those served. Karmada watches the first.
	Versions   []string
	Resource   string
	ShortNames []string
	Namespaced bool
}

// Discovery is what an API server says that it serves.
type Discovery struct {
	Kinds map[schema.GroupKind]ServedKind
	// FailedGroups are those of which some version did not answer, in order.
	// Prism's own is left out, since it holds no templates.
	FailedGroups []string
}

// Discover asks an API server for its kinds. A group that fails is no error.
func Discover(client discovery.ServerResourcesInterface) (Discovery, error) {
	groups, lists, err := client.ServerGroupsAndResources()
	versions, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return Discovery{}, err
	}
	failed := sets.New[string]()
	for version := range versions {
		failed.Insert(version.Group)
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	d := Discovery{Kinds: map[schema.GroupKind]ServedKind{}, FailedGroups: sets.List(failed.Delete(prism.GroupName))}
	for _, group := range groups {
		for _, version := range slices.Insert(slices.Clone(group.Versions), 0, group.PreferredVersion) {
			d.add(group.Name, version.Version, resources[version.GroupVersion])
		}
	}
	return d, nil
}

func (d Discovery) add(group, version string, resources []metav1.APIResource) {
	// Of two resources with one kind, the first by name always wins.
	byName := func(a, b metav1.APIResource) int { return strings.Compare(a.Name, b.Name) }
	for _, r := range slices.SortedFunc(slices.Values(resources), byName) {
		if strings.Contains(r.Name, "/") || !sets.New(r.Verbs...).HasAll("list", "watch", "delete") {
			continue
		}
		name := schema.GroupKind{Group: group, Kind: r.Kind}
		kind, known := d.Kinds[name]
		if !known {
			kind = ServedKind{Group: group, Kind: r.Kind, Resource: r.Name, ShortNames: r.ShortNames, Namespaced: r.Namespaced}
		}
		if kind.Resource == r.Name && !slices.Contains(kind.Versions, version) {
			kind.Versions = append(kind.Versions, version)
			d.Kinds[name] = kind
		}
	}
}
