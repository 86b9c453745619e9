package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmada-io/karmada/pkg/util"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

// Fit is how one policy selects one object.
type Fit struct {
	Policy *model.Policy
	// Concrete and Wildcard are the best implicit priorities among the selectors
	// of each sort that match, 0 if none does.
	Concrete, Wildcard util.ImplicitPriority
	// Selectors are the indexes of the selectors that match.
	Selectors []int
}

// Matches reports whether the policy selects the object.
func (f Fit) Matches() bool { return f.Concrete > 0 || f.Wildcard > 0 }

// Equal reports whether two fits are of one version of a policy, and by the same selectors.
func (f Fit) Equal(other Fit) bool {
	return f.Policy == other.Policy && f.Concrete == other.Concrete && f.Wildcard == other.Wildcard && slices.Equal(f.Selectors, other.Selectors)
}

// Miss is a selector that differs from an object in one field.
type Miss struct {
	Policy   *model.Policy
	Selector int
	Field    string
	Message  string
}

// Selects reports whether a policy of any kind selects the object.
func Selects(p *model.Policy, t *model.Meta) bool { return FitOf(p, t).Matches() }

// FitOf matches every selector of a policy against an object.
func FitOf(p *model.Policy, t *model.Meta) Fit {
	fit := Fit{Policy: p}
	if p.Namespace != "" && p.Namespace != t.Namespace {
		return fit
	}
	if p.Override != nil && len(p.Selectors) == 0 {
		fit.Concrete = util.PriorityMatchAll
	}
	for i := range p.Selectors {
		s := &p.Selectors[i]
		if !usable(s, t) || !s.Matches(t) {
			continue
		}
		fit.Selectors = append(fit.Selectors, i)
		if s.Wildcard {
			fit.Wildcard = max(fit.Wildcard, specificity(s))
		} else {
			fit.Concrete = max(fit.Concrete, specificity(s))
		}
	}
	return fit
}

// Covers reports whether a selector's apiVersion and kind admit a kind.
func Covers(s *model.Selector, kind model.Kind) bool {
	t := &model.Meta{Key: model.Key{Group: kind.Group, Kind: kind.Kind}, APIVersion: kind.WithVersion(kind.Version).GroupVersion().String()}
	return s.AdmitsAPIVersion(t) && kindMatches(s, t)
}

func specificity(s *model.Selector) util.ImplicitPriority {
	switch {
	case s.Name != "":
		return util.PriorityMatchName
	case s.LabelSelector != nil:
		return util.PriorityMatchLabelSelector
	}
	return util.PriorityMatchAll
}

func usable(s *model.Selector, t *model.Meta) bool {
	return s.Err == nil && !s.TooBroad && (!s.Wildcard || OpenToWildcards(t))
}

func kindMatches(s *model.Selector, t *model.Meta) bool {
	return s.Kind == t.Kind || model.IsAny(s.Kind)
}

func namespaceMatches(s *model.Selector, t *model.Meta) bool {
	return s.Namespace == "" || s.Namespace == t.Namespace
}

func nameMatches(s *model.Selector, t *model.Meta) bool { return s.Name == "" || s.Name == t.Name }

func unmet(s *model.Selector, t *model.Meta) []labels.Requirement {
	var failed []labels.Requirement
	for i := range s.Requirements {
		if !s.Requirements[i].Matches(t.Labels) {
			failed = append(failed, s.Requirements[i])
		}
	}
	return failed
}

// misses returns the selectors of a policy that differ from the object in one
// field, where that looks like a slip and not like another object's selector.
func misses(r *store.Reader, p *model.Policy, t *model.Meta) []Miss {
	var found []Miss
	for i := range p.Selectors {
		if s := &p.Selectors[i]; usable(s, t) {
			if field, message := soleDifference(r, p, s, t); field != "" {
				found = append(found, Miss{p, i, field, message})
			}
		}
	}
	return found
}

func soleDifference(r *store.Reader, p *model.Policy, s *model.Selector, t *model.Meta) (field, message string) {
	failed := unmet(s, t)
	outOfScope := p.Namespace != "" && t.Namespace == ""
	checks := []bool{s.AdmitsAPIVersion(t), kindMatches(s, t), namespaceMatches(s, t) && !outOfScope, nameMatches(s, t), len(failed) == 0}
	first := slices.Index(checks, false)
	if first < 0 || slices.Contains(checks[first+1:], false) {
		return "", ""
	}
	differs := func(field, wanted, actual string) (string, string) {
		return field, fmt.Sprintf("has %s %q, but the object has %q", field, wanted, actual)
	}
	// A selector that names something real was meant for that.
	namesAnother := func() bool {
		return r.Template(model.KeyOf(s.APIVersion, s.Kind, s.Namespace, s.Name)) != nil ||
			s.Namespace == "" && r.Template(model.KeyOf(s.APIVersion, s.Kind, t.Namespace, s.Name)) != nil
	}
	switch {
	case outOfScope && first == 2:
		return "scope", fmt.Sprintf("names this %s, which is cluster-scoped; only a Cluster%s can select it", t.Kind, p.Kind)
	case first == 0 && !s.Wildcard:
		if s.GroupVersionKind().Group == t.Group || s.Name == "" || !namesAnother() {
			return differs("apiVersion", s.APIVersion, t.APIVersion)
		}
	case first == 1 && (strings.EqualFold(s.Kind, t.Kind) || s.Name != "" && !s.Wildcard && !namesAnother()):
		return differs("kind", s.Kind, t.Kind)
	case first == 2 && s.Name != "" && !s.Wildcard && !namesAnother():
		return differs("namespace", s.Namespace, t.Namespace)
	case first == 3 && strings.EqualFold(s.Name, t.Name):
		return differs("name", s.Name, t.Name)
	case first == 4 && len(failed) == 1 && looksIntended(s, t):
		actual := "no label " + failed[0].Key()
		if value, ok := t.Labels.Lookup(failed[0].Key()); ok {
			actual = failed[0].Key() + "=" + value
		}
		return "labelSelector", fmt.Sprintf("needs %s, but the object has %s", failed[0].String(), actual)
	}
	return "", ""
}

// looksIntended tells a label selector that the object almost meets from one
// that is about something else altogether.
func looksIntended(s *model.Selector, t *model.Meta) bool {
	if s.Anchor == nil {
		return false
	}
	value, has := t.Labels.Lookup(s.Anchor.Key())
	return has && slices.ContainsFunc(s.Anchor.ValuesUnsorted(), func(v string) bool { return strings.EqualFold(v, value) })
}
