package karmada

// InstallsCRD reports whether Karmada's installers put a CRD of another project on
// every control plane. They do so for multi-cluster Services.
func InstallsCRD(name string) bool {
	return name == "serviceimports.multicluster.x-k8s.io" || name == "serviceexports.multicluster.x-k8s.io"
}
