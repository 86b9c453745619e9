package redact

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/overridemanager"
	"github.com/tidwall/gjson"

	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
)

// anySecret stands for a template that is not known, and so may be a Secret.
var anySecret = model.Key{Kind: util.SecretKind}

// Source returns the key to give to Error and Paths for what a Work holds. It is
// the template's, unless the Work holds a Secret or may have been made from
// another template. binding is the template's, and may be nil.
func Source(template model.Key, binding *model.Binding, work *model.Work) model.Key {
	if !madeFrom(template, binding, work) || IsSecret(work.Identity) {
		return anySecret
	}
	return template
}

// HoldsSecret reports whether a template's manifest is masked as a Secret: it is
// one, or it was one before an override.
func HoldsSecret(template model.Key, manifest []byte) bool {
	kind := gjson.GetManyBytes(manifest, "apiVersion", "kind")
	return IsSecret(template) || IsSecret(model.KeyOf(kind[0].Str, kind[1].Str, "", ""))
}

// madeFrom reports whether a Work's content certainly came from a template. No
// one sign proves it. A binding can be edited, its name leaves out the API group,
// and a manifest says what an override made it say. So two must agree.
func madeFrom(template model.Key, binding *model.Binding, work *model.Work) bool {
	// People and Karmada's other controllers write Works that never had a binding.
	if work.BindingID() != "" {
		owned := binding != nil && binding.Subject() == template && binding.ID() == work.BindingID()
		named := work.BindingKey() == model.BindingKeyFor(template, template.Namespace)
		if owned == named {
			return owned
		}
	}
	return work.Identity == template && !renamed(work)
}

// renamed reports whether an override may have changed what a Work's manifest says that it is.
func renamed(work *model.Work) bool {
	return renamedBy(work, util.AppliedClusterOverrides) || renamedBy(work, util.AppliedOverrides)
}

func renamedBy(work *model.Work, annotation string) bool {
	rules, err := karmada.AppliedRules(work.Annotations.Get(annotation))
	return err != nil || slices.ContainsFunc(rules, func(rule overridemanager.OverridePolicyShadow) bool {
		return slices.ContainsFunc(pointersOf(rule.Overriders), holdsIdentity)
	})
}

// pointersOf returns the places that overriders name freely.
func pointersOf(overriders policyv1alpha1.Overriders) []string {
	var pointers []string
	for _, patch := range overriders.Plaintext {
		pointers = append(pointers, patch.Path)
	}
	for _, field := range overriders.FieldOverrider {
		pointers = append(pointers, field.FieldPath)
	}
	for _, image := range overriders.ImageOverrider {
		if image.Predicate != nil {
			pointers = append(pointers, image.Predicate.Path)
		}
	}
	return pointers
}

var identityPaths = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "namespace"}, {"metadata", "name"}}

// holdsIdentity reports whether a pointer leads to a part of an object's identity, or to a parent of one.
func holdsIdentity(pointer string) bool {
	path := splitPointer(pointer)
	return slices.ContainsFunc(identityPaths, func(identity []string) bool {
		return len(path) <= len(identity) && slices.Equal(path, identity[:len(path)])
	})
}

// overridesOn returns the policies that a caller must be able to get, to see all
// that overrides wrote into a template's Work. A key with no name asks for every
// policy of its kind, and one with no namespace for every namespace.
func overridesOn(template model.Key, work *model.Work) []model.Key {
	namespace := template.Namespace
	// A cluster-wide override can move an object in reach of another namespace's policies.
	if renamedBy(work, util.AppliedClusterOverrides) {
		namespace = ""
	}
	var keys []model.Key
	for _, annotation := range karmada.OverrideAnnotations {
		rules, err := karmada.AppliedRules(work.Annotations.Get(annotation))
		if err != nil {
			keys = append(keys, model.PolicyKey(karmada.RecordedOverride(annotation, namespace, "")))
		}
		for _, rule := range rules {
			keys = append(keys, model.PolicyKey(karmada.RecordedOverride(annotation, namespace, rule.PolicyName)))
		}
	}
	return keys
}
