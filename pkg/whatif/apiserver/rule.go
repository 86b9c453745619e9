package apiserver

import (
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	rulesv1alpha1 "github.com/karmada-prism/prism/apis/rules/v1alpha1"
	"github.com/karmada-prism/prism/pkg/model"
)

// admitRule refuses what the CRD of PlacementRule does.
func admitRule(object *unstructured.Unstructured) error {
	if err := checkVersion(object, rulesv1alpha1.SchemeGroupVersion.Version); err != nil {
		return err
	}
	object.SetNamespace("")
	var rule rulesv1alpha1.PlacementRule
	if err := decodeStrictly(object, &rule); err != nil {
		return err
	}
	errs := validateMetadata(object, metavalidation.NameIsDNSSubdomain, false)
	return invalid(object, append(errs, model.RuleFaults(&rule.Spec)...))
}
