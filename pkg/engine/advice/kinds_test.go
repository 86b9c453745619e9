package advice_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	prism "github.com/karmada-prism/prism/apis/prism/v1alpha1"
)

// kindFault is a scene with one finding, and the fix that its message prints.
type kindFault struct {
	documents []string
	flags     string
	want      string
	// edit holds pairs of an old and a new text, for the documents and the flags. add holds new documents.
	edit, add []string
}

// checkKindFaults sees each finding come, and then go with its fix, which must bring no other.
func checkKindFaults(t *testing.T, faults map[string]kindFault) {
	scenes := map[string]scene{}
	for name, f := range faults {
		edit := strings.NewReplacer(f.edit...)
		fixed := scene{documents: slices.Clone(f.add), flags: edit.Replace(f.flags)}
		for _, document := range f.documents {
			fixed.documents = append(fixed.documents, edit.Replace(document))
		}
		scenes[name], scenes[name+", fixed"] = scene{documents: f.documents, flags: f.flags, want: all(f.want)}, fixed
	}
	checkScenes(t, scenes)
}

func (s scene) explained(t *testing.T, target string) prism.EffectiveBindingStatus {
	t.Helper()
	var view prism.EffectiveBinding
	out, _ := s.run(t, "explain "+target+" -o json")
	NewWithT(t).Expect(json.Unmarshal([]byte(out), &view)).To(Succeed())
	return view.Status
}

const (
	sharingOn  = "--feature-gates=MultiClusterService=true"
	failoverOn = "--feature-gates=Failover=true"
	exports    = "multicluster.x-k8s.io/v1alpha1 ServiceExport"
	imports    = "multicluster.x-k8s.io/v1alpha1 ServiceImport"

	northToSouth = "providerClusters: [{name: north}], consumerClusters: [{name: south}]"
	whenDown     = `addOnConditions: [{conditionType: Ready, operator: NotIn, statusValues: ["True"]}]`
	untilUp      = `removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["True"]}]`
	webReference = "{apiVersion: apps/v1, kind: Deployment, namespace: default, name: web}"
)

var (
	webService = object("v1", "Service", "web", "spec: {selector: {app: web}, ports: [{port: 80}]}")
	webInNorth = policy("p", inNorth, deployments)
	served     = all(web, webService, policy("p", inNorth, deployments, "v1 Service"))
	webExport  = object("multicluster.x-k8s.io/v1alpha1", "ServiceExport", "web", "")
	webImport  = object("multicluster.x-k8s.io/v1alpha1", "ServiceImport", "web", "spec: {type: ClusterSetIP, ports: [{port: 80}]}")
	exportCRD  = object("policy.karmada.io/v1alpha1", "ClusterPropagationPolicy", "crd", `spec: {placement: {}, resourceSelectors: [
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: serviceexports.multicluster.x-k8s.io}]}`)
	exported   = all(webExport, exportCRD, policy("export", inNorth, exports))
	webIngress = object("networking.karmada.io/v1alpha1", "MultiClusterIngress", "front",
		"spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}")
)

func alongWith(documents []string, more ...string) []string { return slices.Concat(documents, more) }

func sharing(spec string) string {
	return object("networking.karmada.io/v1alpha1", "MultiClusterService", "web", "spec: {types: [CrossCluster], "+spec+"}")
}

func tainting(name, effect, spec string) string {
	return object("policy.karmada.io/v1alpha1", "ClusterTaintPolicy", name, "spec: {taints: [{key: down, effect: "+effect+"}], "+spec+"}")
}

func rebalancing(workload, more string) string {
	return object("apps.karmada.io/v1alpha1", "WorkloadRebalancer", "again", "spec: {workloads: ["+workload+"]}, "+more)
}

func ranWith(result string) string {
	return rebalancing(webReference, `status: {finishTime: "2025-01-01T00:00:00Z",
  observedWorkloads: [{workload: `+webReference+`, result: `+result+`}]}`)
}

func federated(name, target string) string {
	return object("autoscaling.karmada.io/v1alpha1", "FederatedHPA", name,
		"spec: {minReplicas: 1, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+target+"}}")
}

var nightly = object("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", "nightly", `spec: {
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, rules: [{name: night, schedule: "0 0 * * *", targetReplicas: 2}]}`)

func TestMultiClusterServiceFaultsGoWithTheirFix(t *testing.T) {
	const on, shared = " MultiClusterService/web|", northToSouth
	// That it is taken over is no fault.
	webService := strings.Replace(webService, "name: web", "name: web, annotations: {karmada-prism.io/ignore: ManagedElsewhere}", 1)
	served := all(web, webService, served[2])
	checkKindFaults(t, map[string]kindFault{
		"the gate is off": {
			documents: alongWith(served, sharing(shared)), flags: "--feature-gates=MultiClusterService=false",
			want: "Warning SettingIgnored" + on + sharingOn, edit: all("=false", "=true"),
		},
		"the gate is unknown": {
			documents: alongWith(served, sharing(shared)), flags: "--feature-gates=Failover=true",
			want: "Info SettingAssumed" + on + "MultiClusterService=true or false", edit: all("Failover", "MultiClusterService"),
		},
		"a controller is off": {
			documents: alongWith(served, sharing(shared)), flags: sharingOn + " --controllers=*,-endpointsliceDispatch",
			want: "Warning SettingIgnored" + on + "endpointsliceDispatch is off", edit: all(",-endpointsliceDispatch", ""),
		},
		"no Service": {
			documents: all(web, webInNorth, sharing(shared)), flags: sharingOn,
			want: "Warning TargetMissing" + on + "no Service default/web. Create it", add: all(webService),
		},
		"an unknown consumer": {
			documents: alongWith(served, sharing("consumerClusters: [{name: suoth}]")), flags: sharingOn,
			want: "Warning ClusterUnknown" + on + "consumerClusters[0].name|nearest name is south", edit: all("suoth", "south"),
		},
		"providers without pods": {
			documents: alongWith(served, sharing("providerClusters: [{name: south}]")), flags: sharingOn,
			want: "Warning ProvidersRunNoPods" + on + "goes to north|providerClusters", edit: all("[{name: south}]", "[{name: north}]"),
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
			documents: alongWith(served, webExport, exportCRD, policy("export", inSouth, exports)), edit: all(inSouth, inNorth),
			want: "Warning DependencyNotPropagated ServiceExport/web|south|Send it to the Service's clusters",
		},
		"a mistyped export": {
			documents: alongWith(served, strings.Replace(webExport, "web", "wbe", 1), exported[1], exported[2]), edit: all("wbe", "web"),
			want: "Warning TargetMissing ServiceExport/wbe|nearest name is web",
		},
		"members may lack the CRD": {
			documents: alongWith(served, webExport, exported[2]), add: all(exportCRD),
			want: "Info DependencyAssumed ServiceExport/web|serviceexports.multicluster.x-k8s.io|ClusterPropagationPolicy",
		},
		"a headless import": {
			documents: slices.Concat(served, exported, all(strings.Replace(webImport, "ClusterSetIP", "Headless", 1))),
			want:      "Warning SettingIgnored ServiceImport/web|Write ClusterSetIP", edit: all("Headless", "ClusterSetIP"),
		},
		"a mistyped backend": {
			documents: slices.Concat(served, exported, all(webImport, strings.Replace(webIngress, "web", "wbe", 1))), edit: all("wbe", "web"),
			want: "Warning TargetMissing MultiClusterIngress/front|nearest name is web|rules[0].http.paths[0].backend.service.name",
		},
		"a backend that is not exported": {
			documents: alongWith(served, webIngress), add: alongWith(exported, webImport),
			want: "Warning ServiceNotExported MultiClusterIngress/front|create a ServiceExport|create a ServiceImport",
		},
	})
}

func TestRebalancerFaultsGoWithTheirFix(t *testing.T) {
	const missing = "Warning TargetMissing WorkloadRebalancer/again|"
	naming := func(old, mistake string) []string {
		return all(web, webInNorth, rebalancing(strings.Replace(webReference, old, mistake, 1), ""))
	}
	checkKindFaults(t, map[string]kindFault{
		"another kind": {
			documents: naming("Deployment", "StatefulSet"), want: missing + "There is a Deployment", edit: all("StatefulSet", "Deployment"),
		},
		"another namespace": {documents: naming("default", "shop"), want: missing + "namespace", edit: all("shop", "default")},
		"a slip":            {documents: naming("web", "wbe"), want: missing + "nearest name is web", edit: all("wbe", "web")},
		"no namespace": {
			documents: naming("default", `""`), want: missing + "has no namespace", edit: all(`namespace: ""`, "namespace: default"),
		},
		"no binding": {documents: all(web, rebalancing(webReference, "")), want: missing + "Select it with a policy", add: all(webInNorth)},
		"it ran too early": {
			documents: all(web, webInNorth, strings.Replace(ranWith("Failed"), "spec: {", "spec: {ttlSecondsAfterFinished: 9, ", 1)),
			want:      missing + "when it ran|create it anew", edit: all("result: Failed", `result: ""`),
		},
		"it has run": {
			documents: all(web, webInNorth, ranWith("Successful")), edit: all("spec: {workloads", "spec: {ttlSecondsAfterFinished: 9, workloads"),
			want: "Info RebalancerHasRun WorkloadRebalancer/again|it runs once|ttlSecondsAfterFinished",
		},
	})
}

func TestFederatedAutoscalerFaultsGoWithTheirFix(t *testing.T) {
	scaler, inMembers := federated("all", "web"), hpa("local", "Deployment", 1)
	checkKindFaults(t, map[string]kindFault{
		"no workload": {documents: all(scaler), want: "Warning TargetMissing FederatedHPA/all|Create it", add: all(web, webInNorth)},
		"a slip": {
			documents: all(web, webInNorth, federated("all", "wbe")), want: "Warning TargetUnknown FederatedHPA/all|web", edit: all("wbe", "web"),
		},
		"no policy": {documents: all(web, scaler), want: "Warning AutoscalerNeedsClaim FederatedHPA/all|Select it", add: all(webInNorth)},
		"beside a member's autoscaler": {
			documents: all(workload("Deployment", retained, ""), policy("p", inNorth, deployments, hpas), scaler, inMembers),
			want:      "Warning AutoscalersCompete FederatedHPA/all|HorizontalPodAutoscaler default/local|Delete one", edit: all(scaler, ""),
		},
		"a schedule without a workload": {
			documents: all(nightly), want: "Warning TargetMissing CronFederatedHPA/nightly|Create it", add: all(web),
		},
		"a schedule beside an autoscaler": {
			documents: all(web, webInNorth, scaler, nightly), want: "Warning AutoscalersCompete CronFederatedHPA/nightly|targetMinReplicas",
			edit: all("{apiVersion: apps/v1, kind: Deployment, name: web}, rules",
				"{apiVersion: autoscaling.karmada.io/v1alpha1, kind: FederatedHPA, name: all}, rules", "targetReplicas", "targetMinReplicas"),
		},
	})
}

func TestTaintPolicyFaultsGoWithTheirFix(t *testing.T) {
	const on, sound = " ClusterTaintPolicy/down|", whenDown + ", " + untilUp
	with := func(spec string) []string { return all(tainting("down", "NoSchedule", spec)) }
	checkKindFaults(t, map[string]kindFault{
		"the gate is off": {
			documents: with(sound), flags: "--feature-gates=Failover=false",
			want: "Warning SettingIgnored" + on + failoverOn, edit: all("=false", "=true"),
		},
		"eviction is off": {
			documents: all(tainting("down", "NoExecute", sound)), flags: failoverOn + " --enable-no-execute-taint-eviction=false",
			want: "Warning SettingIgnored" + on + "--enable-no-execute-taint-eviction", edit: all("=false", "=true"),
		},
		"no cluster": {
			documents: with(sound + ", targetClusters: {labelSelector: {matchLabels: {env: live}}}"), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "targetClusters", edit: all("live", "prod"),
		},
		"an unknown cluster": {
			documents: with(sound + ", targetClusters: {clusterNames: [nroth]}"), flags: failoverOn,
			want: "Warning ClusterUnknown" + on + "north", edit: all("nroth", "north"),
		},
		"no conditions": {
			documents: with("addOnConditions: []"), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "has no addOnConditions", edit: all("addOnConditions: []", sound),
		},
		"removed as it is added": {
			documents: with(whenDown + `, removeOnConditions: [{conditionType: Ready, operator: In, statusValues: ["False", Unknown]}]`),
			flags:     failoverOn, want: "Warning TaintNeverAdded" + on + "opposite", edit: all(`"False", Unknown`, `"True"`),
		},
		"a mistyped condition": {
			documents: with(strings.Replace(sound, "Ready", "ready", 1)), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "Write Ready", edit: all("ready", "Ready"),
		},
		"an effect that a Cluster refuses": {
			documents: all(tainting("down", "PreferNoSchedule", sound)), flags: failoverOn,
			want: "Warning TaintNeverAdded" + on + "taints[0].effect|Write NoSchedule", edit: all("PreferNo", "No"),
		},
		"never removed": {
			documents: with(whenDown), flags: failoverOn, want: "Warning TaintNeverRemoved" + on + "removeOnConditions", edit: all(whenDown, sound),
		},
		"removed by another": {
			documents: with(whenDown), flags: failoverOn, want: "Warning TaintNeverRemoved" + on, add: all(tainting("up", "NoSchedule", untilUp)),
		},
	})
}

func TestKarmadasOwnObjectsSayWhatTheyDo(t *testing.T) {
	s := scene{flags: "--feature-gates=MultiClusterService=true,Failover=true,FederatedQuotaEnforcement=true", documents: alongWith(served,
		sharing(northToSouth), webIngress, ranWith("Successful"), federated("all", "web"), nightly,
		tainting("down", "NoSchedule", whenDown+", targetClusters: {clusterNames: [south]}"),
		limiting(`overall: {cpu: "77"}, staticAssignments: [{clusterName: north, hard: {cpu: "77"}}]`))}
	for target, effects := range map[string][]string{
		"mcs/web":                    {"endpoints it collects: north", "get those endpoints: south"},
		"mci/front":                  {"Routes to Service default/web"},
		"workloadrebalancer/again":   {"Has asked the scheduler to place anew: Deployment default/web"},
		"fhpa/all":                   {"Deployment default/web", "Duplicated"},
		"cronfhpa/nightly":           {"the rules night"},
		"clustertaintpolicy/down":    {"Watches south", "Adds down:NoSchedule when Ready is not True, which now holds for no cluster"},
		"federatedresourcequota/cap": {"ResourceQuota to north", "no ResourceQuota to south", "This is enforced"},
	} {
		g, status := NewWithT(t), s.explained(t, target)
		g.Expect(status.State).To(Equal(prism.StateControlPlane), target)
		g.Expect(status.Effects).NotTo(ContainElement(ContainSubstring("77")), "a view holds no amount")
		for _, effect := range effects {
			g.Expect(status.Effects).To(ContainElement(ContainSubstring(effect)), target)
		}
	}
}

func TestAServiceSaysThatAMultiClusterServiceTakesIt(t *testing.T) {
	checkScenes(t, map[string]scene{"the gate is on": {
		documents: alongWith(served, sharing(northToSouth)), flags: sharingOn,
		want: all("Info ManagedElsewhere Service/web|MultiClusterService default/web"),
	}})
}

func TestAPolicyThatSelectsOneOfKarmadasOwnObjectsIsToldSo(t *testing.T) {
	s := scene{documents: all(web, federated("all", "web"), policy("p", inNorth, deployments, "autoscaling.karmada.io/v1alpha1 FederatedHPA"))}
	g := NewWithT(t)
	g.Expect(s.explained(t, "fhpa/all")).To(And(
		HaveField("State", prism.StateControlPlane), HaveField("Findings", ConsistOf(HaveField("Reason", "Skipped")))))
	out, _ := s.run(t, "explain pp/p -o json")
	var match prism.PolicyMatch
	g.Expect(json.Unmarshal([]byte(out), &match)).To(Succeed())
	g.Expect(match.Status).To(And(HaveField("Skipped", int32(1)), HaveField("Findings", ContainElement(HaveField("Reason", "Skipped")))))
}
