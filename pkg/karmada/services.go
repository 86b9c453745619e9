package karmada

import "k8s.io/apimachinery/pkg/runtime/schema"

// The kinds of the Multi-Cluster Services API.
var (
	ExportKind = schema.GroupKind{Group: "multicluster.x-k8s.io", Kind: "ServiceExport"}
	ImportKind = schema.GroupKind{Group: "multicluster.x-k8s.io", Kind: "ServiceImport"}
)

// InstallsCRD reports whether Karmada's installers put a CRD of another project on
// every control plane. They do so for multi-cluster Services.
func InstallsCRD(name string) bool {
	return name == "serviceimports.multicluster.x-k8s.io" || name == "serviceexports.multicluster.x-k8s.io"
}
