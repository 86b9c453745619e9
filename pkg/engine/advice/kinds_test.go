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
	webImport  = object("multicluster.x-k8s.io/v1alpha1", "ServiceImport", "web",
		"spec: {type: ClusterSetIP, ports: [{port: 80}]}")
	exportCRD = object("policy.karmada.io/v1alpha1", "ClusterPropagationPolicy", "crd", `spec: {placement: {}, resourceSelectors: [
  {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, name: serviceexports.multicluster.x-k8s.io}]}`)
	exported   = all(webExport, exportCRD, policy("export", inNorth, exports))
	webIngress = object("networking.karmada.io/v1alpha1", "MultiClusterIngress", "front",
		"spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: "+
			"80}}}}]}}]}")
)

func alongWith(documents []string, more ...string) []string { return slices.Concat(documents, more) }

func sharing(spec string) string {
	return object("networking.karmada.io/v1alpha1", "MultiClusterService", "web",
		"spec: {types: [CrossCluster], "+spec+"}")
}

func tainting(name, effect, spec string) string {
	return object("policy.karmada.io/v1alpha1", "ClusterTaintPolicy", name,
		"spec: {taints: [{key: down, effect: "+effect+"}], "+spec+"}")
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
		"spec: {minReplicas: 1, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: "+
			""+target+"}}")
}

var nightly = object("autoscaling.karmada.io/v1alpha1", "CronFederatedHPA", "nightly", `spec: {
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, rules: [{name: night, schedule: "0 0 * * *", targetReplicas: 2}]}`)

func TestKarmadasOwnObjectsSayWhatTheyDo(t *testing.T) {
	s := scene{flags: "--feature-gates=MultiClusterService=true,Failover=true,FederatedQuotaEnforcement=true",
		documents: alongWith(served,
			sharing(northToSouth), webIngress, ranWith("Successful"), federated("all", "web"), nightly,
			tainting("down", "NoSchedule", whenDown+", targetClusters: {clusterNames: [south]}"),
			limiting(`overall: {cpu: "77"}, staticAssignments: [{clusterName: north, hard: {cpu: "77"}}]`))}
	for target, effects := range map[string][]string{
		"mcs/web":                  {"endpoints it collects: north", "get those endpoints: south"},
		"mci/front":                {"Routes to Service default/web"},
		"workloadrebalancer/again": {"Has asked the scheduler to place anew: Deployment default/web"},
		"fhpa/all":                 {"Deployment default/web", "Duplicated"},
		"cronfhpa/nightly":         {"the rules night"},
		"clustertaintpolicy/down": {"Watches south",
			"Adds down:NoSchedule when Ready is not True, which now holds for no cluster"},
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
	s := scene{documents: all(web, federated("all", "web"),
		policy("p", inNorth, deployments, "autoscaling.karmada.io/v1alpha1 FederatedHPA"))}
	g := NewWithT(t)
	g.Expect(s.explained(t, "fhpa/all")).To(And(
		HaveField("State", prism.StateControlPlane), HaveField("Findings", ConsistOf(HaveField("Reason", "Skipped")))))
	out, _ := s.run(t, "explain pp/p -o json")
	var match prism.PolicyMatch
	g.Expect(json.Unmarshal([]byte(out), &match)).To(Succeed())
	g.Expect(match.Status).To(And(HaveField("Skipped", int32(1)),
		HaveField("Findings", ContainElement(HaveField("Reason", "Skipped")))))
}
