package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/karmada-prism/prism/pkg/input/files"
	"github.com/karmada-prism/prism/pkg/input/kinds"
	"github.com/karmada-prism/prism/pkg/whatif/apiserver"
)

var _ = Describe("Reading files offline", Label("cli"), func() {
	save := func(text string) string {
		path := filepath.Join(GinkgoT().TempDir(), "object.yaml")
		Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return path
	}

	It("takes every version that the control plane serves", func() {
		served, err := kinds.Discover(kubeClient.Discovery())
		Expect(err).NotTo(HaveOccurred())
		for _, kind := range kinds.Builtin().All() {
			actual, _ := served.Get(kind.GroupKind())
			Expect(kind.Versions).To(ConsistOf(actual.Versions), kind.Kind)
		}
	})

	DescribeTable("converts an autoscaler as the API server does", func(annotations, more string) {
		namespace := newNamespace()
		text := "apiVersion: autoscaling/v1\nkind: HorizontalPodAutoscaler\nmetadata: {name: h, annotations: {" + annotations + "}}\n" +
			"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, minReplicas: 2, maxReplicas: 6, " + more + "}"
		kubectl("create", "-n", namespace, "-f", save(text))
		stored, err := objectIn(plane.Karmada, "autoscaling/v2", "HorizontalPodAutoscaler", namespace, "h")()
		Expect(err).NotTo(HaveOccurred())
		documents, err := files.Parse("h.yaml", []byte(text))
		Expect(err).NotTo(HaveOccurred())
		Expect(apiserver.Convert(documents[0].Unstructured)).To(Succeed())
		want, err := json.Marshal(stored.Object["spec"])
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Marshal(documents[0].Object["spec"])).To(MatchJSON(want))
		Expect(documents[0].GetAnnotations()).To(HaveLen(len(stored.GetAnnotations())))
	},
		Entry("with no target", "", ""),
		Entry("with a CPU target", "a: b", "targetCPUUtilizationPercentage: 70"),
		Entry("with other metrics", `autoscaling.alpha.kubernetes.io/metrics: '[
  {"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}},
  {"type": "ContainerResource", "containerResource": {"name": "cpu", "container": "c", "targetAverageUtilization": 50}},
  {"type": "Pods", "pods": {"metricName": "p", "targetAverageValue": "2"}},
  {"type": "Object", "object": {"metricName": "o", "target": {"apiVersion": "v1", "kind": "Service", "name": "s"}, "targetValue": "3"}},
  {"type": "External", "external": {"metricName": "e", "metricSelector": {"matchLabels": {"a": "b"}}, "targetAverageValue": "4"}}]'`,
			"targetCPUUtilizationPercentage: 70"),
		Entry("with a behavior", `autoscaling.alpha.kubernetes.io/behavior: '{
  "ScaleUp": {"StabilizationWindowSeconds": 5, "SelectPolicy": "Max", "Policies": [{"Type": "Pods", "Value": 1, "PeriodSeconds": 10}]},
  "ScaleDown": {"StabilizationWindowSeconds": 9, "SelectPolicy": "Min", "Policies": [{"Type": "Pods", "Value": 2, "PeriodSeconds": 10}]}}'`, ""),
	)

	// Each object is valid, and stops being so when one word is replaced.
	DescribeTable("judges Karmada's other kinds as the control plane does", func(apiVersion, kind, spec, good, bad string) {
		valid := "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: probe}\nspec: " + spec
		for text, taken := range map[string]bool{valid: true, strings.Replace(valid, good, bad, 1): false} {
			path := save(text)
			_, err := tryKubectl("create", "--dry-run=server", "-n", "default", "-f", path)
			Expect(err == nil).To(Equal(taken), "%s\n%v", text, err)
			offline := runPlugin("", "render", "--offline", "-f", path)
			Expect(strings.Contains(offline.Err, "object.yaml:")).To(Equal(!taken), "%s\n%s", text, offline.Err)
		}
	},
		Entry(nil, "autoscaling.karmada.io/v1alpha1", "FederatedHPA",
			"{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, maxReplicas: 3}", "3", "0"),
		Entry(nil, "autoscaling.karmada.io/v1alpha1", "CronFederatedHPA",
			"{scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d}, rules: [{name: r, schedule: '0 8 * * *', targetReplicas: 2}]}", "0 8 * * *", "often"),
		Entry(nil, "policy.karmada.io/v1alpha1", "FederatedResourceQuota", "{overall: {cpu: 4}}", "4", "-4"),
		Entry(nil, "policy.karmada.io/v1alpha1", "ClusterTaintPolicy",
			"{taints: [{key: a, effect: NoSchedule}, {key: b, effect: NoSchedule}]}", "key: b", "key: a"),
		Entry(nil, "networking.karmada.io/v1alpha1", "MultiClusterService",
			"{types: [CrossCluster], providerClusters: [{name: member1}]}", "member1", "Member_1"),
		Entry(nil, "networking.karmada.io/v1alpha1", "MultiClusterIngress",
			"{rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: s, port: {number: 80}}}}]}}]}", "path: /", "path: x"),
		Entry(nil, "apps.karmada.io/v1alpha1", "WorkloadRebalancer",
			"{workloads: [{apiVersion: apps/v1, kind: Deployment, name: d, namespace: default}]}", "workloads", "workload"),
		Entry(nil, "remedy.karmada.io/v1alpha1", "Remedy", "{actions: [TrafficControl]}", "actions", "action"),
	)
})
