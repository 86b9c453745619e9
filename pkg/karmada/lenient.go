package karmada

import (
	"slices"

	policyv1alpha1 "github.com/karmada-io/karmada/pkg/apis/policy/v1alpha1"
	corev1 "k8s.io/api/core/v1"
)

// Prism has only Linked's webhooks. The functions here edit a copy of a policy, so that those
// judge it as the webhooks of an older version would.

// TranslatePropagation does so for a propagation policy in a namespace, or in none.
func (v Version) TranslatePropagation(namespace string, spec *policyv1alpha1.PropagationSpec) {
	b := v.Behavior()
	b.translateSelectors(namespace, spec.ResourceSelectors)
	if f := spec.Failover; b.OldPurgeModes && f != nil && f.Application != nil {
		if renamed, old := RenamedPurgeModes[f.Application.PurgeMode]; old {
			f.Application.PurgeMode = renamed
		}
	}
	if b.takesComparingTolerations {
		spec.Placement.ClusterTolerations = slices.DeleteFunc(spec.Placement.ClusterTolerations, func(t corev1.Toleration) bool {
			return t.Operator == corev1.TolerationOpLt || t.Operator == corev1.TolerationOpGt
		})
	}
}

// TranslateOverride does so for an override policy.
func (v Version) TranslateOverride(namespace string, spec *policyv1alpha1.OverrideSpec) {
	b := v.Behavior()
	b.translateSelectors(namespace, spec.ResourceSelectors)
	if !b.takesEmptyFieldOverriders {
		return
	}
	for _, rule := range spec.OverrideRules {
		for i, field := range rule.Overriders.FieldOverrider {
			if len(field.JSON)+len(field.YAML) == 0 {
				rule.Overriders.FieldOverrider[i].JSON = []policyv1alpha1.JSONPatchOperation{
					{SubPath: "/none", Operator: policyv1alpha1.OverriderOpRemove},
				}
			}
		}
	}
}

func (b Behavior) translateSelectors(namespace string, selectors []policyv1alpha1.ResourceSelector) {
	if !b.takesForeignSelectors || namespace == "" {
		return
	}
	for i := range selectors {
		selectors[i].Namespace = namespace
	}
}
