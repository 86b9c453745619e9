// Package kinds knows which kinds a control plane serves, whether from
// discovery or from files, and finds them by the names that kubectl takes.
package kinds

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/text/words"
)

// Kind is a kind that can be stored and watched.
type Kind struct {
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// Versions are those served, the preferred one first.
	Versions   []string `json:"versions"`
	Resource   string   `json:"resource"`
	ShortNames []string `json:"shortNames,omitempty"`
	Namespaced bool     `json:"namespaced,omitempty"`
}

// GroupKind returns the kind's group and name.
func (k Kind) GroupKind() schema.GroupKind { return schema.GroupKind{Group: k.Group, Kind: k.Kind} }

// Preferred returns the version that Karmada watches.
func (k Kind) Preferred() schema.GroupVersion {
	return schema.GroupVersion{Group: k.Group, Version: k.Versions[0]}
}

// Catalog is a set of kinds.
type Catalog struct {
	kinds map[schema.GroupKind]Kind
	// Undiscovered are the groups whose discovery failed.
	Undiscovered []string
	// Guessed are the kinds that Guess added.
	Guessed []schema.GroupKind
}

// New returns a catalog of the given kinds.
func New(kinds []Kind) *Catalog {
	c := &Catalog{kinds: map[schema.GroupKind]Kind{}}
	for _, kind := range kinds {
		c.add(kind)
	}
	return c
}

func (c *Catalog) add(kind Kind) {
	if len(kind.Versions) > 0 {
		c.kinds[kind.GroupKind()] = kind
	}
}

// Discover asks a server for its kinds. Groups that fail are only noted.
func Discover(client discovery.DiscoveryInterface) (*Catalog, error) {
	found, err := karmada.Discover(client)
	if err != nil {
		return nil, err
	}
	c := New(nil)
	c.Undiscovered = found.FailedGroups
	for _, kind := range found.Kinds {
		c.add(Kind(kind))
	}
	return c, nil
}

// Get returns a kind, and whether it is known.
func (c *Catalog) Get(kind schema.GroupKind) (Kind, bool) {
	found, ok := c.kinds[kind]
	return found, ok
}

// All returns the kinds by group and name.
func (c *Catalog) All() []Kind {
	return slices.SortedFunc(maps.Values(c.kinds), func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
}

// ErrUnknown starts the error for a type that a catalog lacks.
var ErrUnknown = errors.New("there is no resource type")

// Find resolves a type as typed: deploy, Deployment, deployments.apps or
// deployments.v1.apps. As in kubectl, a built-in kind beats a custom one.
func (c *Catalog) Find(typed string) (Kind, error) {
	name, qualifier, qualified := strings.Cut(strings.ToLower(typed), ".")
	version, group, _ := strings.Cut(qualifier, ".")
	var found []Kind
	var known []string
	for _, kind := range c.All() {
		names := append([]string{strings.ToLower(kind.Kind), kind.Resource}, kind.ShortNames...)
		known = append(known, names...)
		inGroup := !qualified || kind.Group == qualifier || kind.Group == group && slices.Contains(kind.Versions, version)
		if inGroup && slices.Contains(names, name) {
			found = append(found, kind)
		}
	}
	if len(found) == 0 {
		return Kind{}, fmt.Errorf("%w %q%s", ErrUnknown, typed, words.Suggest(name, slices.Values(known)))
	}
	standard := Builtin()
	var choices []string
	for _, kind := range found {
		if _, ok := standard.Get(kind.GroupKind()); ok || len(found) == 1 {
			return kind, nil
		}
		choices = append(choices, kind.Resource+"."+kind.Group)
	}
	return Kind{}, fmt.Errorf("the resource type %q is ambiguous; use %s", typed, strings.Join(choices, " or "))
}
