package karmada

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/runtime/schema"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// Skips say which APIs and namespaces Karmada's detector leaves alone.
type Skips struct {
	apis       *util.SkippedResourceConfig
	namespaces []namePattern
	// wildcardNamespaces are skipped ones that Prism's wildcards reach all the same.
	wildcardNamespaces []namePattern
}

type namePattern struct {
	source string
	*regexp.Regexp
}

var alwaysSkipped = util.NewSkippedResourceConfig()

func parseSkips(f Flags) (s Skips, err error) {
	s.apis = util.NewSkippedResourceConfig()
	if err := s.apis.Parse(f.SkippedAPIs); err != nil {
		return s, fmt.Errorf("--skipped-propagating-apis: %w", err)
	}
	s.namespaces, err = compilePatterns(f.SkippedNamespaces)
	if err != nil {
		return s, fmt.Errorf("--skipped-propagating-namespaces: %w", err)
	}
	s.wildcardNamespaces, err = compilePatterns(f.WildcardNamespaces)
	if err != nil {
		return s, fmt.Errorf("--wildcard-namespaces: %w", err)
	}
	return s, nil
}

func compilePatterns(sources []string) ([]namePattern, error) {
	var patterns []namePattern
	for _, source := range sources {
		// Karmada anchors the pattern without a group, so a|b means ^a or b$.
		compiled, err := regexp.Compile("^" + source + "$")
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, namePattern{source, compiled})
	}
	return patterns, nil
}

func firstMatch(patterns []namePattern, name string) (string, bool) {
	for _, p := range patterns {
		if p.MatchString(name) {
			return p.source, true
		}
	}
	return "", false
}

// API says why Karmada does not watch a kind. It is empty if Karmada does.
func (s Skips) API(kind schema.GroupVersionKind) string {
	switch {
	case NeverPropagated(kind):
		return fmt.Sprintf("Karmada never propagates %s %s", kind.GroupVersion(), kind.Kind)
	case s.apis != nil && disabled(s.apis, kind):
		return fmt.Sprintf("%s %s is listed in --skipped-propagating-apis; "+
			"take it off that flag on karmada-controller-manager and Prism", kind.GroupVersion(), kind.Kind)
	}
	return ""
}

// Namespace returns the pattern by which Karmada skips a namespace, if one does.
func (s Skips) Namespace(name string) (pattern string, skipped bool) {
	return firstMatch(s.namespaces, name)
}

// WildcardsReach reports whether wildcards select in a namespace although Karmada skips it.
func (s Skips) WildcardsReach(namespace string) bool {
	_, reached := firstMatch(s.wildcardNamespaces, namespace)
	return reached
}

// NeverPropagated reports whether Karmada ignores a kind whatever its flags.
func NeverPropagated(kind schema.GroupVersionKind) bool {
	return disabled(alwaysSkipped, kind) || kind.Group == prism.GroupName
}

// OwnsGroup reports whether an API group is part of Karmada's control plane.
func OwnsGroup(group string) bool {
	return strings.HasSuffix(group, ".karmada.io") && alwaysSkipped.GroupDisabled(group) || group == "search.karmada.io"
}

func disabled(c *util.SkippedResourceConfig, kind schema.GroupVersionKind) bool {
	return c.GroupDisabled(kind.Group) || c.GroupVersionDisabled(kind.GroupVersion()) || c.GroupVersionKindDisabled(kind)
}

// Watched reports whether Prism reads the objects of a kind as templates: those that Karmada may
// propagate, and those of its own that act on the control plane.
func Watched(kind schema.GroupVersionKind) bool {
	return !NeverPropagated(kind) || IsControlPlaneKind(kind.GroupKind())
}
