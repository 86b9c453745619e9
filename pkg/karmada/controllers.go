package karmada

import (
	"slices"

	"github.com/karmada-io/karmada/pkg/util/names"
)

// Controllers is the value of --controllers. Nil stands for its default.
type Controllers []string

// Names in --controllers.
const (
	BindingController = "binding"
	// ClusterController runs the taint manager too.
	ClusterController     = "cluster"
	TaintPolicyController = "clustertaintpolicy"
	NamespaceController   = "namespace"

	QuotaSyncController           = "federatedResourceQuotaSync"
	QuotaEnforcementController    = "federatedResourceQuotaEnforcement"
	RebalancerController          = "workloadRebalancer"
	AutoscalerController          = "federatedHorizontalPodAutoscaler"
	CronAutoscalerController      = "cronFederatedHorizontalPodAutoscaler"
	MultiClusterServiceController = "multiclusterservice"
	ImportController              = "serviceImport"
)

// The controllers that a MultiClusterService needs, and those that a ServiceExport does.
var (
	MultiClusterServiceControllers = []string{MultiClusterServiceController, "endpointsliceCollect", "endpointsliceDispatch"}
	ExportControllers              = []string{"serviceExport", "endpointSlice"}
)

// RelevantControllers are those that change an answer. The binding controller is not among them, as full mode stands in.
var RelevantControllers = slices.Concat([]string{
	ClusterController, TaintPolicyController, NamespaceController, QuotaSyncController, QuotaEnforcementController,
	RebalancerController, AutoscalerController, CronAutoscalerController, ImportController,
}, MultiClusterServiceControllers, ExportControllers)

// Runs reports whether a controller that is on by default runs. The first entry that names it decides.
func (c Controllers) Runs(name string) bool {
	if i := slices.IndexFunc(c, func(entry string) bool { return entry == name || entry == "-"+name }); i >= 0 {
		return c[i] == name
	}
	return c == nil || slices.Contains(c, "*")
}

// SyncsNamespace reports whether the namespace controller creates a Namespace in every member, unless that opts out.
func (s Settings) SyncsNamespace(name string) bool {
	_, skipped := s.Skips.Namespace(name)
	return s.Controllers.Runs(NamespaceController) && !skipped && name != "default" && !names.IsReservedNamespace(name)
}
