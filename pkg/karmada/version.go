package karmada

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	workv1alpha1 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha1"
	workv1alpha2 "github.com/karmada-io/karmada/pkg/apis/work/v1alpha2"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/version"
	forkedjson "k8s.io/apimachinery/third_party/forked/golang/json"
)

// Version is a minor release of Karmada 1.x. The zero value stands for Linked.
type Version int

// Prism supports the versions from Oldest to Newest, and runs the libraries of Linked.
const (
	Oldest Version = 16
	Linked Version = 18
	Newest Version = 19
)

func (v Version) String() string { return fmt.Sprintf("v1.%d", cmp.Or(v, Linked)) }

// Before reports whether v is an earlier release than other.
func (v Version) Before(other Version) bool { return cmp.Or(v, Linked) < other }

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

// SpecTypes are the Go types in which Prism reads the specs that decide a write, by CRD.
var SpecTypes = map[string]reflect.Type{
	BindingCRD:                              reflect.TypeFor[workv1alpha2.ResourceBindingSpec](),
	"works.work.karmada.io":                 reflect.TypeFor[workv1alpha1.WorkSpec](),
	"propagationpolicies.policy.karmada.io": reflect.TypeFor[policyv1alpha1.PropagationSpec](),
	"overridepolicies.policy.karmada.io":    reflect.TypeFor[policyv1alpha1.OverrideSpec](),
}

func specSchema(crd []byte) gjson.Result {
	return gjson.GetBytes(crd, "spec.versions.#(storage==true).schema.openAPIV3Schema.properties.spec")
}

// VersionOf tells the version from the JSON of BindingCRD, and says by what. The CRD gives no patch level.
func VersionOf(crd []byte) (v Version, because string) {
	spec := specSchema(crd).Get("properties")
	purgeModes := spec.Get("failover.properties.application.properties.purgeMode.enum")
	switch {
	case purgeModes.Exists() && !purgeModes.Get(`#(=="Graciously")`).Exists():
		return 19, "has lost the purgeMode Graciously"
	case spec.Get("placement.properties.clusterAffinities.items.properties.overflowAffinities").Exists():
		return 18, "has overflowAffinities"
	case spec.Get("workloadAffinityGroups").Exists():
		return 17, "has workloadAffinityGroups, and no overflowAffinities"
	case gjson.GetBytes(crd, `metadata.annotations.controller-gen\.kubebuilder\.io/version`).Str == "v0.19.0":
		return 16, "was made by controller-gen v0.19.0, and has no workloadAffinityGroups"
	}
	return Oldest - 1, "is that of this version or an older one"
}

// UnknownFields returns the fields in the spec of a CRD that its Go type lacks, sorted.
func UnknownFields(crd []byte, spec reflect.Type) []string {
	return slices.Sorted(slices.Values(unknownFields(specSchema(crd), spec, "spec")))
}

func unknownFields(schema gjson.Result, t reflect.Type, path string) (unknown []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return unknownFields(schema, t.Elem(), path)
	case reflect.Slice:
		return unknownFields(schema.Get("items"), t.Elem(), path+"[]")
	case reflect.Struct:
		for name, property := range schema.Get("properties").ForEach {
			field, _, _, err := forkedjson.LookupPatchMetadataForStruct(t, name.Str)
			if err != nil {
				unknown = append(unknown, path+"."+name.Str)
			} else {
				unknown = append(unknown, unknownFields(property, field, path+"."+name.Str)...)
			}
		}
	}
	return unknown
}
