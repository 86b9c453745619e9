package karmada

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/version"
)

// Version is a minor release of Karmada 1.x. The zero value stands for Linked.
type Version int

// Prism knows the versions from Oldest to Linked, and runs the libraries of Linked.
const (
	Oldest Version = 16
	Linked Version = 19
)

func (v Version) String() string { return fmt.Sprintf("v1.%d", cmp.Or(v, Linked)) }

// Before reports whether v is an earlier release than other.
func (v Version) Before(other Version) bool { return cmp.Or(v, Linked) < cmp.Or(other, Linked) }

// Known reports whether Prism has the behavior of this very version.
func (v Version) Known() bool { return cmp.Or(v, Linked) == v.nearestKnown() }

// nearestKnown is the version whose behavior Prism gives to v.
func (v Version) nearestKnown() Version { return min(max(cmp.Or(v, Linked), Oldest), Linked) }

// ParseVersion reads a text such as v1.18 or 1.18.2. An empty one is the zero value.
func ParseVersion(text string) (Version, error) {
	if text == "" {
		return 0, nil
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 || parsed.Minor() == 0 {
		return 0, fmt.Errorf("%q is not a version of Karmada, such as %s", text, Linked)
	}
	return Version(parsed.Minor()), nil
}

// BindingCRD is the CRD that tells the version.
const BindingCRD = "resourcebindings.work.karmada.io"

func specSchema(crd []byte) gjson.Result {
	return gjson.GetBytes(crd, "spec.versions.#(storage==true).schema.openAPIV3Schema.properties.spec")
}

// VersionOf tells the version from the JSON of BindingCRD, and says by what. The CRD gives no patch
// level, and that of a later version than Linked passes for Linked's.
func VersionOf(crd []byte) (v Version, because string) {
	spec := specSchema(crd).Get("properties")
	purgeModes := spec.Get("failover.properties.application.properties.purgeMode.enum")
	switch {
	case purgeModes.Exists() && !purgeModes.Get(`#(=="Graciously")`).Exists():
		return 19, "has lost the purgeMode Graciously, as in v1.19 and later"
	case spec.Get("placement.properties.clusterAffinities.items.properties.overflowAffinities").Exists():
		return 18, "has overflowAffinities"
	case spec.Get("workloadAffinityGroups").Exists():
		return 17, "has workloadAffinityGroups, and no overflowAffinities"
	case gjson.GetBytes(crd, `metadata.annotations.controller-gen\.kubebuilder\.io/version`).Str == "v0.19.0":
		return 16, "was made by controller-gen v0.19.0, and has no workloadAffinityGroups"
	}
	return Oldest - 1, "is that of this version or an older one"
}
