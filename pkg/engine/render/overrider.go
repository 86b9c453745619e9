package render

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/redact"
)

// oneRule presents Karmada's override manager with a control plane that holds a
// single rule for everything, which is the only way to reach its overriders.
type oneRule struct {
	client.Client
	overriders policyv1alpha1.Overriders
}

func (oneRule) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return nil
}

func (c oneRule) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	if policies, ok := list.(*policyv1alpha1.ClusterOverridePolicyList); ok {
		rules := []policyv1alpha1.RuleWithCluster{{Overriders: c.overriders}}
		policies.Items = []policyv1alpha1.ClusterOverridePolicy{{Spec: policyv1alpha1.OverrideSpec{OverrideRules: rules}}}
	}
	return nil
}

// apply changes object in place and returns why it could not, if so. Karmada's
// own messages quote values, so they are classified and not passed on.
func apply(object *unstructured.Unstructured, overriders policyv1alpha1.Overriders) (cause string) {
	defer func() {
		if recover() != nil {
			cause = "the object has nothing at that place, and Karmada's controller panics on it"
		}
	}()
	_, _, err := overridemanager.New(oneRule{overriders: overriders}, &record.FakeRecorder{}).ApplyOverridePolicies(object, "")
	if err == nil {
		return ""
	}
	mentions := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(err.Error(), part) })
	}
	switch {
	case mentions("failed to parse image"):
		return "the image is not a valid reference"
	case mentions("is not string", "to string"):
		return "the object has no string at that path"
	case mentions("missing", "nonexistent", "invalid index", "has no key", "out of bounds", "of rawObj's"):
		return "the object has nothing at that path"
	}
	return "the object's value there has another type or format than the overrider needs"
}

// applyOverriders applies a rule. If it fails, the rule is replayed one
// overrider at a time on before, a copy of the object, to name the one at fault.
func applyOverriders(
	template model.Key, object, before *unstructured.Unstructured, overriders policyv1alpha1.Overriders,
) (cause, at string) {
	cause = apply(object, overriders)
	if cause == "" {
		return "", ""
	}
	for _, part := range parts(template, overriders) {
		if cause := apply(before, part.overriders); cause != "" {
			return cause, part.name
		}
	}
	return cause, "overriders"
}

type part struct {
	name       string
	overriders policyv1alpha1.Overriders
}

// parts splits a rule into single overriders, in the order that Karmada runs them.
func parts(template model.Key, o policyv1alpha1.Overriders) []part {
	type only = policyv1alpha1.Overriders
	var all []part
	add := func(field string, i int, place string, overriders only) {
		all = append(all, part{strings.TrimSpace(fmt.Sprintf("%s[%d] %s", field, i, place)), overriders})
	}
	for i, image := range o.ImageOverrider {
		place := ""
		if image.Predicate != nil {
			place = "at " + redact.Path(template, image.Predicate.Path)
		}
		add("imageOverrider", i, place, only{ImageOverrider: o.ImageOverrider[i : i+1]})
	}
	for i, command := range o.CommandOverrider {
		add("commandOverrider", i, "of container "+command.ContainerName, only{CommandOverrider: o.CommandOverrider[i : i+1]})
	}
	for i, args := range o.ArgsOverrider {
		add("argsOverrider", i, "of container "+args.ContainerName, only{ArgsOverrider: o.ArgsOverrider[i : i+1]})
	}
	for i := range o.LabelsOverrider {
		add("labelsOverrider", i, "", only{LabelsOverrider: o.LabelsOverrider[i : i+1]})
	}
	for i := range o.AnnotationsOverrider {
		add("annotationsOverrider", i, "", only{AnnotationsOverrider: o.AnnotationsOverrider[i : i+1]})
	}
	for i, field := range o.FieldOverrider {
		add("fieldOverrider", i, "at "+redact.Path(template, field.FieldPath), only{FieldOverrider: o.FieldOverrider[i : i+1]})
	}
	for i, patch := range o.Plaintext {
		place := fmt.Sprintf("(%s %s)", patch.Operator, redact.Path(template, patch.Path))
		add("plaintext", i, place, only{Plaintext: o.Plaintext[i : i+1]})
	}
	return all
}

func rewritesImageName(o policyv1alpha1.Overriders) bool {
	return slices.ContainsFunc(o.ImageOverrider, func(image policyv1alpha1.ImageOverrider) bool { return image.Component != policyv1alpha1.Tag })
}

var pinnedImage = regexp.MustCompile(`^\S+@sha\d+:[0-9a-f]+$`)

// countDigests counts the image references with a digest anywhere in value.
func countDigests(value any) (n int) {
	switch v := value.(type) {
	case string:
		if pinnedImage.MatchString(v) {
			return 1
		}
	case []any:
		for _, item := range v {
			n += countDigests(item)
		}
	case map[string]any:
		for _, item := range v {
			n += countDigests(item)
		}
	}
	return n
}
