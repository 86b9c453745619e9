package repo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/model"
)

// destination is a control plane, as a deployer names it.
type destination struct {
	// by is the way in which it is named.
	by, name string
}

const (
	byName       = "name"
	byServer     = "server"
	byKubeconfig = "kubeconfig"
)

// inCluster is the destination of what a deployer applies to the cluster that it runs in.
var inCluster = destination{name: "in-cluster"}

// isRelative reports whether it means something else from each cluster.
func (d destination) isRelative() bool {
	return d == inCluster || d.by == byKubeconfig || strings.Contains(d.name, ".svc")
}

// mayBe is true of a name and a URL, as only Argo CD knows which is whose.
func (d destination) mayBe(other destination) bool {
	return d.by == byName && other.by == byServer || d.by == byServer && other.by == byName
}

// placed is a source that a chain sends to a destination.
type placed struct {
	*source
	to    destination
	chain *chain
	// rootFile is that of the first deployer. It, or the namespace of a kubeconfig, may tell two control planes apart.
	rootFile, kubeconfigNamespace string
}

func (p placed) unitName() string {
	switch {
	case !p.to.isRelative():
		return p.to.name
	case p.to == inCluster, !slices.ContainsFunc(p.chain.placed, func(other placed) bool { return other.to != p.to }):
		return p.chain.name
	}
	return p.chain.name + "@" + p.to.name
}

// unitsOf returns one for each destination. Where that would hold differing copies of an object, two control planes
// have the same name, as "karmada" is in every Argo CD.
func (t *Tree) unitsOf(all []placed) []*unit {
	return t.divide("", all, placed.unitName,
		func(p placed) string { return p.chain.name },
		func(p placed) string { return p.kubeconfigNamespace },
		func(p placed) string { return p.rootFile })
}

// divide cuts by the first of some ways, and each part by the next as long as it has a conflict.
func (t *Tree) divide(name string, all []placed, ways ...func(placed) string) (units []*unit) {
	parts := map[string][]placed{}
	for _, p := range all {
		key := ways[0](p)
		parts[key] = append(parts[key], p)
	}
	for _, key := range slices.Sorted(maps.Keys(parts)) {
		part, partName := parts[key], cmp.Or(name, key)
		if len(parts) > 1 && name != "" && key != "" {
			partName = name + "@" + key
		}
		var sources []*source
		for _, p := range part {
			sources = append(sources, p.source)
		}
		if len(ways) > 1 && t.hasConflict(sources) {
			if smaller := t.divide(partName, part, ways[1:]...); !t.strandsPolicies(smaller) {
				units = append(units, smaller...)
				continue
			}
		}
		u := t.newUnit(partName, sources...)
		u.destination, units = part[0].to, append(units, u)
	}
	return units
}

// strandsPolicies reports whether a unit with policies conflicts with one that has none, and so could not serve it.
func (t *Tree) strandsPolicies(units []*unit) bool {
	return slices.ContainsFunc(units, func(a *unit) bool {
		return a.places && slices.ContainsFunc(units, func(b *unit) bool { return !b.places && t.hasConflict(slices.Concat(a.sources, b.sources)) })
	})
}

func (t *Tree) hasConflict(sources []*source) bool {
	first := map[model.Key]*files.Document{}
	for _, s := range sources {
		for _, d := range s.Documents {
			key := t.itemOf(d).Key
			if first[key] == nil {
				first[key] = d
			} else if !isDefinition(key.Kind) && !areAlike(first[key], d) {
				return true
			}
		}
	}
	return false
}
