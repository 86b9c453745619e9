package model

import (
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/selection"
)

// Selector is a compiled resource selector.
type Selector struct {
	*policyv1alpha1.ResourceSelector
	// Requirements are those of the label selector, which a name disables.
	Requirements labels.Requirements
	// Anchor is the requirement by which the selector is indexed, if one names values.
	Anchor *labels.Requirement
	// Err is set when the label selector is malformed; it then matches nothing.
	Err      error
	Wildcard bool
	// TooBroad marks a wildcard in a cluster-wide policy that nothing narrows.
	TooBroad bool
}

// CompileSelectors compiles the selectors of a policy in namespace.
func CompileSelectors(namespace string, sources []policyv1alpha1.ResourceSelector) []Selector {
	compiled := make([]Selector, len(sources))
	for i := range sources {
		s := Selector{ResourceSelector: &sources[i]}
		s.Wildcard = IsAny(s.Kind) || IsAny(s.APIVersion) || strings.HasSuffix(s.APIVersion, "/*")
		if s.Name == "" && s.LabelSelector != nil {
			var parsed labels.Selector
			if parsed, s.Err = metav1.LabelSelectorAsSelector(s.LabelSelector); s.Err == nil {
				s.Requirements, _ = parsed.Requirements()
			}
		}
		for j := range s.Requirements {
			if r := &s.Requirements[j]; namesValues(*r) && (s.Anchor == nil || breadth(r.Key()) < breadth(s.Anchor.Key())) {
				s.Anchor = r
			}
		}
		narrowed := slices.ContainsFunc(s.Requirements, func(r labels.Requirement) bool {
			return namesValues(r) || r.Operator() == selection.Exists
		})
		s.TooBroad = s.Wildcard && s.Err == nil && namespace == "" && s.Name == "" && s.Namespace == "" && !narrowed
		compiled[i] = s
	}
	return compiled
}

// GroupVersionKind returns the kind that the selector names.
func (s *Selector) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(s.APIVersion, s.Kind)
}

// AdmitsAPIVersion reports whether the selector's apiVersion is an object's, or a wildcard for it.
func (s *Selector) AdmitsAPIVersion(t *Meta) bool {
	if group, ok := strings.CutSuffix(s.APIVersion, "/*"); ok {
		return group == t.Group || group == "*"
	}
	return s.APIVersion == t.APIVersion || IsAny(s.APIVersion)
}

// Matches reports whether an object has all that the selector asks for.
func (s *Selector) Matches(t *Meta) bool {
	unmet := func(r labels.Requirement) bool { return !r.Matches(t.Labels) }
	return s.Err == nil && (s.Kind == t.Kind || IsAny(s.Kind)) && (s.Name == "" || s.Name == t.Name) &&
		(s.Namespace == "" || s.Namespace == t.Namespace) && s.AdmitsAPIVersion(t) &&
		!slices.ContainsFunc(s.Requirements, unmet)
}

// IsAny reports whether a selector's apiVersion or kind stands for all.
func IsAny(field string) bool { return field == "" || field == "*" }

func namesValues(r labels.Requirement) bool {
	return r.Operator() == selection.Equals || r.Operator() == selection.In
}

// breadth guesses how many objects share a value of a label. Indexing by the
// narrowest keeps thousands of policies for env=prod out of each other's way.
func breadth(key string) int {
	switch key[strings.LastIndex(key, "/")+1:] {
	case "app", "name", "instance", "k8s-app":
		return 0
	case "env", "environment", "stage", "tier", "region", "team", "component", "version", "part-of", "managed-by":
		return 2
	}
	return 1
}
