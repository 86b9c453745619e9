package advice

import (
	"fmt"
	"slices"
	"strings"

	networkingv1alpha1 "github.com/karmada-io/karmada/pkg/apis/networking/v1alpha1"
	"github.com/karmada-io/karmada/pkg/util"
	"github.com/karmada-io/karmada/pkg/util/helper"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/karmada-prism/prism/pkg/engine/finding"
	"github.com/karmada-prism/prism/pkg/karmada"
	"github.com/karmada-prism/prism/pkg/model"
	"github.com/karmada-prism/prism/pkg/store"
)

func (a *account) multiClusterService() {
	mcs, wanted := decoded[networkingv1alpha1.MultiClusterService](a.t), serviceNamed(a.t.Namespace, a.t.Name)
	if !helper.MultiClusterServiceCrossClusterEnabled(mcs) {
		a.does("Asks for a load balancer for %s. Karmada makes none itself, and leaves that to a provider's "+
			"controller", wanted)
		a.target("metadata.name", wanted, "exposes nothing")
		return
	}
	on := a.needsGate(karmada.MultiClusterService, "spec.types", controllerManager+" and any karmada-agent") &&
		a.needsControllers("spec.types", karmada.MultiClusterServiceControllers...)
	formerProviders, formerConsumers := mcs.Spec.ServiceProvisionClusters, mcs.Spec.ServiceConsumptionClusters
	providers := a.clustersInRole("providerClusters", mcs.Spec.ProviderClusters, "serviceProvisionClusters",
		formerProviders)
	consumers := a.clustersInRole("consumerClusters", mcs.Spec.ConsumerClusters, "serviceConsumptionClusters",
		formerConsumers)
	a.does("Sends %s to the providers and the consumers, in place of any policy", wanted)
	a.does("Providers, whose endpoints it collects: %s", a.among(providers, len(mcs.Spec.ProviderClusters) > 0))
	a.does("Consumers, which get those endpoints: %s", a.among(consumers, len(mcs.Spec.ConsumerClusters) > 0))
	a.unlessOff(on, karmada.MultiClusterService)
	service := a.target("metadata.name", wanted, "shares nothing")
	if service == nil || len(providers) == 0 {
		return
	}
	if workload, runs := a.podsElsewhere(service, providers); workload != nil {
		a.find(finding.ProvidersRunNoPods.On(a.t).At("spec.providerClusters").With(workload).In(providers...),
			"{object} takes its endpoints from {clusters}, but {related} goes to %s, so consumers get none. "+
				"List the workload's clusters in {field}, or send it to a provider.", orNoCluster(runs))
	}
}

// takenOver reports a Service that a MultiClusterService has yet to take, as in files, where no controller does.
func takenOver(r *store.Reader, in Input) finding.List {
	t := in.Subject.Template
	if !in.Settings.Gates.Enabled(karmada.MultiClusterService) || t.Labels.Has(util.ResourceTemplateClaimedByLabel) ||
		!in.Settings.Controllers.Runs(karmada.MultiClusterServiceController) {
		return nil
	}
	// Whoever may not read it misses nothing: the Service's label will show it.
	key := besides(&t.Meta, karmada.ServiceKind).Key
	if len(r.Refused(store.Range{Key: key})) > 0 {
		return nil
	}
	mcs := r.Template(key)
	if mcs == nil ||
		!helper.MultiClusterServiceCrossClusterEnabled(decoded[networkingv1alpha1.MultiClusterService](mcs)) {
		return nil
	}
	return finding.List{finding.ManagedElsewhere.On(t).With(mcs).Says("{related} takes {object} from any policy, " +
		"and sends it to its providers and consumers, which the clusters here do not show. Explain that to see them.")}
}

// clustersInRole returns the providers or the consumers. An empty list stands for all.
func (a *account) clustersInRole(
	field string, listed []networkingv1alpha1.ClusterSelector, formerField string, former []string,
) (names []string) {
	if len(listed) > 0 {
		for _, cluster := range listed {
			names = append(names, cluster.Name)
		}
		return a.knownClusters("spec."+field+"[%d].name", names, "the cluster that was meant takes no part")
	}
	if len(former) > 0 {
		a.find(finding.SettingIgnored.On(a.t).At("spec.%s", formerField), "Karmada will ignore {field} of {object}: "+
			"nothing reads it, so every cluster counts. Write %s: [{name: %s}] in its place.", field, former[0])
	}
	for _, cluster := range a.r.Clusters() {
		names = append(names, cluster.Name)
	}
	return names
}

// podsElsewhere returns a Service's workload and its clusters, if it is sure that none of its pods is in these.
// That only some clusters lack them is ordinary: they may be there for a failover.
func (a *account) podsElsewhere(service *model.Template, clusters []string) (*model.Template, []string) {
	selector := &metav1.LabelSelector{MatchLabels: decoded[corev1.Service](service).Spec.Selector}
	workloads := workloadsOf(a.r, service.Namespace, selector)
	mayServe := func(workload *model.Template) bool {
		return slices.ContainsFunc(clusters, shares(a.r, workload.Key).Has) || !a.settled(workload)
	}
	if len(workloads) == 0 || slices.ContainsFunc(workloads, mayServe) {
		return nil, nil
	}
	return workloads[0], clustersOf(a.r, workloads[0].Key)
}

func (a *account) multiClusterIngress() {
	spec := decoded[networkingv1alpha1.MultiClusterIngress](a.t).Spec
	class := ptr.Deref(spec.IngressClassName, a.t.Annotations.Get("kubernetes.io/ingress.class"))
	follow := a.backend
	if class != "" && !strings.Contains(class, "nginx") {
		follow = a.providersBackend
	}
	var seen []string
	backend := func(b *networkingv1.IngressBackend, field string) {
		if b != nil && b.Service != nil && !slices.Contains(seen, b.Service.Name) {
			seen = append(seen, b.Service.Name)
			follow(serviceNamed(a.t.Namespace, b.Service.Name), field+".service.name")
		}
	}
	backend(spec.DefaultBackend, "spec.defaultBackend")
	for i, rule := range spec.Rules {
		for j := 0; rule.HTTP != nil && j < len(rule.HTTP.Paths); j++ {
			backend(&rule.HTTP.Paths[j].Backend, fmt.Sprintf("spec.rules[%d].http.paths[%d].backend", i, j))
		}
	}
	a.does("Needs an ingress controller that watches the control plane, which Karmada does not bring")
}

// providersBackend asks only for the Service. A cloud provider's controller exports it by itself, and needs no import.
func (a *account) providersBackend(service *model.Meta, field string) {
	a.does("Routes to %s, whose endpoints the controller of its class must collect", service)
	if a.r.Template(besides(service, karmada.ImportKind).Key) == nil {
		a.target(field, service, "cannot route to a backend")
	}
}

// backend follows a Service's endpoints to the control plane: an export collects them, and an import gives them the
// derived Service that Karmada's nginx controller looks up.
func (a *account) backend(service *model.Meta, field string) {
	if spansClusters(a.r, service.Key) {
		a.does("Routes to %s, which a MultiClusterService shares", service)
		return
	}
	export, imported := besides(service, karmada.ExportKind), besides(service, karmada.ImportKind)
	a.does("Routes to %s, which is exported from %s", service, orNoCluster(clustersOf(a.r, export.Key)))
	hasImport := a.r.Template(imported.Key) != nil
	if !hasImport && a.r.Template(export.Key) == nil && a.target(field, service, "cannot route to a backend") == nil {
		return
	}
	var lacks []string
	if lack := a.lackOfExport(export); lack != "" {
		lacks = append(lacks, lack)
	}
	if !hasImport && a.r.Known(karmada.ImportKind) {
		lacks = append(lacks, "create a ServiceImport of that name, with the type ClusterSetIP and its ports")
	}
	if len(lacks) > 0 {
		a.find(finding.ServiceNotExported.On(a.t).At("%s", field).With(service),
			"{object} routes to {related}, whose endpoints do not reach the control plane. To bring them, %s.",
			strings.Join(lacks, "; and "))
	}
}

func serviceNamed(namespace, name string) *model.Meta {
	return referenceTo("v1", "Service", namespace, name)
}
