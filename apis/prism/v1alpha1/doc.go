// Package v1alpha1 holds the types of the karmada-prism.io/v1alpha1 API.
//
// +k8s:deepcopy-gen=package
// +k8s:openapi-gen=true
// +k8s:openapi-model-package=io.karmada-prism.v1alpha1
// +groupName=karmada-prism.io
// +groupGoName=Prism
package v1alpha1
