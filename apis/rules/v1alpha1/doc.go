// +k8s:deepcopy-gen=package
// +groupName=rules.karmada-prism.io

// Package v1alpha1 holds PlacementRule, the one kind of Prism's that is stored. A CRD serves it.
package v1alpha1
