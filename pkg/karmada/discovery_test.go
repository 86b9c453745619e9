package karmada

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// exampleServer serves example.io in v1beta1 and v1, and prefers v1.
type exampleServer struct {
	discovery.ServerResourcesInterface
	beta, stable []metav1.APIResource
	err          error
}

func (s exampleServer) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	beta := metav1.GroupVersionForDiscovery{GroupVersion: "example.io/v1beta1", Version: "v1beta1"}
	stable := metav1.GroupVersionForDiscovery{GroupVersion: "example.io/v1", Version: "v1"}
	group := &metav1.APIGroup{
		Name: "example.io", Versions: []metav1.GroupVersionForDiscovery{beta, stable}, PreferredVersion: stable,
	}
	return []*metav1.APIGroup{group}, []*metav1.APIResourceList{
		{GroupVersion: beta.GroupVersion, APIResources: s.beta}, {GroupVersion: stable.GroupVersion, APIResources: s.stable},
	}, s.err
}

func storedResource(name, kind string) metav1.APIResource {
	return metav1.APIResource{Name: name, Kind: kind, Verbs: []string{"delete", "list", "watch"}}
}

func TestDiscoverLeavesOutAKindThatCannotBeListed(t *testing.T) {
	found, err := Discover(exampleServer{stable: []metav1.APIResource{
		storedResource("widgets", "Widget"), storedResource("widgets/scale", "Scale"),
		{Name: "streams", Kind: "Stream", Verbs: []string{"delete", "watch"}},
		{Name: "views", Kind: "View", Verbs: []string{"list", "watch"}},
	}})
	NewWithT(t).Expect(found.Kinds, err).To(ConsistOf(HaveField("Kind", "Widget")))
}

func TestDiscoverPicksOneResourceAndPutsThePreferredVersionFirst(t *testing.T) {
	found, err := Discover(exampleServer{
		beta:   []metav1.APIResource{storedResource("widgets", "Widget"), storedResource("gears", "Gear")},
		stable: []metav1.APIResource{storedResource("widgetz", "Widget"), storedResource("widgets", "Widget")},
	})
	NewWithT(t).Expect(found.Kinds, err).To(ConsistOf(
		ServedKind{Group: "example.io", Kind: "Widget", Resource: "widgets", Versions: []string{"v1", "v1beta1"}},
		ServedKind{Group: "example.io", Kind: "Gear", Resource: "gears", Versions: []string{"v1beta1"}}))
}

func TestDiscoverNotesFailedGroups(t *testing.T) {
	g, down := NewWithT(t), errors.New("down")
	found, err := Discover(exampleServer{err: &discovery.ErrGroupDiscoveryFailed{Groups: map[schema.GroupVersion]error{
		{Group: "b.io", Version: "v1"}: down, {Group: "b.io", Version: "v2"}: down, {Group: "a.io", Version: "v1"}: down,
		{Group: "karmada-prism.io", Version: "v1alpha1"}: down,
	}}})
	g.Expect(found.FailedGroups, err).To(Equal([]string{"a.io", "b.io"}))
	g.Expect(Discover(exampleServer{err: down})).Error().To(MatchError(down))
}
