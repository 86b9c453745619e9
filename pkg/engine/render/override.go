package render

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/controllers/binding"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/karmada-prism/prism/pkg/engine/match"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/text/entries"
)

// Step is one rule of an override policy.
type Step struct {
	Policy *model.Policy
	Rule   int
}

func rulesOf(p *model.Policy) []policyv1alpha1.RuleWithCluster {
	if len(p.Override.OverrideRules) > 0 {
		return p.Override.OverrideRules
	}
	//nolint:staticcheck // Karmada still honours the deprecated single rule.
	return []policyv1alpha1.RuleWithCluster{{TargetCluster: p.Override.TargetCluster, Overriders: p.Override.Overriders}}
}

// Field returns the path of the rule in its policy.
func (s Step) Field() string {
	if len(s.Policy.Override.OverrideRules) == 0 {
		return "spec.overriders"
	}
	return fmt.Sprintf("spec.overrideRules[%d]", s.Rule)
}

// steps returns the rules of one kind of override that apply in a cluster, in order.
func (x *renderer) steps(object *model.Meta, kind string, cluster *model.Cluster) []Step {
	var steps []Step
	for _, fit := range x.overridesOf(object) {
		if fit.Policy.Kind != kind {
			continue
		}
		for i, rule := range rulesOf(fit.Policy) {
			if x.Version.Selects(rule.TargetCluster, cluster.Object) {
				steps = append(steps, Step{fit.Policy, i})
			}
		}
	}
	return steps
}

// overridesOf returns the overrides that select an object, least specific first,
// so that the most specific has the last word.
func (x *renderer) overridesOf(object *model.Meta) []match.Fit {
	identity := identityOf(object)
	if fits, ok := x.fits[identity]; ok {
		return fits
	}
	var fits []match.Fit
	for _, p := range x.reader.PoliciesNear(object.Key, object.Labels) {
		if p.Override == nil {
			continue
		}
		fit := match.FitOf(p, object)
		if !x.Wildcards {
			fit.Wildcard = 0
		}
		if !fit.Matches() {
			continue
		}
		if x.Substitute != nil {
			fit.Policy = x.Substitute(p)
		}
		fits = append(fits, fit)
	}
	slices.SortFunc(fits, func(a, b match.Fit) int {
		return cmp.Or(cmp.Compare(max(a.Concrete, a.Wildcard), max(b.Concrete, b.Wildcard)), cmp.Compare(a.Policy.Name, b.Policy.Name))
	})
	if x.fits == nil {
		x.fits = map[selectable][]match.Fit{}
	}
	x.fits[identity] = fits
	return fits
}

// selectable is what overrides select an object by.
type selectable struct {
	key        model.Key
	apiVersion string
	labels     entries.Set
}

func identityOf(m *model.Meta) selectable { return selectable{m.Key, m.APIVersion, m.Labels} }

func (x *renderer) identity(object *unstructured.Unstructured, overridden bool) *model.Meta {
	if !overridden {
		return &x.Template.Meta
	}
	m := x.Template.Meta
	m.APIVersion, m.Labels = object.GetAPIVersion(), entries.Of(object.GetLabels())
	m.Key = model.KeyOfObject(object)
	return &m
}

func (v *Variant) applyOverrides(template model.Key, whole *unstructured.Unstructured, steps []Step) error {
	for _, step := range steps {
		overriders := step.Overriders()
		object := takeOut(whole, overriders)
		pinned := 0
		if rewritesImageName(overriders) {
			pinned = countDigests(object.Object)
		}
		before := object.DeepCopy()
		if cause, at := applyOverriders(template, object, before, overriders); cause != "" {
			return &OverrideError{Step: step, Overrider: at, Cause: cause}
		}
		v.trace(step, "", before.Object, object.Object)
		if pinned > 0 && countDigests(object.Object) < pinned {
			v.DigestDroppedBy = step.Policy
		}
		maps.Copy(whole.Object, object.Object)
	}
	return nil
}

// takeOut moves the fields that a rule may read or write to a new object. Karmada
// encodes and decodes all that it is given, once for each overrider and once more.
func takeOut(whole *unstructured.Unstructured, o policyv1alpha1.Overriders) *unstructured.Unstructured {
	o.LabelsOverrider, o.AnnotationsOverrider = nil, nil
	onlyMetadata := reflect.ValueOf(o).IsZero()
	taken := &unstructured.Unstructured{Object: map[string]any{}}
	for name, value := range whole.Object {
		if !onlyMetadata || name == "apiVersion" || name == "kind" || name == "metadata" {
			taken.Object[name] = value
			delete(whole.Object, name)
		}
	}
	return taken
}

// OverrideError is a rule that cannot be applied. It names places, never values.
type OverrideError struct {
	Step
	Overrider, Cause string
}

func (e *OverrideError) Error() string {
	return fmt.Sprintf("%s, rule %d, %s: %s", e.Policy.Key, e.Rule, e.Overrider, e.Cause)
}

func recordOverrides(steps []Step, annotations map[string]string) (map[string]string, error) {
	var clusterWide, namespaced overridemanager.AppliedOverrides
	for _, step := range steps {
		applied := &namespaced
		if step.Policy.Namespace == "" {
			applied = &clusterWide
		}
		applied.Add(step.Policy.Name, step.Overriders())
	}
	return binding.RecordAppliedOverrides(&clusterWide, &namespaced, annotations)
}
