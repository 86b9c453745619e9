package redact

import (
	"maps"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/karmada-prism/prism/pkg/model"
)

// Overriders are read here as decoded JSON, not as Karmada's types, so that a
// snapshot keeps fields that Prism does not know.

// overridersOf returns the overriders of each rule of a policy.
func overridersOf(policy map[string]any) []map[string]any {
	all := []map[string]any{mapAt(policy, "spec", "overriders")}
	for _, rule := range mapsAt(policy, "spec", "overrideRules") {
		all = append(all, mapAt(rule, "overriders"))
	}
	return all
}

// replaceValues replaces each value that overriders can write into a Secret. It
// passes the path in the object at which the value lands.
func replaceValues(overriders map[string]any, replace replacer) {
	replaceAt := func(overrider map[string]any, path []string) {
		if value, found := overrider["value"]; found {
			overrider["value"] = replaceLeaves(value, path, replace)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(overriders)) {
		switch name {
		case "labelsOverrider", "commandOverrider", "argsOverrider":
			// Labels are safe, and a Secret has no containers.
		case "plaintext":
			for _, patch := range mapsAt(overriders, name) {
				replaceAt(patch, splitPointer(textAt(patch, "path")))
			}
		case "annotationsOverrider":
			for _, annotations := range mapsAt(overriders, name) {
				replaceAt(annotations, []string{"metadata", "annotations"})
			}
		case "imageOverrider":
			for _, image := range mapsAt(overriders, name) {
				if pointer := textAt(image, "predicate", "path"); pointer != "" {
					replaceAt(image, splitPointer(pointer))
				}
			}
		case "fieldOverrider":
			for _, field := range mapsAt(overriders, name) {
				for _, step := range slices.Concat(mapsAt(field, "json"), mapsAt(field, "yaml")) {
					replaceAt(step, splitPointer(textAt(field, "fieldPath")))
				}
			}
		default:
			// An overrider of a later Karmada may write anywhere.
			overriders[name] = replaceLeaves(overriders[name], []string{name}, replace)
		}
	}
}

// reach says whether an override writes into Secrets.
type reach int

const (
	noSecrets reach = iota
	// anyKind is that of a wildcard, or of a policy without selectors.
	anyKind
	// secrets is that of a policy that names the kind, or makes Secrets of other objects.
	secrets
)

// masks reports whether a value that such an override writes at path is masked.
func (r reach) masks(path []string) bool {
	// A Secret has no spec, so what goes there is meant for the other kinds.
	forOthers := r == anyKind && len(path) > 0 && path[0] == "spec"
	return r != noSecrets && !forOthers && !isSafe(path)
}

// reachOf judges a policy by what it could select, whether or not that exists.
// disguises are the kinds that other overrides make of Secrets.
func reachOf(policy map[string]any, disguises sets.Set[string]) reach {
	if kindsWrittenBy(policy).Has(util.SecretKind) {
		return secrets
	}
	selectors, found := mapsAt(policy, "spec", "resourceSelectors"), noSecrets
	if len(selectors) == 0 {
		return anyKind
	}
	for _, selector := range selectors {
		kind := textAt(selector, "kind")
		switch {
		// A misspelt kind selects nothing, and its values are meant for a Secret all the same.
		case strings.EqualFold(strings.TrimSuffix(kind, "s"), util.SecretKind):
			return secrets
		case model.IsAny(kind), disguises.Has(kind):
			found = anyKind
		}
	}
	return found
}

// kindsWrittenBy returns the kinds that a policy makes of what it selects.
func kindsWrittenBy(policy map[string]any) sets.Set[string] {
	kinds := sets.New[string]()
	for _, overriders := range overridersOf(policy) {
		replaceValues(overriders, func(path []string, leaf any) any {
			if kind, ok := leaf.(string); ok && slices.Equal(path, []string{"kind"}) {
				kinds.Insert(kind)
			}
			return leaf
		})
	}
	return kinds
}
