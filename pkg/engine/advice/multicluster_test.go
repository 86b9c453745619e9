package advice_test

import (
	"slices"
	"strings"
	"testing"
)

func TestMultiClusterServiceFaultsGoWithTheirFix(t *testing.T) {
	const on, shared = " MultiClusterService/web|", northToSouth
	// That it is taken over is no fault.
	webService := strings.Replace(webService, "name: web",
		"name: web, annotations: {karmada-prism.io/ignore: ManagedElsewhere}", 1)
	served := all(web, webService, served[2])
	checkKindFaults(t, map[string]kindFault{
		"the gate is off": {
			documents: alongWith(served, sharing(shared)), flags: "--feature-gates=MultiClusterService=false",
			want: "Warning SettingIgnored" + on + sharingOn, edit: all("=false", "=true"),
		},
		"the gate is unknown": {
			documents: alongWith(served, sharing(shared)), flags: "--feature-gates=Failover=true",
			want: "Info SettingAssumed" + on + "MultiClusterService=true or false",
			edit: all("Failover", "MultiClusterService"),
		},
		"a controller is off": {
			documents: alongWith(served, sharing(shared)), flags: sharingOn + " --controllers=*,-endpointsliceDispatch",
			want: "Warning SettingIgnored" + on + "endpointsliceDispatch is off",
			edit: all(",-endpointsliceDispatch", ""),
		},
		"no Service": {
			documents: all(web, webInNorth, sharing(shared)), flags: sharingOn,
			want: "Warning TargetMissing" + on + "no Service default/web. Create it", add: all(webService),
		},
		"an unknown consumer": {
			documents: alongWith(served, sharing("consumerClusters: [{name: suoth}]")), flags: sharingOn,
			want: "Warning ClusterUnknown" + on + "consumerClusters[0].name|nearest name is south",
			edit: all("suoth", "south"),
		},
		"providers without pods": {
			documents: alongWith(served, sharing("providerClusters: [{name: south}]")), flags: sharingOn,
			want: "Warning ProvidersRunNoPods" + on + "goes to north|providerClusters",
			edit: all("[{name: south}]", "[{name: north}]"),
		},
		"a field that nothing reads": {
			documents: alongWith(served, sharing("serviceProvisionClusters: [north]")), flags: sharingOn,
			want: "Warning SettingIgnored" + on + "Write providerClusters: [{name: north}]",
			edit: all("serviceProvisionClusters: [north]", "providerClusters: [{name: north}]"),
		},
	})
}

func TestExportImportAndIngressFaultsGoWithTheirFix(t *testing.T) {
	checkKindFaults(t, map[string]kindFault{
		"an import without an export": {
			documents: alongWith(served, webImport), add: exported,
			want: "Warning ServiceNotExported ServiceImport/web|create a ServiceExport",
		},
		"an export that goes nowhere": {
			documents: alongWith(served, webImport, webExport), add: exported[1:],
			want: "Warning ServiceNotExported ServiceImport/web|select ServiceExport default/web with a policy",
		},
		"an export away from its Service": {
			documents: alongWith(served, webExport, exportCRD, policy("export", inSouth, exports)),
			edit:      all(inSouth, inNorth),
			want:      "Warning DependencyNotPropagated ServiceExport/web|south|Send it to the Service's clusters",
		},
		"a mistyped export": {
			documents: alongWith(served, strings.Replace(webExport, "web", "wbe", 1), exported[1], exported[2]),
			edit:      all("wbe", "web"),
			want:      "Warning TargetMissing ServiceExport/wbe|nearest name is web",
		},
		"members may lack the CRD": {
			documents: alongWith(served, webExport, exported[2]), add: all(exportCRD),
			want: "Info DependencyAssumed " +
				"ServiceExport/web|serviceexports.multicluster.x-k8s.io|ClusterPropagationPolicy",
		},
		"a headless import": {
			documents: slices.Concat(served, exported, all(strings.Replace(webImport, "ClusterSetIP", "Headless", 1))),
			want:      "Warning SettingIgnored ServiceImport/web|Write ClusterSetIP",
			edit:      all("Headless", "ClusterSetIP"),
		},
		"a mistyped backend": {
			documents: slices.Concat(served, exported, all(webImport, strings.Replace(webIngress, "web", "wbe", 1))),
			edit:      all("wbe", "web"),
			want: "Warning TargetMissing MultiClusterIngress/front|nearest name is " +
				"web|rules[0].http.paths[0].backend.service.name",
		},
		"a provider's class needs the Service, and no export": {
			documents: all(strings.Replace(webIngress, "rules:", "ingressClassName: public-elb, rules:", 1)),
			want:      "Warning TargetMissing MultiClusterIngress/front|Create it", add: served,
		},
		"a backend that is not exported": {
			documents: alongWith(served, webIngress), add: alongWith(exported, webImport),
			want: "Warning ServiceNotExported MultiClusterIngress/front|create a ServiceExport|create a ServiceImport",
		},
	})
}
